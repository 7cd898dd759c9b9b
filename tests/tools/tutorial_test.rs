//! Follows `docs/tutorial.md`, then tries the editor and the lints on the module that it leaves.

use std::collections::BTreeSet;
use std::fs;
use support::bazel::Workspace;
use support::serde_json::{Deserializer, Value};
use support::{assert_lacks, assert_mentions, path_from_env, read_text, run};

const LOG: &str = "execution.json";
const ASPECTS: &str = "--aspects=@rules_rust_gpu//rules:defs.bzl%";

struct Session(Workspace);

impl Drop for Session {
    fn drop(&mut self) {
        self.0.shut_down();
    }
}

#[test]
fn the_tutorial_leads_to_a_tested_module() {
    let Session(workspace) = &Session(Workspace::create(&path_from_env("TEST_TMPDIR"), "tutorial"));
    // The only departures from the page: this test's own server and log. The checkout has built the examples.
    let startup = format!("startup --max_idle_secs=120 --output_base={}\n", workspace.output_base().display());
    workspace.append(".bazelrc", &format!("{startup}build --execution_log_json_file={LOG}\n"));
    let packed = workspace.rules.join("bazel-out/k8-fastbuild/bin/toolchain/handover/packed");
    fs::create_dir_all(packed.parent().unwrap()).unwrap();
    std::os::unix::fs::symlink(path_from_env("HANDOVER"), packed).unwrap();

    let compiled = follow(workspace, &read_text("docs/tutorial.md"));
    assert_eq!(compiled.len(), 9);
    check_little_is_compiled(&compiled[..8]);
    check_editor(workspace);
    check_lints(workspace);
    check_nothing_stale_is_taken(workspace);
}

/// Writes each block that follows "`FILE`:", and runs each line of the `sh` blocks. Returns, for each of those lines,
/// the targets that it compiled or took from the disk cache.
fn follow(workspace: &Workspace, page: &str) -> Vec<Vec<String>> {
    let parts: Vec<_> = page.split("```").collect();
    let mut compiled = Vec::new();
    for [prose, block] in parts.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "sh" {
            workspace.write(prose.trim_end().lines().last().unwrap().trim_matches(['`', ':']), text);
            continue;
        }
        for line in text.lines() {
            workspace.write(LOG, "");
            run(workspace.command("bash").args(["-c", line]));
            let log = read_text(workspace.root.join(LOG));
            let spawns = Deserializer::from_str(&log).into_iter::<Value>().map(Result::unwrap);
            let compiles = spawns.filter(|spawn| spawn["mnemonic"].as_str().unwrap().ends_with("Compile"));
            compiled.push(compiles.map(|spawn| spawn["targetLabel"].as_str().unwrap().to_owned()).collect());
        }
    }
    compiled
}

fn check_little_is_compiled(compiled: &[Vec<String>]) {
    let is_for_build_script = |label: &&String| label.contains(".script-") || label.contains("autocfg");
    let labels = compiled.iter().flatten().filter(|label| !is_for_build_script(label));
    let mut names: Vec<_> = labels.map(|label| label.rsplit_once(':').unwrap().1).collect();
    names.sort();
    // The toolchain's one compile is of the front end's small runtime.
    assert_eq!(names, ["collatz", "collatz_test", "count.crate", "pinned_shader"]);
}

fn check_nothing_stale_is_taken(workspace: &Workspace) {
    let to_compile = |flags: &[&str]| {
        let query = "mnemonic('.*Compile', deps(//tests:count_test))";
        let actions = workspace.succeed("aquery", &[&[query, "--noinclude_commandline"], flags].concat()).stdout;
        let outputs: String = actions.lines().filter(|line| line.starts_with("  Outputs:")).collect();
        let parts = ["/libcore-", "/libglam-", "/libfront_end.so", "/linker/spirv-ld]", "/tools/shader-run]"];
        parts.into_iter().filter(|part| outputs.contains(part)).collect::<BTreeSet<_>>()
    };
    assert_eq!(to_compile(&[]), [].into());
    for flag in ["rustc_flags=-Coverflow-checks=on", "front_end=rust-gpu"] {
        assert_eq!(to_compile(&[&format!("--@rules_rust_gpu//rules:{flag}")]), ["/libcore-", "/libglam-"].into());
    }
    assert_eq!(to_compile(&["--extra_toolchains=//prebuilt:toolchain"]), ["/libcore-", "/libglam-"].into());

    workspace.append("../rules_rust_gpu/linker/src/lib.rs", "// An edit.\n");
    assert_eq!(to_compile(&[]).len(), 5);
}

fn check_editor(workspace: &Workspace) {
    let installed = workspace.component("rust-analyzer");
    let diagnose = || {
        let mut analyzer = workspace.command(installed.join("bin/rust-analyzer"));
        let output = analyzer.args(["diagnostics", "."]).output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned())
    };
    let (is_clean, report) = diagnose();
    assert!(is_clean, "{report}");
    assert_lacks(&report, "proc-macro");

    // To see these, it must have the SPIR-V cfg, the other crate, `core`, and glam by way of spirv-std.
    let source = read_text(workspace.root.join("shaders/count.rs"));
    let mistakes = "
        #[cfg(target_arch = \"spirv\")]
        pub fn wrong(id: UVec3) {
            let _: bool = collatz::steps(1);
            let _: char = id.x.count_ones();
        }";
    workspace.write("shaders/count.rs", source.clone() + mistakes);
    assert_mentions(&diagnose().1, &["expected bool, found u32", "expected char, found u32"]);
    workspace.write("shaders/count.rs", source);
}

fn check_lints(workspace: &Workspace) {
    let clippy = ["//shaders:all", &format!("{ASPECTS}shader_clippy_aspect"), "--output_groups=clippy_checks"];
    let rustfmt = ["//shaders:all", &format!("{ASPECTS}shader_rustfmt_aspect"), "--output_groups=rustfmt_checks"];
    let configured = [&rustfmt[..], &["--@rules_rust_gpu//rules:rustfmt_toml=//style:rustfmt.toml"]].concat();
    workspace.write("style/BUILD.bazel", "exports_files([\"rustfmt.toml\"])");
    workspace.write("style/rustfmt.toml", "use_small_heuristics = \"Max\"");
    workspace.build(&clippy);
    workspace.build(&configured);
    assert_mentions(&workspace.build_error(&rustfmt), &["shaders/collatz.rs:3"]);

    let mistake = "}\n#[cfg(target_arch = \"spirv\")]\npub fn  same(a: u32) -> u32 { return a; }\n";
    workspace.replace("shaders/count.rs", "]);\n}\n", &format!("]);\n{mistake}"));
    assert_mentions(&workspace.build_error(&clippy), &["needless_return", "shaders/count.rs:15"]);
    assert_mentions(&workspace.build_error(&configured), &["shaders/count.rs:"]);

    workspace.replace("shaders/BUILD.bazel", "name = \"count\",", "name = \"count\", tags = [\"no-clippy\"],");
    workspace.build(&clippy);
}
