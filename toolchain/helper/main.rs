//! The program that actions run in place of a shell. It has no dependencies, so a bare rustc call builds it.
//!
//! Usage: `helper MODE [--OPTION=VALUE]... -- COMMAND...`

mod announced;
mod compile;
mod directives;
mod dump;
mod incremental;
mod invocation;
mod remedies;
mod rust_gpu;
mod same_crate;
mod varint;
mod worker;

use invocation::Invocation;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some("compile") => compile::run(&Invocation::parse(arguments)?),
        Some("dump") => dump::run(&Invocation::parse(arguments)?),
        Some("try") => dump::try_command(&Invocation::parse(arguments)?),
        Some("check") => dump::check(&Invocation::parse(arguments)?),
        Some("same-crate") => same_crate::run(&Invocation::parse(arguments)?),
        Some("worker") => worker::run_command(arguments.collect()),
        Some("incremental") => incremental::run(arguments.collect()),
        // The helper is also `$CARGO`, which macros ask for their workspace's manifest.
        Some("locate-project") => locate_project(arguments),
        other => Err(format!("`{}` is not available in a Bazel action", other.unwrap_or_default()).into()),
    }
}

fn locate_project(arguments: impl Iterator<Item = String>) -> Result<ExitCode> {
    let arguments: Vec<_> = arguments.collect();
    let variable = match arguments.iter().any(|argument| argument == "--workspace") {
        true => "RULES_RUST_GPU_WORKSPACE_MANIFEST",
        false => "CARGO_MANIFEST_PATH",
    };
    let manifest = std::env::var(variable).or_else(|_| std::env::var("CARGO_MANIFEST_PATH"))?;
    if arguments.iter().any(|argument| argument == "plain" || argument == "--message-format=plain") {
        println!("{manifest}");
    } else {
        println!("{{\"root\":\"{}\"}}", manifest.replace('\\', "\\\\").replace('"', "\\\""));
    }
    Ok(ExitCode::SUCCESS)
}
