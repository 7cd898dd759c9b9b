//! The usual mistakes in a Cargo workspace, each with its remedy.

use crate::{adopt, crate_set, package};
use std::collections::BTreeSet;
use support::bazel::Workspace;
use support::{assert_mentions, read_text, run};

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

/// Runs the commands that an error advises, which are its indented lines that start with `cargo`.
fn follow_advice(workspace: &Workspace, directory: &str, error: &str) {
    let mut commands: Vec<_> = error.lines().filter(|line| line.starts_with("  cargo ")).collect();
    commands.truncate(commands.iter().collect::<BTreeSet<_>>().len());
    assert!(!commands.is_empty(), "{error}");
    let path = format!("{}/bin", workspace.component("host").display());
    for command in commands {
        let mut shell = workspace.command("/bin/sh");
        shell.current_dir(workspace.root.join(directory)).envs([("PATH", &*path), ("CARGO_NET_OFFLINE", "true")]);
        run(shell.args(["-c", command]));
    }
}

/// Locks with the newest crates that the outer build has downloaded, so the `glam`s are 0.33.2, 0.33.12 and 0.34.4.
fn adopt_offline(workspace: &Workspace, directory: &str, dependencies: &str) {
    package(workspace, directory, "user", "0.1.0", dependencies);
    run(workspace.cargo(directory).args(["generate-lockfile", "--offline"]));
    workspace.set_package(directory, "");
    workspace.set_module(&crate_set(directory, ""));
}

#[test]
fn the_advice_on_glam_works_when_followed() {
    let workspace = Workspace::shared();
    let glam = "glam = { version = '=0.33.12', default-features = false, features = ['libm'] }";
    adopt_offline(&workspace, "glams", &format!("spirv-std = '=0.10.0-alpha.1'\n{glam}"));
    let error = workspace.build_error(&["@glams//:user"]);
    assert_mentions(&error, &["two versions of glam", "--precise 0.33.12", "--features f64,i32,u32"]);
    follow_advice(&workspace, "glams", &error);
    workspace.build(&["@glams//:user"]);

    adopt_offline(&workspace, "bare_glam", "spirv-std = '=0.10.0-alpha.1'");
    let error = workspace.build_error(&["@bare_glam//:user"]);
    assert_mentions(&error, &["needs the features f64, i32, u32 of glam"]);
    follow_advice(&workspace, "bare_glam", &error);
    workspace.build(&["--nobuild", "@bare_glam//:user"]);

    adopt_offline(&workspace, "newer_glam", &format!("spirv-std = '=0.11.0'\n{glam}"));
    let advice = r#"default-features = false, features = ["glam_0_33"]"#;
    assert_mentions(&workspace.build_error(&["@newer_glam//:user"]), &[advice, "`cargo update --workspace`"]);
    workspace.replace("newer_glam/Cargo.toml", "'=0.11.0'", &format!("{{ version = '=0.11.0', {advice} }}"));
    run(workspace.cargo("newer_glam").args(["update", "--workspace", "--offline"]));
    workspace.build(&["--nobuild", "@newer_glam//:user"]);
}

#[test]
fn two_glams_that_no_update_can_join() {
    let workspace = Workspace::shared();
    package(&workspace, "apart", "user", "0.1.0", "spirv-std = { path = 'std' }\nglam = { path = 'old' }");
    package(&workspace, "apart/std", "spirv-std", "0.10.0-alpha.1", "glam = { path = '../new' }");
    package(&workspace, "apart/old", "glam", "0.32.1", "");
    package(&workspace, "apart/new", "glam", "0.33.2", "");
    adopt(&workspace, "apart");
    assert_mentions(&workspace.build_error(&["@apart//:user"]), &["Have user require glam 0.33.2"]);
    workspace.set_module(&crate_set("apart", "allow_multiple_glams = True"));
    workspace.build(&["@apart//:user", "@apart//:glam-0.33.2"]);
}

#[test]
fn a_glam_that_is_too_old_for_this_rust() {
    let workspace = Workspace::shared();
    package(&workspace, "old_glam", "user", "0.1.0", "spirv-std = { path = 'std' }");
    package(&workspace, "old_glam/std", "spirv-std", "0.9.0", "glam = { path = '../glam' }");
    package(&workspace, "old_glam/glam", "glam", "0.30.4", "");
    workspace.write("old_glam/glam/src/f32/vec3.rs", "#[repr(simd)]\npub struct Vec3 { x: f32, y: f32, z: f32 }");
    adopt(&workspace, "old_glam");
    let error = workspace.build_error(&["@old_glam//:user"]);
    assert_mentions(&error, &["glam 0.30.4 does not compile for SPIR-V", "Require glam 0.30.9"]);
}

#[test]
fn a_dependency_that_needs_std() {
    let workspace = Workspace::shared();
    adopt_offline(&workspace, "needs_std", "autocfg = '1'");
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

#[test]
fn a_set_without_spirv_std_goes_with_the_built_in_one() {
    let workspace = Workspace::shared();
    package(&workspace, "plain", "numbers", "0.1.0", "");
    workspace.write("plain/src/lib.rs", "#![no_std]\npub fn seven() -> u32 { 7 }\n");
    adopt(&workspace, "plain");
    workspace.write("plain/s.rs", crate::shader("", "data[0] = numbers::seven();"));
    workspace.set_package("plain", "shader_binary(name = 's', srcs = ['s.rs'], deps = STD + ['@plain//:numbers'])");
    workspace.set_module(&crate_set("plain", "default = True"));
    workspace.build(&["//plain:s"]);
}
