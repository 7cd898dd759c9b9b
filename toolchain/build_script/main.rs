//! Compiles and runs build scripts.
//!
//! Usage: `build_script MODE [--OPTION=VALUE]... -- COMMAND...`

mod compile;
#[allow(dead_code, reason = "the helper uses the rest")]
#[path = "../helper/directives.rs"]
mod directives;
#[allow(dead_code, reason = "the helper uses the rest")]
#[path = "../helper/invocation.rs"]
mod invocation;
mod output;
mod run;
mod stage;
mod unused;

use invocation::Invocation;
use std::process::ExitCode;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    dispatch().unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

fn dispatch() -> Result<ExitCode> {
    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some("run") => run::run(&Invocation::parse(arguments)?).map(|()| ExitCode::SUCCESS),
        Some("compile") => compile::run(arguments),
        other => Err(format!("`{}` is not a mode", other.unwrap_or_default()).into()),
    }
}
