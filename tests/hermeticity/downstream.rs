//! `examples/consumer`, away from this repository.

use crate::checkouts::{archive_sha256, scratch, use_archive};
use crate::server;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard};
use support::bazel::{Workspace, at_exit, lock};
use support::spirv::{entry_point_names, validate};
use support::{assert_lacks, assert_mentions, path_from_env, read_text, run, serde_json};

static CONSUMER: LazyLock<Mutex<Workspace>> = LazyLock::new(|| {
    extern "C" fn stop() {
        lock(&CONSUMER).shut_down();
    }
    at_exit(stop);
    let workspace = Workspace::unpack(&scratch("downstream"), "consumer", "upstream");
    run(Command::new("cp").arg("-R").arg(workspace.rules.join("examples/consumer")).arg(&workspace.root));
    Mutex::new(workspace)
});

/// The example, with `source` in place of its `local_path_override`.
fn consumer(sha256: &str, source: impl FnOnce(&Workspace) -> String) -> MutexGuard<'static, Workspace> {
    let mut workspace = lock(&CONSUMER);
    (workspace.env, workspace.launcher) = Default::default();
    let module = read_text(workspace.rules.join("examples/consumer/MODULE.bazel"));
    let (before, rest) = module.split_once("local_path_override(").unwrap();
    let components = "components = use_extension('@rules_rust_gpu//toolchain:extensions.bzl', 'components')\n";
    let parts = [before, &source(&workspace), rest.split_once(')').unwrap().1, components, &use_archive(sha256)];
    workspace.write("MODULE.bazel", parts.concat());
    workspace.write(".bazelrc", "");
    workspace
}

fn from_source_archive(_: &Workspace) -> String {
    let archive = path_from_env("SOURCE_SNAPSHOT");
    format!("archive_override(module_name = 'rules_rust_gpu', urls = ['file://{}'])", archive.display())
}

#[track_caller]
fn assert_builds(workspace: &Workspace) {
    let actions = workspace.build(&["//shaders:all"]).actions().join("\n");
    assert_lacks(&actions, "//linker");
    workspace.build(&["//shaders/..."]);
    assert_eq!(entry_point_names(workspace.output("shaders/gradient.json")), ["gradient"]);
    validate(workspace.output("shaders/gradient.spv"), "vulkan1.2").unwrap();
}

#[test]
fn from_source_archive_and_then_with_no_network() {
    let mut workspace = consumer(&archive_sha256(), from_source_archive);
    assert_builds(&workspace);

    run(workspace.bazelw().args(["clean", "--expunge"]));
    let bwrap = server::component().join("bin/bwrap");
    workspace.launcher = vec![bwrap.into()];
    // The server has to be inside too, so it ends with the command.
    workspace
        .launcher
        .extend("--dev-bind / / --unshare-net --unshare-pid --die-with-parent --proc /proc".split(' ').map(Into::into));
    workspace.replace("shaders/palette.rs", "0.4", "0.45");
    let outcome = workspace.build(&["//shaders:all"]);
    assert_mentions(&outcome.actions().join("\n"), &["ShaderLink //shaders:gradient"]);

    // The module names no cache, so these come from the one that `bazelw` gives every module.
    let toolchain = |spawn: &&serde_json::Value| !spawn["targetLabel"].as_str().unwrap().starts_with("//");
    let runners: BTreeSet<_> = outcome.spawns.iter().filter(toolchain).map(|spawn| spawn["runner"].as_str()).collect();
    assert_eq!(runners, [Some("disk cache hit")].into());
}

#[test]
fn from_git() {
    assert_builds(&consumer(&archive_sha256(), |workspace| {
        let git =
            |arguments: &str| run(workspace.command("git").current_dir(&workspace.rules).args(arguments.split(' ')));
        for arguments in ["init", "add .", "-c user.name=test -c user.email=test@invalid commit -m release"] {
            git(arguments);
        }
        let (remote, commit) = (workspace.rules.display(), git("rev-parse HEAD"));
        format!(
            "git_override(module_name = 'rules_rust_gpu', remote = 'file://{remote}', commit = '{}')",
            commit.trim()
        )
    }));
}

#[test]
fn a_toolchain_archive_with_the_wrong_hash_is_refused() {
    let workspace = consumer(&"0".repeat(64), from_source_archive);
    assert_mentions(&workspace.build_error(&["//shaders:all"]), &[&format!("Checksum was {}", archive_sha256())]);
}

/// The registry is a local one, whose modules are the stand-ins with a mark.
#[test]
fn a_consumer_with_a_registry_gets_its_modules_from_there() {
    let workspace = consumer(&archive_sha256(), |_| String::new());
    let registry = workspace.directory.join("registry");
    run(workspace.command("cp").arg("-R").arg(workspace.component("stand-ins")).arg(&registry));
    workspace.write("../registry/rules_cc/BUILD", "filegroup(name = 'only_in_the_registry')");
    workspace.replace("MODULE.bazel", "bazel_dep(", "bazel_dep(name = 'rules_cc', version = '0.2.14')\nbazel_dep(");

    let publish = |name: &str, version: &str, source: PathBuf| {
        let directory = format!("../registry/modules/{name}/{version}");
        let module = read_text(source.join("MODULE.bazel"));
        workspace.write(
            &format!("{directory}/MODULE.bazel"),
            module.replace(
                &format!("module(name = \"{name}\")"),
                &format!("module(name = '{name}', version = '{version}')"),
            ),
        );
        workspace
            .write(&format!("{directory}/source.json"), format!(r#"{{"type": "local_path", "path": {source:?}}}"#));
    };
    publish("rules_rust_gpu", "0.1.0", workspace.rules.clone());
    let install_base = PathBuf::from(
        run(workspace
            .command("sh")
            .args(["-c", "echo \"$0\"/share/bazel/install/*/"])
            .arg(workspace.component("bazel")))
        .trim(),
    );
    for line in read_text(install_base.join("embedded_tools/MODULE.bazel"))
        .lines()
        .filter(|line| line.starts_with("bazel_dep("))
    {
        let quoted: Vec<_> = line.split('"').collect();
        if registry.join(quoted[1]).exists() {
            publish(quoted[1], quoted[3], registry.join(quoted[1]));
        }
    }

    workspace.append(".bazelrc", &format!("common --registry=file://{}\n", registry.display()));
    workspace.build(&["@rules_cc//:only_in_the_registry"]);
    assert_builds(&workspace);
}
