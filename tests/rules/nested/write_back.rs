use crate::shader;
use support::bazel::Workspace;
use support::{assert_mentions, list, read};

#[test]
fn run_updates_the_copies_and_the_test_notices_stale_ones() {
    let workspace = Workspace::shared();
    workspace.write("copy/s.rs", shader("", "data[0] = 1;"));
    workspace.set_package(
        "copy",
        "shader_binary(name = 's', srcs = ['s.rs'], deps = STD, multimodule = True)
shader_write_back(name = 'update', binary = 's', directory = 'host/spirv')",
    );
    let complaint = || {
        let outcome = workspace.bazel("test", &["//copy:update_test", "--test_output=errors"]);
        assert!(!outcome.success);
        outcome.stdout + &outcome.stderr
    };
    let update = || {
        workspace.succeed("run", &["//copy:update"]);
        workspace.succeed("test", &["//copy:update_test"]);
    };
    assert_mentions(&complaint(), &["Run `bazel run //copy:update`", "copy/host/spirv/s.spvs/main.spv"]);
    update();
    assert_eq!(
        read(workspace.root.join("copy/host/spirv/s.spvs/main.spv")),
        read(workspace.output("copy/s.spvs/main.spv"))
    );

    workspace.replace("copy/s.rs", "fn main", "fn renamed");
    assert_mentions(&complaint(), &["s.spvs/main.spv", "s.spvs/renamed.spv", "s.json"]);
    update();
    assert_eq!(list(workspace.root.join("copy/host/spirv/s.spvs")), ["renamed.spv"]);
}
