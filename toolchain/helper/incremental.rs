//! Compiles a crate in a persistent worker, with what rustc kept from its last compile.

use crate::compile::{compile_with, dep_info_path, files_read, report};
use crate::invocation::{Invocation, STABLE_ROOT, capture};
use crate::worker::{self, Reply};
use crate::{Result, announced};
use std::collections::HashSet;
use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::ExitCode;

pub fn run(arguments: Vec<String>) -> Result<ExitCode> {
    worker::serve(arguments, compile_again)
}

fn compile_again(invocation: &Invocation, inputs: Option<&[String]>) -> Result<Reply> {
    let (scratch, state) = (invocation.required("scratch")?, invocation.required("state")?);
    fs::create_dir_all(scratch)?;
    // The last compile may still be saving its state, in this worker or in another.
    fs::create_dir_all(state)?;
    let lock = fs::File::create(format!("{state}/lock"))?;
    lock.lock()?;
    let output = compile_with(invocation, &[&format!("-Cincremental={state}")], |rustc| match inputs {
        Some(_) => announced::capture(rustc, lock),
        None => capture(rustc),
    })?;
    let mut reply = Reply { success: output.status.success(), messages: report(invocation, &output)? };

    // A worker has no sandbox, and Bazel would not notice an edit to a file that no attribute names.
    if let Some(inputs) = inputs.filter(|_| reply.success) {
        let label = invocation.required("shader-label")?;
        for file in undeclared(&fs::read_to_string(dep_info_path(invocation)?)?, inputs) {
            reply.success = false;
            reply.messages +=
                &format!("error: {label} reads `{}`, which is not in its `srcs` or `compile_data`\n", file.display());
        }
    }
    fs::remove_dir_all(scratch)?;
    Ok(reply)
}

/// The files that a sandbox would have hidden. An input may be a directory.
fn undeclared(dep_info: &str, inputs: &[String]) -> Vec<PathBuf> {
    let inputs: HashSet<_> = inputs.iter().map(Path::new).collect();
    let files = files_read(dep_info).map(|file| from_root(Path::new(&file)));
    files.filter(|file| file.is_relative() && !file.ancestors().any(|path| inputs.contains(path))).collect()
}

/// As Bazel would spell it, if it is below the action's root.
fn from_root(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.strip_prefix(STABLE_ROOT).unwrap_or(path).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    plain
}

#[test]
fn finds_the_files_that_are_no_inputs() {
    let dep_info = "x: a/lib.rs\n\na/lib.rs:\na/../b/c\\ d.rs:\n/proc/self/cwd/./tree/e.rs:\n/etc/hostname:\n\
                    a/f.rs:\n/proc/self/cwd/a/../treetop:\n../a/lib.rs:\n\n# env-dep:PATHS=a:\n";
    let inputs = ["a/lib.rs", "b/c d.rs", "tree"].map(String::from);
    assert_eq!(undeclared(dep_info, &inputs), ["a/f.rs", "treetop", "../a/lib.rs"].map(PathBuf::from));
}
