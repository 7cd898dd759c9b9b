//! A scratch module that depends on this one, for tests that run Bazel. It uses the linker that is built already.

use crate::{list, path_from_env, read, run};
use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

const MODULE: &str = r#"
bazel_dep(name = "rules_rust_gpu")
local_path_override(module_name = "rules_rust_gpu", path = "../rules_rust_gpu")
register_toolchains("//prebuilt:toolchain")
crates = use_extension("@rules_rust_gpu//rules:extensions.bzl", "crates")
"#;

const PREBUILT: &str = r#"
load("@rules_rust_gpu//toolchain:defs.bzl", "prebuilt_linker", "shader_toolchain")
prebuilt_linker(name = "linker", executable = "spirv-ld", libraries = glob(["spirv-ld.libs/*"]))
shader_toolchain(name = "shader", linker = "linker")
toolchain(name = "toolchain", toolchain = "shader", toolchain_type = "@rules_rust_gpu//toolchain:shader_type")
"#;

const LOADS: &str = r#"
load("@rules_rust_gpu//rules:defs.bzl", "shader_binary", "shader_library", "shader_write_back")
STD = ["@rules_rust_gpu//toolchain:spirv_std"]
"#;

const INHERITED: [&str; 5] = ["CARGO_HOME", "HOME", "PATH", "RULES_RUST_GPU_CACHE", "XDG_CACHE_HOME"];

pub struct Workspace {
    /// Holds the workspace and its output base.
    pub directory: PathBuf,
    pub root: PathBuf,
    /// A copy of rules_rust_gpu.
    pub rules: PathBuf,
    /// More variables for every command.
    pub env: Vec<(&'static str, OsString)>,
    /// A command that `bazelw` runs under.
    pub launcher: Vec<OsString>,
    /// Bazel's start-up options.
    pub server_options: &'static [&'static str],
}

/// A server this short-lived would spend most of its CPU on the optimising JIT compiler.
const SHORT_LIVED: &[&str] = &["--host_jvm_args=-XX:TieredStopAtLevel=1", "--max_idle_secs=120"];

impl Drop for Workspace {
    fn drop(&mut self) {
        self.shut_down();
    }
}

/// Statics are never dropped, so their servers need this.
pub fn at_exit(function: extern "C" fn()) {
    unsafe extern "C" {
        safe fn atexit(function: extern "C" fn()) -> i32;
    }
    atexit(function);
}

/// A test that fails should not take the others with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Outcome {
    pub success: bool,
    pub stdout: String,
    pub stderr: String,
    /// The execution log: every action that ran, or came from the disk cache.
    pub spawns: Vec<serde_json::Value>,
}

impl Outcome {
    /// Each action as `MNEMONIC LABEL`, sorted.
    pub fn actions(&self) -> Vec<String> {
        let text = |spawn: &serde_json::Value, field| spawn[field].as_str().unwrap_or_default().to_owned();
        let mut actions: Vec<_> =
            self.spawns.iter().map(|spawn| text(spawn, "mnemonic") + " " + &text(spawn, "targetLabel")).collect();
        actions.sort();
        actions
    }
}

