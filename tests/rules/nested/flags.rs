//! The flags that apply to a whole build.

use crate::shader;
use support::bazel::Workspace;
use support::spirv::disassemble;
use support::{assert_lacks, assert_mentions};

fn workspace() -> std::sync::MutexGuard<'static, Workspace> {
    let workspace = Workspace::shared();
    workspace.write("flags/s.rs", shader("", "data[0] += 1234;"));
    workspace.set_package("flags", "shader_binary(name = 's', srcs = ['s.rs'], deps = STD, spirv_metadata = 'none')");
    workspace
}

fn codegen_args(args: &str) -> String {
    format!("--@rules_rust_gpu//rules:codegen_args={args}")
}

#[test]
fn codegen_args_override_attributes() {
    let workspace = workspace();
    workspace.build(&["//flags:s"]);
    assert_lacks(&disassemble(workspace.output("flags/s.spv")), "OpName");
    workspace.build(&[
        "//flags:s",
        &codegen_args("--spirt --spirv-metadata name-variables"),
        &codegen_args("--no-spirv-opt"),
    ]);
    assert_mentions(&disassemble(workspace.output("flags/s.spv")), &["OpName", "\"data\""]);
}

#[test]
fn the_environment_variable_reaches_no_action() {
    let workspace = workspace();
    workspace.build(&["//flags:s"]);
    let variables = ["--action_env=RUSTGPU_CODEGEN_ARGS=--no-dce", "--action_env=RUSTGPU_RUSTFLAGS=--bad"];
    assert_eq!(workspace.build(&["//flags:s", variables[0], variables[1]]).actions(), [""; 0]);
}

#[test]
fn refused_codegen_args_say_why() {
    let workspace = workspace();
    for (args, expected) in [
        ("--dump-post-merge=/somewhere", "`--output_groups=dump_post_merge`"),
        ("--dump-mir /somewhere", "`--output_groups=dump_mir`"),
        ("--module-output=multiple", "`multimodule`"),
        ("--no-dce", "mandatory"),
        ("--no-spirt", "always"),
    ] {
        assert_mentions(&workspace.build_error(&["//flags:s", &codegen_args(args)]), &[expected]);
    }
}

#[test]
fn rustc_flags_reach_every_shader_crate() {
    let workspace = Workspace::shared();
    workspace.write("checked/lib.rs", "#![no_std]\npub fn add(a: u32, b: u32) -> u32 { a + b }\n");
    workspace.set_package("checked", "shader_library(name = 'lib', srcs = ['lib.rs'])");
    let mir = |flags: &[&str]| {
        workspace.build(&[&["//checked:lib", "--output_groups=dump_mir"], flags].concat());
        support::read_text(workspace.output("checked/lib.dumps/mir/lib.mir"))
    };
    assert_mentions(&mir(&["--@rules_rust_gpu//rules:rustc_flags=-Coverflow-checks=on"]), &["AddWithOverflow"]);
    assert_lacks(&mir(&[]), "AddWithOverflow");
}

#[test]
fn rust_gpu_is_loaded_only_when_it_is_chosen() {
    let workspace = workspace();
    let users = |flags: &[&str]| {
        let query = "inputs('.*librustc_codegen_spirv.so', deps(//flags:s))";
        workspace.succeed("aquery", &[&[query], flags].concat()).stdout
    };
    assert_lacks(&users(&[]), "ShaderCompile");

    let flag = "--@rules_rust_gpu//rules:front_end=rust-gpu";
    assert_mentions(&users(&[flag]), &["ShaderCompile"]);
    workspace.build(&["//flags:s", flag]);
    assert_mentions(&disassemble(workspace.output("flags/s.spv")), &["OpEntryPoint GLCompute", " 1234"]);

    let recursive = "fn depth(n: u32) -> u32 { if n < 2 { n } else { depth(n - 1) + depth(n - 2) } }";
    workspace.write("flags/s.rs", shader(recursive, "data[0] = depth(data[1]);"));
    assert_mentions(&workspace.build_error(&["//flags:s", flag]), &["recurs", "depth", "flags/s.rs"]);
}
