//! Dump actions, which succeed even when their command fails: that is when people want them.

use crate::Result;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages, real_root};
use std::fs;
use std::path::Path;
use std::process::{ExitCode, Output};

const ERROR_FILE: &str = "error.txt";

/// Gathers crates' dumps into one directory, then runs the command, if there is one and they all compiled.
pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let directory = Path::new(invocation.required("dump-directory")?);
    fs::create_dir_all(directory)?;
    let mut errors = String::new();
    for source in invocation.all("gather") {
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            if entry.file_name() == ERROR_FILE {
                errors += &fs::read_to_string(entry.path())?;
            } else {
                fs::write(directory.join(entry.file_name()), fs::read(entry.path())?)?;
            }
        }
    }
    if !errors.is_empty() {
        fs::write(directory.join(ERROR_FILE), errors)?;
    } else if invocation.has_command() {
        return survive(invocation, &capture(&mut invocation.command(STABLE_ROOT)?)?);
    }
    touch_outputs(invocation)
}

/// Runs a step on the way to a dump, whose failure a later step will meet and record.
pub fn try_command(invocation: &Invocation) -> Result<ExitCode> {
    capture(&mut invocation.command(STABLE_ROOT)?)?;
    touch_outputs(invocation)
}

/// Runs a command that writes nothing, and leaves an empty output as proof that it passed.
pub fn check(invocation: &Invocation) -> Result<ExitCode> {
    let output = capture(&mut invocation.command(STABLE_ROOT)?)?;
    eprint!("{}", messages(&output).replace(&format!("{}/", real_root()?), ""));
    if output.status.success() { touch_outputs(invocation) } else { Ok(ExitCode::FAILURE) }
}

/// Records a failure beside the dumps.
pub fn survive(invocation: &Invocation, output: &Output) -> Result<ExitCode> {
    let directory = Path::new(invocation.required("dump-directory")?);
    fs::create_dir_all(directory)?;
    // The front end names a MIR dump after its codegen unit, of which there is one.
    if let Some(name) = invocation.optional("rename-dump")
        && let Some(entry) = fs::read_dir(directory)?.next()
    {
        fs::rename(entry?.path(), directory.join(name))?;
    }
    if !output.status.success() {
        fs::write(directory.join(ERROR_FILE), messages(output).replace(&format!("{}/", real_root()?), ""))?;
    }
    touch_outputs(invocation)
}

/// Bazel wants every declared output, whether or not the command got as far as writing it.
pub fn touch_outputs(invocation: &Invocation) -> Result<ExitCode> {
    for path in invocation.all("touch").filter(|path| !Path::new(path).exists()) {
        fs::write(path, "")?;
    }
    Ok(ExitCode::SUCCESS)
}
