//! `linker_check SPIRV_LD LABEL OUTPUT` writes an empty file if the linker reads what our front end writes.

use std::process::{Command, ExitCode};
use std::{env, fs, io};

fn main() -> io::Result<ExitCode> {
    let [linker, label, output] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        return Err(io::Error::other("usage: linker_check SPIRV_LD LABEL OUTPUT"));
    };
    // Every linker that reads objects of format 2 has this flag, and no released older one does.
    let answer = Command::new(linker).args(["link", "--for-wgsl", "--help"]).output()?;
    let messages = String::from_utf8_lossy(&answer.stderr);
    if answer.status.success() {
        fs::write(output, "")?;
        return Ok(ExitCode::SUCCESS);
    } else if messages.contains("--for-wgsl") {
        eprintln!("error: the linker {label} is older than these rules, and cannot read their front end's output");
        eprintln!("help: copy `spirv-ld` and `spirv-ld.libs` from `bazel build @rules_rust_gpu//linker:spirv-ld`");
        eprintln!(
            "help: or keep it with `--@rules_rust_gpu//rules:front_end=rust-gpu`, which computes some wrong values"
        );
    } else {
        eprintln!("error: the linker {label} does not run:\n{messages}");
    }
    Ok(ExitCode::FAILURE)
}
