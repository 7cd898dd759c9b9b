//! What a workspace's members get with no target of their own: binaries, unit tests and lints.

use crate::{adopt, crate_set, package};
use support::bazel::Workspace;
use support::spirv::entry_point_names;
use support::{assert_mentions, list, read_text};

/// Entry points as `spirv-std`'s macro leaves them, which spares compiling that crate again.
const TWO_ENTRY_POINTS: &str = r#"#![no_std]
#[rust_gpu::spirv_v0_10(compute(threads(1)))]
pub fn first(#[rust_gpu::spirv_v0_10(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u8]) {
    data[0] = 1;
}
#[cfg(all(feature = "second", not(feature = "daylight"), target_feature = "Int8"))]
#[rust_gpu::spirv_v0_10(compute(threads(1)))]
pub fn second() {}
"#;

#[test]
fn each_shader_crate_has_a_binary_with_the_settings_of_its_metadata() {
    let workspace = Workspace::shared();
    workspace.write(
        "gallery/Cargo.toml",
        "[workspace]\nresolver = '3'\nmembers = ['sea', 'sky', 'typo']\n[workspace.metadata.rust-gpu.build]\n\
         capabilities = ['Int8', 'StorageBuffer8BitAccess']\ntarget = 'spirv-unknown-vulkan1.2'\noutput-dir = '.'",
    );
    let table = "[features]\ndefault = ['daylight']\ndaylight = []\nsecond = []\n[package.metadata.rust-gpu.build]";
    for (name, settings) in [
        ("sea", "features = ['second']"),
        ("sky", "multimodule = true\ndefault-features = false\nfeatures = ['second']\nspirv-metadata = 'Full'"),
        ("typo", "capabilities = ['Int7']"),
    ] {
        package(&workspace, &format!("gallery/{name}"), name, "0.1.0", &format!("{table}\n{settings}"));
        workspace.write(&format!("gallery/{name}/src/lib.rs"), TWO_ENTRY_POINTS);
    }
    adopt(&workspace, "gallery");
    workspace.set_package(
        "gallery",
        "load('@gallery//:defs.bzl', 'shader_binaries')\nshader_binaries(entry_points = ['first'])",
    );
    workspace.build(&["//gallery:all"]);
    let error = workspace.build_error(&["--keep_going", "@gallery//bin:all"]);
    assert_mentions(&error, &["`metadata.rust-gpu.build` of `typo`: `capabilities` cannot hold `Int7`"]);

    let ready = workspace.output("external/rules_rust_gpu++crates+gallery/bin");
    assert_eq!(entry_point_names(ready.join("sea.json")), ["first"]);
    assert_eq!(list(ready.join("sky.spvs")), ["first.spv", "second.spv"]);
    assert_mentions(&read_text(ready.join("sky.spvs/first.spv")), &["gallery/sky/src/lib.rs"]);
    assert_eq!(list(workspace.output("gallery/sky.spvs")), ["first.spv"]);

    workspace.replace("gallery/Cargo.toml", "vulkan1.2", "vulkan1.3");
    let binary = support::run(workspace.bazelw().args(["query", "--output=build", "@gallery//bin:sea"]));
    assert_mentions(&binary, &["target_env = \"vulkan1.3\""]);
}

const TESTED: &str = r#"#![cfg_attr(target_arch = "spirv", no_std)]
pub fn double(x: u32) -> u32 {
    return x * 2;
}

#[test]
fn doubles() {
    let expected = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/expected.txt"));
    assert_eq!(double(fixtures::INPUT).to_string(), expected.unwrap());
}
"#;

#[test]
fn members_have_unit_tests_and_lints() {
    let workspace = Workspace::shared();
    package(&workspace, "team", "top", "0.1.0", "math.path = 'math'\n[workspace]");
    let rest = "[dev-dependencies]\nfixtures.path = '../fixtures'\n[lints]\nworkspace = true";
    package(&workspace, "team/math", "math", "0.1.0", rest);
    package(&workspace, "team/fixtures", "fixtures", "0.1.0", "");
    workspace.append("team/Cargo.toml", "[workspace.lints.clippy]\nprecedence = 'allow'\n");
    workspace.write("team/fixtures/src/lib.rs", "pub const INPUT: u32 = 4;\n");
    workspace.write("team/math/src/lib.rs", TESTED);
    workspace.write("team/math/expected.txt", "8");
    adopt(&workspace, "team");
    workspace.set_package(
        "team",
        "load('@rules_rust_gpu//rules:defs.bzl', 'shader_unit_test')
shader_unit_test(name = 'math_test', crate = '@team//:math')
shader_binary(name = 'top', deps = ['@team//:top'])",
    );
    let outcome = workspace.succeed("test", &["//team:math_test", "--test_output=all"]);
    assert_mentions(&outcome.stdout, &["test doubles ... ok"]);

    let aspect = |tool| format!("--aspects=@rules_rust_gpu//rules:defs.bzl%shader_{tool}_aspect");
    let lint =
        ["//team/...", "-k", &aspect("clippy"), &aspect("rustfmt"), "--output_groups=clippy_checks,rustfmt_checks"];
    workspace.replace("team/src/lib.rs", "#![no_std]", "#![no_std ]");
    assert_mentions(&workspace.build_error(&lint), &["needless_return", "team/math/src/lib.rs:3", "+#![no_std]"]);

    workspace.replace("team/Cargo.toml", "precedence", "needless_return");
    workspace.set_module(&(crate_set("team", "") + "crates.annotation(crate = 'top', tags = ['no-rustfmt'])"));
    workspace.build(&lint);
}
