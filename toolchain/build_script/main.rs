//! Compiles and runs build scripts.
//!
//! Usage: `build_script run [--OPTION=VALUE]... -- SCRIPT`, or `build_script with-root RUSTC ARGUMENT...`

#[allow(dead_code, reason = "the helper uses the rest")]
#[path = "../helper/directives.rs"]
mod directives;
#[allow(dead_code, reason = "the helper uses the rest")]
#[path = "../helper/invocation.rs"]
mod invocation;
mod run;
mod stage;

use invocation::Invocation;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    dispatch().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn dispatch() -> Result<()> {
    let mut arguments = std::env::args().skip(1);
    match arguments.next().as_deref() {
        Some("run") => run::run(&Invocation::parse(arguments)?),
        Some("with-root") => {
            let program = arguments.next().ok_or("the command is missing")?;
            stage::open_script_root(".")?;
            Err(format!("cannot run {program}: {}", Command::new(&program).args(arguments).exec()).into())
        }
        other => Err(format!("`{}` is not a mode", other.unwrap_or_default()).into()),
    }
}
