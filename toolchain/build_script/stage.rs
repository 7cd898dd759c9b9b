//! The directory that a build script takes for the action's root.
//!
//! A sandbox is made of links to the real files. A script that resolves one would learn where this checkout lies, could
//! read undeclared files there, and could pass that path on through a shared cache. So it gets copies.

use std::os::fd::AsRawFd;
use std::path::Path;
use std::{fs, io};

/// Names the root both while a script compiles and while it runs, in whichever directory. `build_script.bzl` has it too.
pub const SCRIPT_ROOT: &str = "/proc/self/fd/99";
const SCRIPT_ROOT_DESCRIPTOR: i32 = 99;

/// Makes [`SCRIPT_ROOT`] name a directory, for this process and those that it starts.
pub fn open_script_root(directory: &str) -> io::Result<()> {
    unsafe extern "C" {
        fn dup2(old: i32, new: i32) -> i32;
    }
    let directory = fs::File::open(directory)?;
    // SAFETY: nothing else in this process uses so high a descriptor.
    match unsafe { dup2(directory.as_raw_fd(), SCRIPT_ROOT_DESCRIPTOR) } {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Copies a file or a directory, and whatever its links lead to.
pub fn copy(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_dir() {
        fs::create_dir_all(to)?;
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    if !to.exists() {
        to.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(from, to)?;
    }
    Ok(())
}
