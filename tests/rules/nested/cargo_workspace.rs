//! Holds the resolution of `tests/cargo_workspace` to Cargo's own.

use crate::crate_set;
use std::collections::BTreeSet;
use support::bazel::Workspace;
use support::{list, run};

/// Cargo has no SPIR-V target of its own, and asks rustc only for the cfgs of this one.
const TARGET: &str = r#"{"arch": "spirv", "llvm-target": "wasm32-unknown-unknown", "target-pointer-width": 32,
    "data-layout": "e-m:e-p:32:32:32-i64:64-n8:16:32:64", "dynamic-linking": true}"#;

/// Every crate that Cargo would compile, as `NAME VERSION FEATURES`.
fn cargo_tree(workspace: &Workspace, flags: &[&str]) -> BTreeSet<String> {
    let mut cargo = workspace.cargo("adopted");
    cargo.args(["tree", "--offline", "-Zjson-target-spec", "--target=spirv.json", "--edges=no-dev", "--no-dedupe"]);
    let tree = run(cargo.args(["--prefix=none", "--format={p}|{f}"]).args(flags));
    let describe = |line: &str| {
        let (package, features) = line.rsplit_once('|')?;
        let (name, rest) = package.split_once(" v")?;
        Some(format!("{name}-{} {features}", rest.split(' ').next()?))
    };
    tree.lines().filter_map(describe).collect()
}

fn bazel_graph(workspace: &Workspace, root: &str) -> BTreeSet<String> {
    let query = format!(
        "kind('shader_library|host_library', deps(@adopted//:{root})) intersect filter('adopted', deps(@adopted//:{root}))"
    );
    let targets = workspace.succeed("cquery", &[&query, "--output=build"]).stdout;
    let describe = |target: &str| {
        let attribute = |name| target.lines().find_map(|line| line.trim().strip_prefix(name));
        let name = attribute("name = ")?.trim_matches(['"', ',']).trim_end_matches(".host");
        let features = attribute("crate_features = ").unwrap_or_default().replace(['[', ']', '"', ' '], "");
        Some(format!("{name} {}", features.trim_end_matches(',')))
    };
    targets.split("\n)").filter_map(describe).collect()
}

#[test]
fn packages_and_features_are_those_of_cargo_build() {
    let workspace = Workspace::shared();
    run(workspace.command("cp").arg("-R").arg(workspace.rules.join("tests/cargo_workspace")).arg("adopted"));
    workspace.set_package("adopted", "");
    workspace.write("adopted/spirv.json", TARGET);

    for (root, attributes, flags) in [
        ("sky-shaders", "", &[][..]),
        (
            "sky-shaders",
            "features = ['stars'], default_features = False",
            &["--features=stars", "--no-default-features"],
        ),
        ("shared-code", "default_features = False", &["--no-default-features"]),
    ] {
        workspace.set_module(&crate_set("adopted", &format!("packages = ['{root}'], {attributes}")));
        let found = bazel_graph(&workspace, root);
        assert!(found.iter().any(|package| package.starts_with("shared-code-")), "{found:?}");
        assert_eq!(found, cargo_tree(&workspace, &[&["--package", root], flags].concat()));

        // Only the host uses these.
        let fetched = list(workspace.output_base().join("external/rules_rust_gpu++crates+adopted")).join(" ");
        assert!(!fetched.contains("ryu") && !fetched.contains("itoa"), "{fetched}");
    }
}
