use std::io::Write;
use std::process::ExitCode;

fn main() -> ExitCode {
    let outcome = spirv_ld::run(std::env::args_os().skip(1));
    // A closed pipe is the reader's choice, and no failure of the link.
    let _ = std::io::stdout().write_all(outcome.stdout.as_bytes());
    let _ = std::io::stderr().write_all(outcome.stderr.as_bytes());
    if outcome.success { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
