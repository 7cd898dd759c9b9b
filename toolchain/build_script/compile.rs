//! Runs rustc on a build script, with the root that the script's `env!`s name.

use crate::invocation::Invocation;
use crate::{Result, stage, unused};
use std::path::Path;
use std::process::{Command, ExitCode};

pub fn run(mut arguments: impl Iterator<Item = String>) -> Result<ExitCode> {
    let options = Invocation::parse(arguments.by_ref().take_while(|argument| argument != "--"))?;
    let program = arguments.next().ok_or("the command is missing")?;
    // The list of what rustc read gives way to the list of what it did not.
    let dep_info = options.optional("unused-inputs");
    stage::open_script_root(".")?;
    let mut rustc = Command::new(&program);
    rustc.args(arguments).args(dep_info.map(|path| format!("--emit=dep-info={path}")));
    let status = rustc.status().map_err(|error| format!("cannot run {program}: {error}"))?;
    if status.code().ok_or_else(|| format!("rustc ended with {status}"))? != 0 {
        return Ok(ExitCode::FAILURE);
    }
    if let Some(path) = dep_info {
        let rules = std::fs::read_to_string(path)?;
        let read = rules.lines().filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ").into()));
        unused::list(&options, Path::new("."), read)?;
    }
    Ok(ExitCode::SUCCESS)
}
