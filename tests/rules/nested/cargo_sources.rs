//! Where a crate set's sources come from, and the forms that people save them in.

use crate::{adopt, crate_set, manifest, package};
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

/// Commits a directory beside the workspace, and returns its URL.
fn commit(workspace: &Workspace, repository: &str) -> String {
    let directory = workspace.directory.join(repository);
    for arguments in ["init -b a/b", "add .", "-c user.name=test -c user.email=test@invalid commit -m change"] {
        run(workspace.command("git").current_dir(&directory).args(arguments.split(' ')));
    }
    format!("file://{}", directory.display())
}

#[test]
fn a_git_dependency_is_built_at_its_locked_commit_whatever_its_workspace_lacks() {
    let workspace = Workspace::shared();
    let set_answer = |answer: u32| {
        workspace.write("../upstream/inner/src/lib.rs", format!("#![no_std]\npub const ANSWER: u32 = {answer};\n"));
        commit(&workspace, "upstream")
    };
    let members = "[workspace]\nmembers = [\n  'inner',\n  'absent',\n]\npackage.version = '2.0.0'\n";
    workspace.write("../upstream/Cargo.toml", members);
    workspace.write(
        "../upstream/inner/Cargo.toml",
        "[package]\nname = 'inner'\nversion.workspace = true\n[dev-dependencies]\nabsent.path = '../absent'\n",
    );
    workspace.write("../upstream/inner/BUILD", "not Starlark");
    let url = set_answer(42);

    package(&workspace, "from_git", "user", "0.1.0", &format!("inner.git = '{url}'\n[workspace]"));
    workspace.write("from_git/src/lib.rs", "#![no_std]\nconst _: () = assert!(inner::ANSWER == 42);\n");
    adopt(&workspace, "from_git");
    set_answer(43);
    workspace.build(&["@from_git//:user"]);
}

#[test]
fn a_git_repository_that_only_the_host_uses_may_be_out_of_reach() {
    let workspace = Workspace::shared();
    package(&workspace, "../window", "window", "0.1.0", "[features]\nx11 = []\nwayland = []");
    let window = format!("git = '{}', branch = 'a/b'", commit(&workspace, "window"));
    let on_the_host = "[target.'cfg(unix)'.dependencies]";
    package(
        &workspace,
        "../math",
        "math",
        "0.1.0",
        &format!("{on_the_host}\nwindow = {{ {window}, features = ['x11'] }}"),
    );
    let math = commit(&workspace, "math");
    package(&workspace, "far/host", "host", "0.1.0", &format!("window = {{ {window}, features = ['wayland'] }}"));
    package(&workspace, "far", "user", "0.1.0", &format!("math.git = '{math}'\n[workspace]\nmembers = ['host']"));
    run(workspace.cargo("far").arg("generate-lockfile").env("CARGO_HOME", workspace.directory.join("other_home")));
    std::fs::remove_dir_all(workspace.directory.join("window")).unwrap();
    workspace.set_package("far", "");
    workspace.set_module(&crate_set("far", ""));
    let lock = read(workspace.root.join("far/Cargo.lock"));
    assert_mentions(&workspace.build(&["@far//:user"]).actions().join("\n"), &["math-0.1.0"]);
    assert!(read(workspace.root.join("far/Cargo.lock")) == lock);

    workspace.replace("far/host/Cargo.toml", "0.1.0", "0.2.0");
    assert_mentions(&workspace.build_error(&["@far//:user"]), &["Cargo.lock is stale"]);
}

#[test]
fn vendored_crates_and_a_local_registry() {
    let workspace = Workspace::shared();
    for (directory, source) in [("vendored", "directory"), ("local", "local-registry")] {
        package(&workspace, directory, "user", "0.1.0", "bitflags = '=1.3.2'\n[workspace]");
        workspace.write(&format!("{directory}/src/lib.rs"), "#![no_std]\npub use bitflags::bitflags;\n");
        run(workspace.cargo(directory).args(["vendor", "--offline", "--versioned-dirs", "crates"]));
        let config = format!("source.crates-io.replace-with = 'ours'\nsource.ours.{source} = 'crates'\n");
        workspace.write(&format!("{directory}/.cargo/config.toml"), config);
        workspace.set_package(directory, "");
    }
    let pack = "tar czf bitflags-1.3.2.crate --exclude=.cargo-checksum.json bitflags-1.3.2 && rm -r bitflags-1.3.2 \
        && sha256sum bitflags-1.3.2.crate";
    let sha256 = run(workspace.command("sh").current_dir(workspace.root.join("local/crates")).args(["-c", pack]));
    let entry = r#""name": "bitflags", "vers": "1.3.2", "deps": [], "features": {}"#;
    workspace.write("local/crates/index/bi/tf/bitflags", format!(r#"{{{entry}, "cksum": "{}"}}"#, &sha256[..64]));
    std::fs::remove_file(workspace.root.join("local/Cargo.lock")).unwrap();
    run(workspace.cargo("local").arg("generate-lockfile"));

    workspace.set_module(&(crate_set("vendored", "") + &crate_set("local", "")));
    workspace.build(&["@vendored//:user", "@local//:user"]);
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
    workspace.set_module(&crate_set("saved", ""));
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
