//! Dumps of builds that fail.

use crate::shader;
use support::bazel::Workspace;
use support::{assert_mentions, list, read, read_text};

/// Builds the dumps of a binary that does not build, and returns where they are.
fn dumps_of(package: &str, source: &str, attributes: &str, groups: &str) -> std::path::PathBuf {
    let workspace = Workspace::shared();
    workspace.write(&format!("{package}/s.rs"), source);
    workspace.set_package(package, &format!("shader_binary(name = 's', srcs = ['s.rs'], deps = STD, {attributes})"));
    let target = format!("//{package}:s");
    workspace.build(&[&target, &format!("--output_groups={groups}")]);
    workspace.build_error(&[&target]);
    workspace.output(&format!("{package}/s.dumps")).canonicalize().unwrap()
}

#[test]
fn link_dumps_survive_a_failed_link() {
    let source = shader("static mut DEPTH: u32 = 0;", "data[0] = unsafe { DEPTH };");
    let dumps = dumps_of("bad_link", &source, "", "dumps");
    let files = list(dumps.join("post_merge"));
    for extension in [".spv", ".spirt", ".spirt.html"] {
        assert!(files.iter().any(|file| file.ends_with(extension)), "{files:?}");
    }
    assert_mentions(&read_text(dumps.join("post_merge/error.txt")), &["mutable", "DEPTH"]);
    assert_mentions(&read_text(dumps.join("index.html")), &["post_merge/error.txt"]);
}

const BAD_ASSEMBLY: &str = "unsafe { core::arch::asm!(\"OpNoSuchThing\") }; data[0] = 1;";
const ASSEMBLY_FEATURE: &str = "#![feature(asm_experimental_arch)]";

#[test]
fn mir_survives_a_failed_compile() {
    let dumps = dumps_of("bad_code", &shader(ASSEMBLY_FEATURE, BAD_ASSEMBLY), "", "dump_mir,dump_module_on_panic");
    assert_mentions(&read_text(dumps.join("mir/s.mir")), &["fn main(_1: &mut [u32])"]);
    for kind in ["mir", "module_on_panic"] {
        assert_mentions(&read_text(dumps.join(kind).join("error.txt")), &["OpNoSuchThing", "bad_code/s.rs"]);
    }
}

#[test]
fn a_panic_in_the_front_end_leaves_its_module() {
    let source = shader(ASSEMBLY_FEATURE, BAD_ASSEMBLY);
    let dumps = dumps_of("panic", &source, "rustc_flags = ['-Ztreat-err-as-bug']", "dump_module_on_panic");
    assert!(read(dumps.join("module_on_panic/s.spv")).starts_with(&0x0723_0203_u32.to_le_bytes()));
    assert_mentions(&read_text(dumps.join("module_on_panic/error.txt")), &["panicked"]);
    let error = Workspace::shared().build_error(&["//panic:s"]);
    assert_mentions(&error, &["bazel build //panic:s --output_groups=dump_mir,dump_module_on_panic"]);
}
