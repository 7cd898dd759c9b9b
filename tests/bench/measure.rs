//! The time and memory that a command takes.

use std::io::Read;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;

#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// Of the largest process that the command waited for, itself included. Linux starts this count at the size
    /// of the parent's heap, so memory is measured before the benchmark does any heavy work in its own process.
    pub peak_bytes: f64,
}

impl Cost {
    pub fn followed_by(self, next: Self) -> Self {
        Self { seconds: self.seconds + next.seconds, peak_bytes: self.peak_bytes.max(next.peak_bytes) }
    }

    pub fn median(costs: &[Self]) -> Self {
        Self {
            seconds: median(costs.iter().map(|cost| cost.seconds)),
            peak_bytes: median(costs.iter().map(|cost| cost.peak_bytes)),
        }
    }
}

/// Runs a command that has to succeed. Returns its cost and its standard error.
#[expect(clippy::zombie_processes, reason = "`wait4` reaps it")]
pub fn measure(command: &mut Command) -> (Cost, String) {
    // A hook makes `spawn` fork. After a `vfork`, the count would start at this process's all-time peak.
    // SAFETY: the hook does nothing.
    unsafe { command.pre_exec(|| Ok(())) };
    let start = Instant::now();
    let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = String::new();
    child.stderr.take().unwrap().read_to_string(&mut messages).unwrap();
    let mut status = 0;
    // SAFETY: all zeroes is a valid `rusage`, and `wait4` writes only to it and to `status`.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(child.id() as i32, &mut status, 0, &mut usage) > 0);
        usage
    };
    let seconds = start.elapsed().as_secs_f64();
    assert!(status == 0, "{command:?} failed:\n{messages}");
    (Cost { seconds, peak_bytes: usage.ru_maxrss as f64 * 1024.0 }, messages)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}
