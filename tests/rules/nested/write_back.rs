use crate::shader;
use support::bazel::Workspace;
use support::{assert_mentions, list, read};

/// Stands for `wgsl = True`, which would have this module compile naga.
const WITH_WGSL: &str = "
load('@rules_rust_gpu//rules:defs.bzl', 'ShaderBinaryInfo')
def _impl(ctx):
    info = ctx.attr.binary[ShaderBinaryInfo]
    return [ShaderBinaryInfo(manifest = info.manifest, module = None, modules = info.modules, wgsl = ctx.file.wgsl)]
with_wgsl = rule(_impl, attrs = {'binary': attr.label(), 'wgsl': attr.label(allow_single_file = True)})
";

#[test]
fn run_updates_the_copies_and_the_test_notices_stale_ones() {
    let workspace = Workspace::shared();
    workspace.write("copy/s.rs", shader("", "data[0] = 1;"));
    workspace.write("copy/s.wgsls/main.wgsl", "fn main() {}");
    workspace.write("copy/wgsl.bzl", WITH_WGSL);
    workspace.set_package(
        "copy",
        "load(':wgsl.bzl', 'with_wgsl')
shader_binary(name = 's', srcs = ['s.rs'], deps = STD, multimodule = True)
with_wgsl(name = 'both', binary = 's', wgsl = 's.wgsls')
shader_write_back(name = 'update', binary = 'both', directory = 'host/spirv')",
    );
    let complaint = || {
        let outcome = workspace.bazel("test", &["//copy:update_test", "--test_output=errors"]);
        assert!(!outcome.success);
        outcome.stdout + &outcome.stderr
    };
    let update = || {
        let report = workspace.succeed("run", &["//copy:update"]).stdout;
        workspace.succeed("test", &["//copy:update_test"]);
        report.replace(&format!("{}/copy/host/spirv/", workspace.root.display()), "")
    };
    assert_mentions(&complaint(), &["Run `bazel run //copy:update`", "copy/host/spirv/s.spvs/main.spv"]);
    update();
    assert_eq!(
        read(workspace.root.join("copy/host/spirv/s.spvs/main.spv")),
        read(workspace.output("copy/s.spvs/main.spv"))
    );

    workspace.replace("copy/s.rs", "fn main", "fn renamed");
    let wgsl = workspace.root.join("copy/s.wgsls");
    std::fs::rename(wgsl.join("main.wgsl"), wgsl.join("renamed.wgsl")).unwrap();
    assert_mentions(&complaint(), &["s.spvs/main.spv", "s.spvs/renamed.spv", "s.wgsls/renamed.wgsl", "s.json"]);
    let manifest = workspace.root.join("copy/host/spirv/s.json");
    let (old, mut being_read) = (read(&manifest), std::fs::File::open(&manifest).unwrap());
    assert_eq!(
        update(),
        "wrote s.spvs/renamed.spv\nwrote s.wgsls/renamed.wgsl\nwrote s.json\n\
         removed s.spvs/main.spv\nremoved s.wgsls/main.wgsl\n"
    );
    assert_eq!(std::io::read_to_string(&mut being_read).unwrap().as_bytes(), old, "it was overwritten in place");
    assert_eq!(list(workspace.root.join("copy/host/spirv/s.spvs")), ["renamed.spv"]);
    assert_eq!(list(workspace.root.join("copy/host/spirv")), ["s.json", "s.spvs", "s.wgsls"]);
}
