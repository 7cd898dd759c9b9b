//! What a crate and its build script see: files, paths and Cargo's configuration.

use crate::{adopt, crate_set, package};
use support::bazel::Workspace;
use support::{assert_lacks, assert_mentions, read_text};

const CANONICAL: &str = r#"
use std::{env, fs, path::Path};
fn main() {
    let table = fs::canonicalize("table.in").unwrap();
    println!("cargo::rustc-env=TABLE={}", table.display());
    let out = Path::new(&env::var("OUT_DIR").unwrap()).canonicalize().unwrap();
    fs::write(out.join("by_path.rs"), format!("include!({table:?});")).unwrap();
    std::os::unix::fs::symlink(&table, out.join("by_link.rs")).unwrap();
    assert!(!table.with_file_name("../undeclared.txt").exists());
}"#;

const USES_THE_TABLE: &str = r#"#![no_std]
include!(env!("TABLE"));
mod by_path { include!(concat!(env!("OUT_DIR"), "/by_path.rs")); }
mod by_link { include!(concat!(env!("OUT_DIR"), "/by_link.rs")); }
const _: () = assert!(N == 1 && by_path::N == 1 && by_link::N == 1);
"#;

#[test]
fn a_canonical_path_leads_neither_to_this_checkout_nor_out_of_the_inputs() {
    let workspace = Workspace::shared();
    package(&workspace, "canonical", "canonical", "0.1.0", "[workspace]");
    workspace.write("canonical/build.rs", CANONICAL);
    workspace.write("canonical/src/lib.rs", USES_THE_TABLE);
    workspace.write("canonical/table.in", "pub const N: u32 = 1;\n");
    workspace.write("undeclared.txt", "");
    adopt(&workspace, "canonical");
    workspace.build(&["@canonical//:canonical", "--remote_download_all"]);

    let script = "external/rules_rust_gpu++crates+canonical/workspace/canonical-0.1.0.build_script";
    for output in
        [".directives", ".out/by_path.rs"].map(|suffix| read_text(workspace.output(&format!("{script}{suffix}"))))
    {
        assert_mentions(&output, &["/proc/self/cwd/external/", "/canonical/table.in"]);
        assert_lacks(&output, workspace.directory.to_str().unwrap());
    }
}

const CONFIG: &str = r#"
[unstable]
build-std = ["core"]
build-std-features = ["compiler-builtins-mem"]

[build]
target = "spirv-unknown-vulkan1.2"

[env]
TILE = "16"
TEXT = { value = "it's $(not) a # command\n", force = true }
TOP = { value = "", relative = true }
ASSETS = { value = "assets", relative = true }
"#;

const CHECKS_ITS_SURROUNDINGS: &str = r#"
use std::{env, fs};
const AT_COMPILE_TIME: &str = include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/data.txt"));
fn main() {
    assert_eq!(env::var("TILE").unwrap(), "16");
    assert_eq!(env::var("CARGO_CFG_TARGET_FEATURE").unwrap(), "Int8");
    assert_eq!(fs::read_to_string(env::var("ASSETS").unwrap() + "/size.txt").unwrap(), "4");
    env::set_current_dir("/").unwrap();
    assert_eq!(fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/data.txt")).unwrap(), AT_COMPILE_TIME);
    println!("cargo::rustc-env=DATA={}/data.txt", env!("CARGO_MANIFEST_DIR"));
}"#;

const CHECKS_ITS_INPUTS: &str = r#"#![no_std]
include!("../.generated/n.rs");
const _: () = {
    assert!(N == 1 && include!(env!("DATA")) == 2);
    assert!(include!(concat!(env!("TOP"), "member/data.txt")) == 2);
    assert!(include!(concat!(env!("ASSETS"), "/size.txt")) == 4);
    assert!(matches!(env!("TEXT").as_bytes(), b"it's $(not) a # command\n"));
    assert!(matches!(env!("TILE").as_bytes(), b"16"), "another tile");
    assert!(option_env!("THIS_MACHINE").is_none());
};
"#;

#[test]
fn the_workspaces_configuration_and_hidden_files_count() {
    let workspace = Workspace::shared();
    workspace.write("configured/Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['member']\n");
    package(&workspace, "configured/member", "member", "0.1.0", "");
    workspace.write("configured/member/build.rs", CHECKS_ITS_SURROUNDINGS);
    workspace.write("configured/member/src/lib.rs", CHECKS_ITS_INPUTS);
    workspace.write("configured/member/.generated/n.rs", "pub const N: u32 = 1;");
    workspace.write("configured/member/data.txt", "2");
    workspace.write("configured/assets/size.txt", "4");
    adopt(&workspace, "configured");
    workspace.write("configured/.cargo/config.toml", CONFIG);
    workspace.write("../.cargo/config.toml", "[env]\nTHIS_MACHINE = '1'\n");
    let annotation = "crates.annotation(crate = 'member', capabilities = ['Int8'])";
    workspace.set_module(&(crate_set("configured", "") + annotation));
    workspace.build(&["@configured//:member"]);

    workspace.replace("configured/member/build.rs", "\"16\"", "\"32\"");
    workspace.replace("configured/.cargo/config.toml", "\"16\"", "\"32\"");
    assert_mentions(&workspace.build_error(&["@configured//:member"]), &["another tile"]);
}
