//! What the tests of the rules share.

pub mod bazel;
pub mod spirv;

pub use serde_json;

use std::path::{Path, PathBuf};
use std::process::Command;

/// The file that a variable of the test's environment names.
pub fn path_from_env(variable: &str) -> PathBuf {
    std::path::absolute(std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set"))).unwrap()
}

/// Runs a command that has to succeed, and returns its output.
#[track_caller]
pub fn run(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// The names in a directory, sorted.
#[track_caller]
pub fn list(directory: impl AsRef<Path>) -> Vec<String> {
    let directory = directory.as_ref();
    let entries = std::fs::read_dir(directory).unwrap_or_else(|error| panic!("{}: {error}", directory.display()));
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[track_caller]
pub fn read(path: impl AsRef<Path>) -> Vec<u8> {
    std::fs::read(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

#[track_caller]
pub fn read_text(path: impl AsRef<Path>) -> String {
    String::from_utf8_lossy(&read(path)).into_owned()
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_lacks(text: &str, part: &str) {
    assert!(!text.contains(part), "`{part}` is in:\n{text}");
}
