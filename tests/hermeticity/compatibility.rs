//! Toolchains from before our own front end. Their files have the paths of today's, so these tests share one `core`.

use crate::checkouts::{UNPACKED_ARCHIVE, scratch};
use std::process::Command;
use support::bazel::Workspace;
use support::spirv::disassemble;
use support::{assert_lacks, assert_mentions, run};

const COMPONENTS: &str = "components = use_extension('@rules_rust_gpu//toolchain:extensions.bzl', 'components')
use_repo(components, 'rust_gpu_front_end')\n";

const FRONT_END: &str = "load('@rules_rust_gpu//toolchain:defs.bzl', 'front_end_toolchain')
front_end_toolchain(
    name = 'front_end',
    backend = '@rust_gpu_front_end//:lib/librustc_codegen_spirv.so',
    libraries = ['@rust_gpu_front_end//:libraries'],
    rustc = '@rust_gpu_front_end//:bin/rustc-main',
)
toolchain(name = 'toolchain', toolchain = 'front_end', toolchain_type = '@rules_rust_gpu//toolchain:front_end_type')";

const SHADER: &str = "#![no_std]
#[spirv_std::spirv(compute(threads(1)))]
pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) { data[0] += 1234; }";

/// Today's linker, refusing what the released one does. `spirv-ld.libs` is all that travels with a linker.
const OLD_LINKER: &str = r#"case "$*" in *--for-wgsl*) echo "error: unexpected argument '--for-wgsl' found" >&2; exit 1 ;; esac
LD_LIBRARY_PATH=$0.libs exec "$0.libs/today" "$@""#;

fn workspace(name: &str) -> Workspace {
    let workspace = Workspace::create(&scratch(name), "module");
    workspace.set_module(COMPONENTS);
    workspace.write("s/s.rs", SHADER);
    workspace.set_package("s", "shader_binary(name = 's', srcs = ['s.rs'], deps = STD, wgsl = True)");
    let [linker, libraries] = ["spirv-ld", "spirv-ld.libs"].map(|name| workspace.root.join("prebuilt").join(name));
    std::fs::rename(linker, libraries.join("today")).unwrap();
    workspace.write_script("prebuilt/spirv-ld", OLD_LINKER);
    workspace
}

#[track_caller]
fn assert_uses_rust_gpu(workspace: &Workspace, flags: &[&str]) {
    let query = "mnemonic('ShaderCompile|ShaderLink', deps(//s))";
    let actions = workspace.succeed("aquery", &[&[query, "--noinclude_artifacts"], flags].concat()).stdout;
    assert_mentions(&actions, &["librustc_codegen_spirv.so", "s.annotated"]);
    assert_lacks(&actions, "libfront_end.so");
    assert_lacks(&actions, "--for-wgsl");
}

#[track_caller]
fn assert_builds_with_rust_gpu(workspace: &Workspace, flags: &[&str]) {
    assert_uses_rust_gpu(workspace, flags);
    workspace.build(&[&["//s:s.spv"], flags].concat());
    assert_mentions(&disassemble(workspace.output("s/s.spv")), &["OpEntryPoint GLCompute", " 1234"]);
}

#[test]
fn a_released_linker_works_with_a_front_end_toolchain_or_as_its_error_advises() {
    let workspace = workspace("released_linker");
    let error = workspace.build_error(&["//s:s.spv"]);
    assert_mentions(&error, &["the linker //prebuilt:linker is older than these rules"]);
    let advice = error.split('`').find(|part| part.starts_with("--@")).unwrap();
    assert_builds_with_rust_gpu(&workspace, &[advice]);

    workspace.write("front_end/BUILD.bazel", FRONT_END);
    assert_builds_with_rust_gpu(&workspace, &["--extra_toolchains=//front_end:toolchain"]);
}

#[test]
fn an_archive_of_format_1_works() {
    let workspace = workspace("format_1");
    let archive = workspace.directory.join("old.tar.gz");
    let mut tar = Command::new("tar");
    tar.args(["--create", "--use-compress-program=gzip -1", "--transform=s|^spirv-ld|linker/&|", "--file"])
        .arg(&archive);
    tar.args(["--exclude=host/licenses", "-C"]).arg(&*UNPACKED_ARCHIVE).args(["VERSIONS", "bin", "host", "lib"]);
    run(tar.arg("-C").arg(workspace.root.join("prebuilt")).args(["spirv-ld", "spirv-ld.libs"]));
    let sha256 = &run(Command::new("sha256sum").arg(&archive))[..64];
    let tag = format!("components.archive(urls = ['file://{}'], sha256 = '{sha256}')", archive.display());
    workspace.set_module(&format!("{COMPONENTS}{tag}"));

    assert_uses_rust_gpu(&workspace, &["--extra_toolchains=@rules_rust_gpu//toolchain:shader_linux_x86_64"]);
    workspace.replace("prebuilt/BUILD.bazel", "linker = \"linker\"", "linker = '@rust_gpu_front_end//linker'");
    assert_builds_with_rust_gpu(&workspace, &[]);
}
