//! The cargo host of `docs/watching.md`, whose shader uses a Cargo path package.

use crate::page::blocks;
use support::bazel::Workspace;
use support::{assert_lacks, assert_mentions, read, read_text, run};

/// With the attribute that `spirv-std` would write, which spares compiling that crate for a second set.
const SKY: &str = "#![no_std]
#[rust_gpu::spirv_v0_10(fragment)]
pub fn main(shade: &mut f32) {
    *shade = palette::BLUE;
}
";

const PALETTE: &str = "palette/src/lib.rs";

const CRATES: &str = "
crates.from_cargo(name = 'colours', manifest = '//palette:Cargo.toml', lockfile = '//palette:Cargo.lock')
use_repo(crates, 'colours')";

fn create(workspace: &Workspace) {
    for block in blocks(&read_text("docs/watching.md")) {
        if let Some(file) = block.file {
            workspace.write(file, block.text);
        }
    }
    workspace.write("palette/Cargo.toml", "[package]\nname = 'palette'\nedition = '2024'\n");
    workspace.write(PALETTE, "#![no_std]\npub const BLUE: f32 = 0.25;\n");
    workspace.set_package("palette", "");
    run(workspace.cargo("palette").arg("generate-lockfile"));
    workspace.set_module(CRATES);
    workspace.write("shaders/sky.rs", SKY);
    workspace.set_package("shaders", "shader_binary(name = 'sky', srcs = ['sky.rs'], deps = ['@colours//:palette'])");
}

#[test]
fn cargo_never_runs_a_stale_shader() {
    let workspace = crate::workspace();
    create(&workspace);
    let linker = workspace.component("host").join("bin/x86_64-conda-linux-gnu-gcc");
    let cargo_run = || {
        let mut cargo = workspace.cargo("host");
        cargo.env("CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER", &linker).env_remove("RUSTC_BOOTSTRAP");
        let output = cargo.args(["run", "--offline"]).output().unwrap();
        (output.status.success(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    };
    // Returns cargo's messages, having checked that the module which the host was given holds `blue`.
    let run_with = |blue: f32| {
        let (succeeded, printed, messages) = cargo_run();
        assert!(succeeded, "{messages}");
        let (size, manifest) = printed.trim_end().split_once(" bytes, described by ").unwrap();
        let module = read(std::path::Path::new(manifest).with_extension("spv"));
        assert_eq!(size, module.len().to_string());
        assert!(module.as_chunks().0.contains(&blue.to_le_bytes()), "the module lacks {blue}");
        messages
    };

    assert_lacks(&run_with(0.25), "warning");
    assert_lacks(&run_with(0.25), "Compiling");

    workspace.replace(PALETTE, "0.25", "\"deep\"");
    let (succeeded, _, messages) = cargo_run();
    assert!(!succeeded, "{messages}");
    assert_mentions(&messages, &["error: host@0.0.0: error[E0308]: mismatched types", "palette/src/lib.rs:2"]);

    workspace.replace(PALETTE, "\"deep\";", "0.75;\nfn idle() {}");
    assert_mentions(&run_with(0.75), &["warning: host@0.0.0: warning: function `idle` is never used"]);

    let build_directory = workspace.root.join("host/target/debug/build");
    let outputs = support::list(&build_directory).into_iter().map(|name| build_directory.join(name).join("output"));
    let directives: String = outputs.filter(|output| output.exists()).map(read_text).collect();
    for file in [
        ".bazelrc",
        "MODULE.bazel",
        "palette/Cargo.lock",
        "palette/Cargo.toml",
        "shaders/BUILD.bazel",
        "shaders/sky.rs",
    ] {
        let path = workspace.root.join(file).canonicalize().unwrap();
        assert_mentions(&directives, &[&format!("cargo::rerun-if-changed={}\n", path.display())]);
    }
    assert_lacks(&directives, "output_base");
}
