//! One checkout builds on a bare worker. Others must hit its results, or reproduce them.

use crate::checkouts::{self, EVERY_OUTPUT, Files, isolated, plain, scratch, stranger};
use crate::faults;
use crate::server::Server;
use std::sync::{LazyLock, Mutex};
use support::assert_mentions;
use support::bazel::{Outcome, at_exit, lock};

pub struct Remote {
    first_build: Outcome,
    pub outputs: Files,
}

static SERVER: LazyLock<Mutex<Server>> = LazyLock::new(|| Mutex::new(Server::new(&scratch("remote/server"))));

pub static REMOTE: LazyLock<Remote> = LazyLock::new(|| {
    extern "C" fn stop() {
        lock(&SERVER).kill();
    }
    at_exit(stop);
    lock(&SERVER).start();
    let executor = executor_flag();
    let checkout = isolated(plain("remote"));
    let first_build = checkout.build(&["//examples/...", EVERY_OUTPUT, &executor, "--spawn_strategy=remote"]);
    Remote { first_build, outputs: checkouts::outputs(&checkout, &[&executor]) }
});

pub fn executor_flag() -> String {
    format!("--remote_executor={}", lock(&SERVER).url())
}

const KINDS: [&str; 7] = [
    "HostRustBootstrap",
    "HostRustCompile",
    "RustBuildScript",
    "ShaderCompile",
    "ShaderObject",
    "ShaderLink",
    "ShaderDump",
];

#[track_caller]
pub fn assert_all_ran_as(outcome: &Outcome, runner: &str) {
    assert!(!outcome.spawns.is_empty());
    for spawn in &outcome.spawns {
        assert!(spawn["runner"].as_str().unwrap().starts_with(runner), "{} {}", spawn["targetLabel"], spawn["runner"]);
    }
}

#[test]
fn the_examples_build_on_a_worker_with_only_glibc() {
    assert_mentions(&REMOTE.first_build.actions().join("\n"), &KINDS);
    assert_all_ran_as(&REMOTE.first_build, "remote");
}

#[test]
fn another_checkout_gets_only_cache_hits() {
    let expected = REMOTE.first_build.actions();
    let cache = format!("--remote_cache={}", lock(&SERVER).url());
    let second =
        isolated(stranger("hits")).build(&["//examples/...", EVERY_OUTPUT, &cache, "--remote_download_minimal"]);
    assert_eq!(second.actions(), expected);
    assert_all_ran_as(&second, "remote cache hit");
}

/// Building the linker on the worker too would take minutes, so this goes through the user's disk cache.
#[test]
fn another_checkout_gets_the_linker_from_a_cache() {
    let cache = format!("--disk_cache={}/.cache/rules_rust_gpu/disk-cache", std::env::var("HOME").unwrap());
    let [first, second] =
        [plain("linker"), stranger("linker_again")].map(|checkout| checkout.build(&["//linker:spirv-ld", &cache]));
    assert!(second.spawns.len() > 50 && second.actions() == first.actions());
    assert_all_ran_as(&second, "disk cache hit");
}

#[test]
fn another_checkout_with_no_cache_and_mapped_paths_gives_the_same_bytes() {
    let (first, second) = (&REMOTE.outputs, &lock(&faults::LOCAL).outputs);
    assert_mentions(
        &first.keys().cloned().collect::<String>(),
        &["/core.spvo", "k8-dbg/", "terrain.json", ".spirt.html", ".mir"],
    );
    assert_eq!(first.keys().collect::<Vec<_>>(), second.keys().collect::<Vec<_>>());
    let differing: Vec<_> = first.keys().filter(|path| first[*path] != second[*path]).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

#[test]
fn no_output_holds_an_absolute_path() {
    let roots = [
        std::env::var("HOME").unwrap() + "/",
        scratch("").display().to_string(),
        "/execroot/".into(),
        "/proc/self".into(),
    ];
    for (path, bytes) in &lock(&faults::LOCAL).outputs {
        let text = String::from_utf8_lossy(bytes);
        roots.iter().for_each(|root| assert!(!text.contains(root), "{path} holds {root}"));
    }
}
