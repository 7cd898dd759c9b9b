//! The usual mistakes in a Cargo workspace, each with its remedy.

use crate::{adopt, crate_set, manifest};
use support::bazel::Workspace;
use support::{assert_mentions, read_text, run};

/// Writes an empty `no_std` package.
fn package(workspace: &Workspace, directory: &str, name: &str, version: &str, dependencies: &str) {
    workspace
        .write(&format!("{directory}/Cargo.toml"), manifest(name, version, &format!("[dependencies]\n{dependencies}")));
    workspace.write(&format!("{directory}/src/lib.rs"), "#![no_std]\n");
}

#[test]
fn a_stale_or_missing_lock_file() {
    let workspace = Workspace::shared();
    package(&workspace, "stale", "stale", "0.1.0", "");
    adopt(&workspace, "stale");
    workspace.build(&["--nobuild", "@stale//:stale"]);
    workspace.replace("stale/Cargo.toml", "0.1.0", "0.2.0");
    assert_mentions(&workspace.build_error(&["@stale//:stale"]), &["Cargo.lock is stale", "cargo update --workspace"]);
    std::fs::remove_file(workspace.root.join("stale/Cargo.lock")).unwrap();
    assert_mentions(&workspace.build_error(&["@stale//:stale"]), &["cargo generate-lockfile"]);
}

#[test]
fn a_wrong_checksum() {
    let workspace = Workspace::shared();
    package(&workspace, "checksum", "user", "0.1.0", "bitflags = '=1.3.2'");
    run(workspace.cargo("checksum").args(["generate-lockfile", "--offline"]));
    let lock = read_text(workspace.root.join("checksum/Cargo.lock"));
    workspace.replace("checksum/Cargo.lock", &lock.split("checksum = \"").nth(1).unwrap()[..64], &"0".repeat(64));
    workspace.set_package("checksum", "");
    workspace.set_module(&crate_set("checksum", ""));
    assert_mentions(&workspace.build_error(&["@checksum//:user"]), &["checksum for `bitflags v1.3.2`"]);
}

#[test]
fn any_spirv_std_is_accepted_unless_one_is_asked_for() {
    let workspace = Workspace::shared();
    package(&workspace, "newer", "user", "0.1.0", "spirv-std = { path = 'std' }");
    package(&workspace, "newer/std", "spirv-std", "0.11.3", "");
    adopt(&workspace, "newer");
    workspace.build(&["--nobuild", "@newer//:user"]);
    workspace.set_module(&crate_set("newer", "spirv_std_version = '0.10.0'"));
    let error = workspace.build_error(&["@newer//:user"]);
    assert_mentions(&error, &["has spirv-std 0.11.3, but `spirv_std_version` is 0.10.0"]);

    workspace.set_module(&crate_set("newer", "spirv_std_version = '0.11.3', default = True"));
    let aliases = run(workspace.bazelw().args(["query", "deps(@rules_rust_gpu//toolchain:spirv_std_0_11, 2)"]));
    assert_mentions(&aliases, &["@newer//:spirv-std-0.11.3"]);
}

#[test]
fn two_glams() {
    let workspace = Workspace::shared();
    package(&workspace, "glams", "user", "0.1.0", "spirv-std = { path = 'std' }\nglam = { path = 'old' }");
    package(&workspace, "glams/std", "spirv-std", "0.10.0-alpha.1", "glam = { path = '../new' }");
    package(&workspace, "glams/old", "glam", "0.32.1", "");
    package(&workspace, "glams/new", "glam", "0.33.2", "");
    adopt(&workspace, "glams");
    let error = workspace.build_error(&["@glams//:user"]);
    assert_mentions(&error, &["two versions of glam", "cargo update glam@0.33.2 --precise 0.32.1"]);
    workspace.set_module(&crate_set("glams", "allow_multiple_glams = True"));
    workspace.build(&["@glams//:user", "@glams//:glam-0.33.2"]);
}

#[test]
fn a_dependency_that_needs_std() {
    let workspace = Workspace::shared();
    package(&workspace, "needs_std", "user", "0.1.0", "autocfg = '1'");
    run(workspace.cargo("needs_std").args(["generate-lockfile", "--offline"]));
    workspace.set_package("needs_std", "");
    workspace.set_module(&crate_set("needs_std", ""));
    let error = workspace.build_error(&["@needs_std//:user"]);
    assert_mentions(&error, &["the dependency `autocfg` needs `std`", "`default-features = false`"]);
}

#[test]
fn a_build_script_that_fails() {
    let workspace = Workspace::shared();
    package(&workspace, "script", "user", "0.1.0", "");
    workspace.write("script/build.rs", "fn main() { panic!(\"no C compiler\") }");
    adopt(&workspace, "script");
    assert_mentions(&workspace.build_error(&["@script//:user"]), &["no C compiler", "`skip_build_script = True`"]);
}

#[test]
fn mixing_two_crate_sets() {
    let workspace = Workspace::shared();
    package(&workspace, "own", "user", "0.1.0", "spirv-std = { path = 'std' }");
    package(&workspace, "own/std", "spirv-std", "0.10.0-alpha.1", "");
    workspace.write("own/std/src/lib.rs", "#![no_std]\npub const IS_OURS: bool = true;\n");
    adopt(&workspace, "own");
    workspace.write("own/lib.rs", "#![no_std]\nconst _: () = assert!(spirv_std::IS_OURS);\n");
    workspace.set_package(
        "own",
        "shader_library(name = 'lib', srcs = ['lib.rs'], deps = STD)
shader_binary(name = 'mixed', deps = [':lib', '@own//:user'])",
    );
    assert_mentions(
        &workspace.build_error(&["--nobuild", "//own:mixed"]),
        &["@own and @rust_gpu_crates", "`default = True`"],
    );

    workspace.set_module(&crate_set("own", "default = True"));
    workspace.build(&["--nobuild", "//own:mixed"]);
    workspace.build(&["//own:lib"]);
}
