//! Lets a worker reply while rustc still saves its incremental state, which nothing in the same build reads.

use crate::Result;
use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::process::{Command, ExitStatus, Output, Stdio};

/// The front end prints this variable's value once all outputs are written and no error can follow.
const VARIABLE: &str = "RULES_RUST_GPU_ANNOUNCEMENT";
const ANNOUNCEMENT: &str = "\x01the outputs are complete\n";

/// Returns at the announcement, or else when rustc ends. `lock` is held until it ends.
pub fn capture(rustc: &mut Command, lock: File) -> Result<Output> {
    let (reader, writer) = io::pipe()?;
    let spawned =
        rustc.env(VARIABLE, ANNOUNCEMENT).stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn();
    let mut child = spawned.map_err(|error| format!("cannot run {}: {error}", rustc.get_program().display()))?;
    // The command's own ends would keep the pipe open.
    rustc.stdout(Stdio::null()).stderr(Stdio::null());

    let (mut reader, mut printed) = (BufReader::new(reader), Vec::new());
    while reader.read_until(b'\n', &mut printed)? > 0 {
        if let Some(before) = printed.strip_suffix(ANNOUNCEMENT.as_bytes()) {
            std::thread::spawn(move || {
                // This is the worker's log.
                _ = io::copy(&mut reader, &mut io::stderr());
                _ = child.wait();
                drop(lock);
            });
            return Ok(Output { status: ExitStatus::default(), stdout: Vec::new(), stderr: before.to_vec() });
        }
    }
    Ok(Output { status: child.wait()?, stdout: Vec::new(), stderr: printed })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(script: &str, lock: &std::path::Path) -> Output {
        let lock = File::create(lock).unwrap();
        lock.lock().unwrap();
        capture(Command::new("sh").args(["-c", script]), lock).unwrap()
    }

    #[test]
    fn returns_at_the_announcement_and_holds_the_lock_until_the_end() {
        let path = std::env::temp_dir().join(format!("announced-{}", std::process::id()));
        let script = format!(
            "echo warning >&2; printf 'no line break%s' \"${VARIABLE}\"; until [ ! -e '{}' ]; do sleep 0.01; done",
            path.display()
        );
        let output = run(&script, &path);
        assert!(output.status.success());
        assert_eq!(output.stderr, b"warning\nno line break");
        let next = File::open(&path).unwrap();
        assert!(next.try_lock().is_err());
        std::fs::remove_file(path).unwrap();
        next.lock().unwrap();
    }

    #[test]
    fn without_one_the_status_counts() {
        let output = run("echo error; exit 3", "/dev/null".as_ref());
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(3), &b"error\n"[..]));
    }
}