impl Workspace {
    /// The workspace that a program's tests take turns with, so that they start one server. It comes with no
    /// crate sets. Its path has a space and a non-ASCII letter.
    pub fn shared() -> MutexGuard<'static, Self> {
        static SHARED: LazyLock<Mutex<Workspace>> = LazyLock::new(|| {
            extern "C" fn shut_down() {
                lock(&SHARED).shut_down();
            }
            at_exit(shut_down);
            Mutex::new(Workspace::create(&path_from_env("TEST_TMPDIR"), "my shadérs"))
        });
        let workspace = lock(&SHARED);
        workspace.set_module("");
        workspace
    }

    /// Unpacks rules_rust_gpu into `rules`. Both paths are within `directory`, and may be the same.
    pub fn unpack(directory: &Path, root: &str, rules: &str) -> Self {
        let (root, rules) = (directory.join(root), directory.join(rules));
        fs::create_dir_all(&rules).unwrap();
        run(Command::new("tar").arg("-xf").arg(path_from_env("SOURCE_SNAPSHOT")).arg("-C").arg(&rules));
        Self {
            directory: directory.to_owned(),
            root,
            rules,
            env: Vec::new(),
            launcher: Vec::new(),
            server_options: SHORT_LIVED,
        }
    }

    pub fn create(directory: &Path, name: &str) -> Self {
        let workspace = Self::unpack(directory, name, "rules_rust_gpu");
        workspace.set_module("");
        workspace
            .write(".bazelrc", "common --disk_cache=~/.cache/rules_rust_gpu/disk-cache --color=no --noshow_progress\n");
        workspace.write("prebuilt/BUILD.bazel", PREBUILT);
        let linker = path_from_env("SPIRV_LD");
        let libraries = linker.with_extension("libs");
        workspace.write("prebuilt/spirv-ld", read(&linker));
        fs::set_permissions(workspace.root.join("prebuilt/spirv-ld"), fs::Permissions::from_mode(0o755)).unwrap();
        for name in list(&libraries) {
            workspace.write(&format!("prebuilt/spirv-ld.libs/{name}"), read(libraries.join(&name)));
        }
        workspace
    }

    pub fn output_base(&self) -> PathBuf {
        self.directory.join("output_base")
    }

    /// Writes `MODULE.bazel`, where `crates` is the extension.
    pub fn set_module(&self, text: &str) {
        self.write("MODULE.bazel", format!("{MODULE}{text}"));
    }

    /// Writes a BUILD file, where the rules are loaded and `STD` lists `spirv_std`.
    pub fn set_package(&self, package: &str, text: &str) {
        self.write(&format!("{package}/BUILD.bazel"), format!("{LOADS}{text}"));
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if fs::read(&path).ok().as_deref() != Some(content.as_ref()) {
            fs::write(path, content).unwrap();
        }
    }

    pub fn write_script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        fs::set_permissions(self.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
    }

    pub fn append(&self, path: &str, text: &str) {
        self.write(path, [&read(self.root.join(path)), text.as_bytes()].concat());
    }

    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.root.join(path)).unwrap();
        assert!(text.contains(old), "{path} lacks `{old}`");
        self.write(path, text.replace(old, new));
    }

    pub fn output(&self, path: &str) -> PathBuf {
        self.root.join("bazel-bin").join(path)
    }

    /// A program in the workspace's root, with the user's caches and nothing of the test's environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        let inherited = INHERITED.into_iter().filter_map(|name| Some((name, std::env::var_os(name)?)));
        command.current_dir(&self.root).env_clear().envs(inherited);
        command.env("RULES_RUST_GPU_DIST_SERVER", "off").envs(self.env.clone());
        command
    }

    pub fn bazelw(&self) -> Command {
        let words = [&self.launcher[..], &[self.rules.join("bazelw").into()]].concat();
        let mut command = self.command(&words[0]);
        command.args(&words[1..]);
        command.args(self.server_options).args(["--nohome_rc", "--output_base"]).arg(self.output_base());
        command
    }

    /// Where a part of the toolchain is installed.
    pub fn component(&self, name: &str) -> PathBuf {
        run(self.command(self.rules.join("toolchain/setup/install")).arg(name)).trim().into()
    }

    /// The pinned cargo, in a directory of the workspace.
    pub fn cargo(&self, directory: &str) -> Command {
        let host = self.component("host");
        let mut command = self.command(host.join("bin/cargo"));
        command.current_dir(self.root.join(directory)).env("RUSTC", host.join("bin/rustc")).env("RUSTC_BOOTSTRAP", "1");
        command
    }

    /// Runs a Bazel command that takes build options.
    pub fn bazel(&self, command: &str, arguments: &[&str]) -> Outcome {
        let log = self.directory.join("execution.json");
        fs::write(&log, "").unwrap();
        let output =
            self.bazelw().args([command, "--execution_log_json_file"]).arg(&log).args(arguments).output().unwrap();
        Outcome {
            success: output.status.success(),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
            spawns: serde_json::Deserializer::from_slice(&read(log)).into_iter().map(Result::unwrap).collect(),
        }
    }

    #[track_caller]
    pub fn succeed(&self, command: &str, arguments: &[&str]) -> Outcome {
        let outcome = self.bazel(command, arguments);
        assert!(outcome.success, "bazel {command} {arguments:?} failed:\n{}{}", outcome.stdout, outcome.stderr);
        outcome
    }

    #[track_caller]
    pub fn build(&self, arguments: &[&str]) -> Outcome {
        self.succeed("build", arguments)
    }

    /// Runs a build that has to fail, and returns its messages.
    #[track_caller]
    pub fn build_error(&self, arguments: &[&str]) -> String {
        let outcome = self.bazel("build", arguments);
        assert!(!outcome.success, "bazel build {arguments:?} succeeded:\n{}", outcome.stderr);
        outcome.stderr
    }

    pub fn shut_down(&self) {
        self.bazelw().arg("shutdown").output().ok();
    }
}
