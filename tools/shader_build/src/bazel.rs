//! Finds a workspace and its Bazel, and asks it questions.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::Result;

/// Names the program to run, which is otherwise searched for.
pub(crate) const PROGRAM_VARIABLE: &str = "BAZEL";

/// Output that is fit to be read by a program.
pub(crate) const PLAIN: [&str; 3] = ["--color=no", "--curses=no", "--noshow_progress"];

/// Bazel, as run from one directory of a workspace.
pub struct Bazel {
    program: PathBuf,
    directory: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) output_base: PathBuf,
    pub(crate) execution_root: PathBuf,
    /// Where Bazel keeps what it fetches or generates, which nobody edits.
    pub(crate) own_directories: Vec<PathBuf>,
}

impl Bazel {
    /// The program is `$BAZEL`, or the workspace's `bazelw`, or `bazel` or `bazelisk` on the `PATH`.
    pub fn find(directory: &Path) -> Result<Self> {
        let directory = directory.canonicalize().map_err(|error| format!("{}: {error}", directory.display()))?;
        let root = directory.ancestors().find(|ancestor| ancestor.join("MODULE.bazel").is_file());
        let root =
            root.ok_or_else(|| format!("there is no MODULE.bazel in or above {}", directory.display()))?.to_owned();
        let program = find_program(&root)?;

        let keys = ["output_base", "execution_root", "install_base", "repository_cache"];
        let info = succeed(command(&program, &directory).arg("info").args(PLAIN).args(keys))?;
        let value = |key| info.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(": ")).map(PathBuf::from);
        let required = |key| value(key).ok_or_else(|| format!("`{} info` gave no {key}", program.display()));
        Ok(Self {
            output_base: required("output_base")?,
            execution_root: required("execution_root")?,
            own_directories: keys.into_iter().filter_map(|key| value(key)?.canonicalize().ok()).collect(),
            program,
            directory,
            root,
        })
    }

    pub fn command(&self) -> Command {
        command(&self.program, &self.directory)
    }
}

fn find_program(root: &Path) -> Result<PathBuf> {
    if let Some(program) = env::var_os(PROGRAM_VARIABLE).filter(|program| !program.is_empty()).map(PathBuf::from) {
        return Ok(if program.components().count() > 1 { root.join(program) } else { program });
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let names = ["bazel", "bazelisk"].map(|name| name.to_owned() + env::consts::EXE_SUFFIX);
    let installed = names.iter().flat_map(|name| env::split_paths(&path).map(move |directory| directory.join(name)));
    let found = [root.join("bazelw")].into_iter().chain(installed).find(|program| program.is_file());
    Ok(found.ok_or(format!(
        "neither `bazel` nor `bazelisk` is on the PATH. Set {PROGRAM_VARIABLE} to the program to run"
    ))?)
}

fn command(program: &Path, directory: &Path) -> Command {
    let mut command = Command::new(program);
    // Bazel runs cargo too, which could not reach the job server of the one above us.
    command.current_dir(directory).stdin(Stdio::null()).env_remove("CARGO_MAKEFLAGS");
    command
}

pub(crate) fn cannot_run(command: &Command, error: std::io::Error) -> String {
    format!("cannot run {}: {error}", Path::new(command.get_program()).display())
}

pub(crate) fn capture(command: &mut Command) -> Result<Output> {
    Ok(command.output().map_err(|error| cannot_run(command, error))?)
}

/// Returns the command's output, or its messages as the error.
pub(crate) fn succeed(command: &mut Command) -> Result<String> {
    let output = capture(command)?;
    if !output.status.success() {
        return Err(crate::messages::errors(&String::from_utf8_lossy(&output.stderr), output.status).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
