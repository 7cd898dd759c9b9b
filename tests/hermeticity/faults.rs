//! The manual's flags finish a build with the right bytes, whatever happens to the cache server.

use crate::checkouts::{self, BINARIES, Files, isolated, scratch, stranger};
use crate::server::Server;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::sync::{LazyLock, Mutex};
use support::bazel::{Outcome, Workspace, at_exit, lock};
use support::{assert_lacks, assert_mentions, read, read_text};

pub struct Local {
    server: Server,
    checkout: Workspace,
    without_fallback: String,
    first_build: Outcome,
    pub outputs: Files,
}

/// A checkout that has built everything itself, since its cache server was down.
pub static LOCAL: LazyLock<Mutex<Local>> = LazyLock::new(|| {
    let server = Server::new(&scratch("local/server"));
    let checkout = isolated(stranger("local"));
    let manual = read_text("docs/caching.md").replace("grpcs://cache.example.com", &server.url());
    let flags = manual.split("```").nth(1).unwrap();
    assert_lacks(flags, "example.com");
    checkout.append("user.bazelrc", flags);
    let without_fallback = checkout.build_error(&[BINARIES[0], "--noremote_local_fallback"]);
    let first_build = checkout.build(&BINARIES);
    let outputs = checkouts::outputs(&checkout, &[]);

    extern "C" fn stop() {
        let mut local = lock(&LOCAL);
        local.server.kill();
        local.checkout.shut_down();
    }
    at_exit(stop);
    Mutex::new(Local { server, checkout, without_fallback, first_build, outputs })
});

impl Local {
    /// Makes a crate compile again, to the same code.
    fn comment(&self, file: &str, comment: &str) {
        let path = format!("examples/shaders/{file}");
        let text = read_text(self.checkout.root.join(&path));
        self.checkout.write(&path, format!("{}\n// Edit: {comment}\n", text.split("\n// Edit: ").next().unwrap()));
    }

    #[track_caller]
    fn assert_right_bytes(&self) {
        for path in ["sunset", "terrain"].map(|name| format!("bazel-out/k8-fastbuild/bin/examples/shaders/{name}.spv"))
        {
            assert!(read(self.checkout.root.join(&path)) == self.outputs[&path], "{path}");
        }
    }
}

#[test]
fn a_server_that_is_down() {
    let local = lock(&LOCAL);
    assert_mentions(&local.without_fallback, &["Connection refused"]);
    assert_mentions(&local.first_build.actions().join("\n"), &["HostRustCompile", "ShaderCompile", "ShaderLink"]);
    for spawn in &local.first_build.spawns {
        let expected = if spawn["mnemonic"] == "ShaderObject" { "worker" } else { "sandbox" };
        assert!(spawn["runner"].as_str().unwrap().contains(expected), "{}", spawn["runner"]);
    }
}

#[test]
fn every_action_takes_mapped_paths() {
    for spawn in &lock(&LOCAL).first_build.spawns {
        let command = spawn["commandArgs"].to_string();
        assert!(command.contains("bazel-out/cfg/") && !command.contains("bazel-out/k8"), "{command}");
    }
}

#[test]
fn a_server_that_is_killed_in_mid_build() {
    let mut local = lock(&LOCAL);
    local.server.start();
    local.comment("scenery.rs", "killed");
    let mut bazel =
        local.checkout.bazelw().args(["build", "--subcommands"]).args(BINARIES).stderr(Stdio::piped()).spawn().unwrap();
    let mut messages = String::new();
    for line in BufReader::new(bazel.stderr.take().unwrap()).lines().map(Result::unwrap) {
        if line.starts_with("SUBCOMMAND") {
            local.server.kill();
        }
        messages += &(line + "\n");
    }
    assert!(bazel.wait().unwrap().success(), "{messages}");
    assert_mentions(&messages, &["WARNING: Remote Cache"]);
    local.assert_right_bytes();
}

#[test]
fn a_server_that_loses_what_was_never_downloaded() {
    let mut local = lock(&LOCAL);
    local.server.start();
    for comment in ["first", "second"] {
        local.comment("scenery.rs", comment);
        local.checkout.build(&BINARIES);
    }
    local.comment("scenery.rs", "first");
    let hits = local.checkout.build(&BINARIES);
    assert!(!hits.spawns.is_empty() && hits.spawns.iter().all(|spawn| spawn["cacheHit"] == true));

    local.server.empty();
    local.comment("sunset.rs", "needs the library's metadata");
    let recovered = local.checkout.build(&BINARIES);
    assert_mentions(&recovered.actions().join("\n"), &["ShaderCompile //examples/shaders:scenery"]);
    local.assert_right_bytes();
}
