//! Follows `docs/tutorial.md`, then tries the editor and the lints on the module that it leaves.

use support::bazel::Workspace;
use support::{assert_lacks, assert_mentions, path_from_env, read_text, run};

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
    // The only departures from the page: this test's own server, and the linker that is built already.
    let startup = format!("startup --max_idle_secs=120 --output_base={}", workspace.output_base().display());
    let options = read_text(workspace.root.join(".bazelrc")) + "common --extra_toolchains=//prebuilt:toolchain\n";
    workspace.write(".bazelrc", options + &startup);

    assert_eq!(follow(workspace, &read_text("docs/tutorial.md")), 9);
    check_editor(workspace);
    check_lints(workspace);
}

/// Writes each block that follows "`FILE`:", and runs each line of the `sh` blocks. Returns the number of those lines.
fn follow(workspace: &Workspace, page: &str) -> usize {
    let parts: Vec<_> = page.split("```").collect();
    let mut commands = 0;
    for [prose, block] in parts.as_chunks().0 {
        let (language, text) = block.split_once('\n').unwrap();
        if language != "sh" {
            workspace.write(prose.trim_end().lines().last().unwrap().trim_matches(['`', ':']), text);
            continue;
        }
        for line in text.lines() {
            run(workspace.command("bash").args(["-c", line]));
            commands += 1;
        }
    }
    commands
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
