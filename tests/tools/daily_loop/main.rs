//! Editing, watching and debugging, as the manual tells of them. The tests share one scratch module.

mod cargo_host;
mod debugging;
mod page;
mod watching;

use std::sync::MutexGuard;
use support::bazel::Workspace;

/// The shared workspace, whose commands find its own server as `bazel` on the `PATH`.
fn workspace() -> MutexGuard<'static, Workspace> {
    let mut workspace = Workspace::shared();
    let bazelw = workspace.bazelw();
    let words = [bazelw.get_program()].into_iter().chain(bazelw.get_args());
    let quoted: Vec<_> = words.map(|word| format!("'{}'", word.to_str().unwrap().replace('\'', r"'\''"))).collect();
    workspace.write_script(".bin/bazel", &format!("exec {} \"$@\"", quoted.join(" ")));

    let inherited = std::env::var_os("PATH").unwrap();
    let path = [workspace.root.join(".bin")].into_iter().chain(std::env::split_paths(&inherited));
    workspace.env = vec![("PATH", std::env::join_paths(path).unwrap())];
    workspace
}
