//! The command line: parsing it, running a subcommand, and collecting what there is to print.

mod link;
mod object;
mod render;

pub(crate) use render::render;

use crate::diagnostic::{Diagnostic, Errors, Result};
use crate::object::sources::Sources;
use crate::options::{ErrorFormat, LinkOptions};
use crate::{dump, report, workers};
use clap::Parser;
use std::ffi::OsString;

/// Links SPIR-V compiled from Rust. An argument `@FILE` stands for the lines of that file.
#[derive(Parser)]
#[command(name = "spirv-ld", version, no_binary_name = true, bin_name = "spirv-ld", args_override_self = true)]
pub(crate) enum Command {
    /// Make an object of one crate's raw SPIR-V: dead code removed, simplified and indexed
    Object(object::ObjectOptions),
    /// Link objects into one module, or into one for each entry point
    Link(Box<LinkOptions>),
    /// List an object's symbols, and disassemble it
    Inspect(report::Inspect),
    /// Print the chain of calls that keeps a function alive
    Why(report::Why),
    /// Show the size of the reached code, by crate and function
    Size(report::Size),
    /// Write the page that links a target's dumps
    DumpIndex(dump::IndexOptions),
}

/// What a command leaves for its caller to show.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    pub stdout: String,
    pub stderr: String,
    pub success: bool,
}

impl From<Result<String>> for Outcome {
    fn from(result: Result<String>) -> Self {
        match result {
            Ok(stdout) => Self { stdout, success: true, ..Self::default() },
            Err(errors) => {
                Self { stderr: render(&errors, &Sources::new(&[]), ErrorFormat::Human, None), ..Self::default() }
            }
        }
    }
}

/// Runs `spirv-ld` with these arguments, which do not include the program's name.
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> Outcome {
    let arguments = match expand(arguments.into_iter().map(Into::into)) {
        Ok(arguments) => arguments,
        Err(error) => return Err(Errors::from(error)).into(),
    };
    let command = match Command::try_parse_from(&arguments) {
        Ok(command) => command,
        Err(error) if error.use_stderr() => return Outcome { stderr: error.to_string(), ..Outcome::default() },
        Err(help) => return Ok(help.to_string()).into(),
    };
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let outcome = workers::on_large_stack(|| match command {
        Command::Object(options) => object::run(&options, &arguments).into(),
        Command::Link(options) => link::run(&options, &arguments),
        Command::Inspect(inspect) => inspect.run().into(),
        Command::Why(why) => why.run().into(),
        Command::Size(size) => size.run().into(),
        Command::DumpIndex(index) => index.run().into(),
    });
    outcome.unwrap_or_else(|error| Err(Diagnostic::new(format!("cannot start a thread: {error}")).into()).into())
}

fn expand(arguments: impl Iterator<Item = OsString>) -> Result<Vec<OsString>, Diagnostic> {
    let mut expanded = Vec::new();
    for argument in arguments {
        match argument.to_str().and_then(|text| text.strip_prefix('@')).filter(|path| !path.contains("//")) {
            Some(path) => expanded.extend(lines_of(path.as_ref())?.into_iter().map(OsString::from)),
            None => expanded.push(argument),
        }
    }
    Ok(expanded)
}

fn lines_of(path: &std::path::Path) -> Result<Vec<String>, Diagnostic> {
    let text = std::fs::read_to_string(path).map_err(|error| Diagnostic::unreadable(path, error))?;
    Ok(text.trim_start_matches('\u{feff}').lines().filter(|line| !line.is_empty()).map(String::from).collect())
}
