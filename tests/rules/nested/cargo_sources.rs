//! Where a crate set's sources come from, and the forms that people save them in.

use crate::{adopt, manifest};
use support::bazel::Workspace;
use support::{assert_mentions, read, read_text, run};

#[test]
fn members_are_live_even_under_build_files() {
    let workspace = Workspace::shared();
    workspace.write("live/Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['my-member']\n");
    workspace.write("live/my-member/Cargo.toml", manifest("my-member", "0.1.0", ""));
    workspace.write("live/my-member/BUILD.bazel", "");
    workspace.write("live/my-member/src/lib.rs", "#![no_std]\npub mod deep;\n");
    workspace.write("live/my-member/src/deep/mod.rs", "pub const X: u32 = 1;\n");
    adopt(&workspace, "live");
    workspace.build(&["@live//:my_member"]);
    let generated = workspace.output_base().join("external/rules_rust_gpu++crates+live/BUILD.bazel");
    let fetched_at = || generated.metadata().unwrap().modified().unwrap();
    let first_fetch = fetched_at();

    workspace.write("live/my-member/src/deep/mod.rs", "pub mod added;\n");
    workspace.write("live/my-member/src/deep/added.rs", "pub const X: u32 = 1.0;\n");
    assert_mentions(&workspace.build_error(&["@live//:my-member"]), &[" --> live/my-member/src/deep/added.rs:1:20"]);
    assert_eq!(fetched_at(), first_fetch);

    workspace.write("live/my-member/src/deep/BUILD", "");
    workspace.replace("live/my-member/src/deep/added.rs", "1.0", "2");
    workspace.build(&["@live//:my-member"]);
    let second_fetch = fetched_at();
    workspace.replace("live/my-member/src/deep/added.rs", "= 2", "= 3");
    assert_mentions(&workspace.build(&["@live//:my-member"]).actions().join("\n"), &["ShaderCompile"]);
    assert_eq!(fetched_at(), second_fetch);
}

#[test]
fn a_git_dependency_is_built_at_its_locked_commit() {
    let workspace = Workspace::shared();
    let commit = |answer: u32| {
        workspace.write("../upstream/inner/src/lib.rs", format!("#![no_std]\npub const ANSWER: u32 = {answer};\n"));
        for arguments in ["init", "add .", "-c user.name=test -c user.email=test@invalid commit -m change"] {
            run(workspace.command("git").current_dir(workspace.directory.join("upstream")).args(arguments.split(' ')));
        }
    };
    workspace.write("../upstream/Cargo.toml", "[workspace]\nmembers = ['inner']\npackage.version = '2.0.0'\n");
    workspace.write("../upstream/inner/Cargo.toml", "[package]\nname = 'inner'\nversion.workspace = true\n");
    workspace.write("../upstream/inner/BUILD", "not Starlark");
    commit(42);

    let dependency =
        format!("[dependencies]\ninner = {{ git = 'file://{}/upstream' }}\n[workspace]", workspace.directory.display());
    workspace.write("from_git/Cargo.toml", manifest("user", "0.1.0", &dependency));
    workspace.write("from_git/src/lib.rs", "#![no_std]\nconst _: () = assert!(inner::ANSWER == 42);\n");
    adopt(&workspace, "from_git");
    commit(43);
    workspace.build(&["@from_git//:user"]);
}

#[test]
fn line_endings_byte_order_marks_and_lock_versions_change_nothing() {
    let workspace = Workspace::shared();
    let dependency = "[lib]\npath = 'my sourcés/lib.rs'\n[dependencies]\nbitflags = '=1.3.2'\n[workspace]";
    workspace.write("saved/Cargo.toml", manifest("saved", "0.1.0", dependency));
    workspace.write(
        "saved/my sourcés/lib.rs",
        "#![no_std]\nbitflags::bitflags! {\n    pub struct Flags: u32 { const A = 1; }\n}\n",
    );
    run(workspace.cargo("saved").args(["generate-lockfile", "--offline"]));
    workspace.set_package("saved", "");
    workspace.set_module(&crate::crate_set("saved", ""));
    let object = || {
        workspace.build(&["@saved//:saved"]);
        read(workspace.output("external/rules_rust_gpu++crates+saved/workspace/saved-0.1.0.spvo"))
    };
    let clean = object();

    workspace.replace("saved/Cargo.lock", "version = 4", "version = 3");
    for file in ["Cargo.toml", "Cargo.lock", "my sourcés/lib.rs"].map(|file| format!("saved/{file}")) {
        workspace.write(&file, format!("\u{feff}{}", read_text(workspace.root.join(&file)).replace('\n', "\r\n")));
    }
    assert!(object() == clean);
}
