//! Mistakes in sources and BUILD files, and what the user is told.

use crate::shader;
use support::bazel::Workspace;
use support::{assert_lacks, assert_mentions};

fn error_of(package: &str, source: &str, attributes: &str) -> String {
    let workspace = Workspace::shared();
    workspace.write(&format!("{package}/s.rs"), source);
    workspace.set_package(package, &format!("shader_binary(name = 's', srcs = ['s.rs'], deps = STD, {attributes})"));
    workspace.build_error(&[&format!("//{package}:s")])
}

#[test]
fn a_rust_error_is_rustcs_with_a_relative_path() {
    let error = error_of("typo", &shader("", "data[0] = 1.5;"), "");
    assert_mentions(&error, &["error[E0308]: mismatched types", " --> typo/s.rs:5:15", "data[0] = 1.5;"]);
}

#[test]
fn a_missing_no_std_has_its_remedy() {
    let error = error_of("with_std", &shader("", "").replace("#![no_std]", ""), "");
    assert_mentions(&error, &["help: shaders have no `std`", "//with_std:s with `#![no_std]`"]);
}

#[test]
fn an_unknown_attribute_is_named() {
    let items = "#[spirv_std::spirv(compute(threads(1), eager))]\npub fn mode() {}\n\
        #[spirv_std::spirv(pixel)]\npub fn stage() {}\n\
        #[spirv_std::spirv(fragment)]\npub fn parameter(#[spirv(wobbly)] _x: f32) {}\n\
        #[rust_gpu::spirv_v9_0(fragment)]\npub fn version() {}\n\
        #[rust_gpu::spirv_v0_9(fragment)]\npub fn from_git() {}";
    let names = ["argument `eager`", "argument `pixel`", "argument `wobbly`", "attribute `rust_gpu::spirv_v9_0`"];
    let error = error_of("unknown", &shader(items, "data[0] = 1;"), "");
    names.iter().for_each(|name| assert_mentions(&error, &[&format!("error: unknown {name}"), "unknown/s.rs:"]));
    assert_lacks(&error, "`rust_gpu::spirv_v0_9`");
}

#[test]
fn a_binary_needs_an_entry_point() {
    assert_mentions(&error_of("empty", "#![no_std]\npub fn plain() {}\n", ""), &["no entry point"]);
}

#[test]
fn a_misspelt_entry_point_gets_the_nearest() {
    assert_mentions(&error_of("entry", &shader("", "data[0] = 1;"), "entry_points = ['mian']"), &["`mian`", "`main`"]);
}

#[test]
fn bad_values_fail_at_analysis_with_the_choices() {
    let workspace = Workspace::shared();
    workspace.write("choices/s.rs", shader("", ""));
    for (attributes, expected) in [
        ("capabilities = ['int8']", "Did you mean `Int8`?"),
        ("capabilities = ['VariablePointer']", "Did you mean `VariablePointers`?"),
        ("extensions = ['VK_KHR_shader_clock']", "such as `SPV_KHR_shader_clock`"),
        ("dumps = ['postmerge']", "Did you mean `post_merge`? The choices: mir, "),
        ("spirt_passes = ['fuse']", "The choices: qptr, reduce, fuse_selects"),
        ("spirt_passes = ['reduce'], structurize = False", "`structurize = False`"),
        ("spec_constants = {'size': '1'}", "`spec_constant(id = ...)`"),
        ("target_env = 'vulkan2'", "'vulkan1.4'"),
        ("optimize = 'fast'", "'performance'"),
        ("spirv_metadata = 'all'", "'name-variables'"),
        ("abort_strategy = 'print'", "'debug-printf+inputs'"),
        ("crate_name = 'a b'", "cannot be the name of a Rust crate"),
        ("proc_macro_deps = STD", "move it to `deps`"),
    ] {
        workspace
            .set_package("choices", &format!("shader_binary(name = 's', srcs = ['s.rs'], deps = STD, {attributes})"));
        assert_mentions(&workspace.build_error(&["--nobuild", "//choices:s"]), &[expected]);
    }
}

const CALLS_EXTERN: &str = "unsafe extern \"Rust\" { safe fn plugin(x: u32) -> u32; }";

#[test]
fn an_undefined_symbol_names_its_user_and_leaves_no_output() {
    let workspace = Workspace::shared();
    workspace.write("undefined/needy.rs", shader("", "data[0] = 1;"));
    workspace.set_package("undefined", "shader_binary(name = 'needy', srcs = ['needy.rs'], deps = STD)");
    workspace.build(&["//undefined:needy"]);

    workspace.write("undefined/needy.rs", shader(CALLS_EXTERN, "data[0] = plugin(1);"));
    let error = workspace.build_error(&["//undefined:needy"]);
    assert_mentions(
        &error,
        &["undefined symbol `plugin`", "`needy`", "bazel build //undefined:needy --output_groups=dumps"],
    );
    assert!(!workspace.output("undefined/needy.spv").exists() && !workspace.output("undefined/needy.json").exists());
}

#[test]
fn a_duplicate_symbol_names_both_crates() {
    let workspace = Workspace::shared();
    workspace
        .write("duplicate/plugin.rs", "#![no_std]\n#[unsafe(no_mangle)]\npub fn plugin(x: u32) -> u32 { x + 1 }\n");
    workspace.write("duplicate/s.rs", shader(CALLS_EXTERN, "data[0] = plugin(1);"));
    workspace.set_package(
        "duplicate",
        "[shader_library(name = name, srcs = ['plugin.rs']) for name in ['first', 'second']]
shader_binary(name = 's', srcs = ['s.rs'], deps = STD + [':first', ':second'])",
    );
    assert_mentions(
        &workspace.build_error(&["//duplicate:s"]),
        &["`plugin`", "//duplicate:first", "//duplicate:second"],
    );
}

#[test]
fn an_error_beside_generated_sources_shows_the_real_path() {
    let workspace = Workspace::shared();
    workspace.write("mixed/lib.rs", "#![no_std]\nmod generated;\npub const X: u32 = generated::Y;\n");
    workspace.set_package(
        "mixed",
        "genrule(name = 'generate', outs = ['generated.rs'], cmd = 'echo \"pub const Y: f32 = 1.0;\" > $@')
shader_library(name = 'mixed', srcs = ['lib.rs', 'generated.rs'])",
    );
    let error = workspace.build_error(&["//mixed"]);
    assert_mentions(&error, &[" --> mixed/lib.rs:3:20"]);
    assert_lacks(&error, "--> bazel-out");
}
