//! Builds a label on cargo's behalf.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use crate::bazel::{Bazel, PLAIN, PROGRAM_VARIABLE, cannot_run, succeed};
use crate::sources::quote;
use crate::{Result, messages};

/// One target to build from a build script.
#[derive(Clone, Debug, Hash)]
#[must_use = "call `run`"]
pub struct Build {
    label: String,
    options: Vec<String>,
    directory: PathBuf,
}

impl Build {
    /// `label` is a `shader_binary`, a `shader_embed`, or any other target with files.
    pub fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), options: Vec::new(), directory: ".".into() }
    }

    /// Adds an option for `bazel build`. It overrides the `-c opt` that a release build gets.
    pub fn option(mut self, option: impl Into<String>) -> Self {
        self.options.push(option.into());
        self
    }

    /// Where to run Bazel, if the package is not within its workspace. A relative path starts at the package.
    pub fn workspace(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = directory.into();
        self
    }

    /// Builds the target, and returns copies of its outputs in `OUT_DIR`. For `env!`, each one's path is in a variable
    /// with the file's name. On an error, the script ends here and cargo shows it.
    pub fn run(&self) -> Vec<PathBuf> {
        self.try_run().unwrap_or_else(|error| {
            error.to_string().lines().for_each(|line| println!("cargo::error={line}"));
            // Those lines fail the build. With a failing status too, cargo would print them all again.
            std::process::exit(0)
        })
    }

    /// Like [`run`](Self::run), but leaves an error to the caller.
    pub fn try_run(&self) -> Result<Vec<PathBuf>> {
        let out_dir = env::var_os("OUT_DIR").ok_or("OUT_DIR is not set: call this from a build script")?;
        println!("cargo::rerun-if-env-changed={PROGRAM_VARIABLE}");
        let bazel = Bazel::find(&self.directory)?;
        let built = self.build(&bazel);
        // A caller that survives an error still has to run again once it is mended.
        let watched = self.name_sources(&bazel);
        built.and(watched)?;

        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        self.hand_over(&bazel, &Path::new(&out_dir).join(format!("shaders-{:x}", hasher.finish())))
    }

    fn options(&self) -> Vec<&str> {
        let is_release = env::var("PROFILE").is_ok_and(|profile| profile == "release");
        let mode = is_release.then_some("--compilation_mode=opt");
        mode.into_iter().chain(self.options.iter().map(String::as_str)).chain(PLAIN).collect()
    }

    fn build(&self, bazel: &Bazel) -> Result<()> {
        let mut command = bazel.command();
        command.arg("build").args(self.options()).args(["--show_result=0", "--", &self.label]);
        let mut child = command
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| cannot_run(&command, error))?;
        let mut messages = String::new();
        for line in BufReader::new(child.stderr.take().ok_or("Bazel has no output")?).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned() + "\n";
            // `cargo build -vv` shows these as they come.
            eprint!("{line}");
            messages += &line;
        }
        let status = child.wait()?;
        if !status.success() {
            return Err(messages::errors(&messages, status).into());
        }
        messages::warnings(&messages).iter().for_each(|line| println!("cargo::warning={line}"));
        Ok(())
    }

    fn name_sources(&self, bazel: &Bazel) -> Result<()> {
        let sources = bazel.sources(&[&self.label])?;
        if let Some(trouble) = sources.trouble {
            println!(
                "cargo::warning=cargo may miss an edit of {}, since `bazel query` lists only some sources:",
                self.label
            );
            trouble.lines().for_each(|line| println!("cargo::warning={line}"));
        }
        // Cargo would run the script every time for a file that is missing.
        for file in sources.files.iter().filter(|file| file.exists()) {
            println!("cargo::rerun-if-changed={}", one_line(file)?);
        }
        Ok(())
    }

    /// Copies, since a later build with other options, or `bazel clean`, would change the originals behind cargo's back.
    fn hand_over(&self, bazel: &Bazel, directory: &Path) -> Result<Vec<PathBuf>> {
        let outputs = succeed(bazel.command().arg("cquery").args(self.options()).args([
            "--output=files",
            "--",
            &quote(&self.label)?,
        ]))?;
        if outputs.is_empty() {
            return Err(format!("{} has no outputs", self.label).into());
        }
        if directory.exists() {
            fs::remove_dir_all(directory)?;
        }
        fs::create_dir(directory)?;
        let mut copies = Vec::new();
        for output in outputs.lines().collect::<BTreeSet<_>>() {
            let name = output.rsplit_once('/').map_or(output, |(_, name)| name);
            let copy = directory.join(name);
            if copies.contains(&copy) {
                return Err(format!("{} has two outputs called {name}", self.label).into());
            }
            copy_tree(&bazel.execution_root.join(output), &copy)
                .map_err(|error| format!("cannot copy {output}: {error}"))?;
            println!("cargo::rustc-env={name}={}", one_line(&copy)?);
            copies.push(copy);
        }
        Ok(copies)
    }
}

/// Not `fs::copy`, which would keep Bazel's read-only mode.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        return fs::write(to, fs::read(from)?);
    }
    fs::create_dir(to)?;
    fs::read_dir(from)?
        .try_for_each(|entry| entry.and_then(|entry| copy_tree(&entry.path(), &to.join(entry.file_name()))))
}

fn one_line(path: &Path) -> Result<&str> {
    Ok(path
        .to_str()
        .filter(|text| !text.contains('\n'))
        .ok_or_else(|| format!("cargo cannot be told of the path {path:?}"))?)
}
