//! `--config=incremental`, as the manual has a module define it.

use crate::{adopt, package, shader};
use std::sync::MutexGuard;
use support::bazel::Workspace;
use support::{assert_lacks, assert_mentions, read, read_text};

/// Optimised macros would take a minute to build.
const INCREMENTAL: [&str; 2] = ["--config=incremental", "--@rules_rust_gpu//rules:optimize_macros=false"];
const EARLY_METADATA: &str = "--@rules_rust_gpu//rules:early_metadata";

fn config(text: &str) -> String {
    text.lines().filter(|line| line.starts_with("build:incremental ")).map(|line| format!("{line}\n")).collect()
}

fn workspace() -> MutexGuard<'static, Workspace> {
    let (workspace, manual) = (Workspace::shared(), config(&read_text("docs/watching.md")));
    assert_eq!(manual, config(&read_text(workspace.rules.join(".bazelrc"))));
    if config(&read_text(workspace.root.join(".bazelrc"))).is_empty() {
        workspace.append(".bazelrc", &manual);
    }
    workspace
}

const LIBRARY: &str = "#![no_std]
#[path = \"größe.rs\"] mod size;
pub use size::SIZE;
pub struct Pair { pub a: u32, pub b: u8 }
pub fn triple(x: u32) -> u32 { x * 3 }
#[inline] pub fn ends(a: &[u32]) -> u32 { let x = a[0];
 let y = a[SIZE]; x + y
}
pub fn twice<T: Copy + core::ops::Add<Output = T>>(x: T) -> T { x + x }
#[track_caller] const fn line() -> u32 { core::panic::Location::caller().line() }
pub const LINE: u32 = { let x = line();
 x };
pub fn get_line() -> u32 { LINE }
";

const BODY: &str = "let pair = lib::Pair { a: lib::triple(data[1]), b: data[2] as _ };
    data[0] = lib::ends(data) + lib::twice(pair.a) + pair.b as u32 + const { include_bytes!(\"byte\")[0] as u32 };
    data[1] = const { env!(\"LINES\").len() as u32 } + lib::get_line();";

const TARGETS: &str = r"
FLAGS = ['-Zincremental-info']
shader_library(name = 'lib', srcs = ['lib.rs', 'größe.rs'], rustc_flags = FLAGS)
shader_binary(name = 'a', srcs = ['a.rs'], deps = STD + [':lib'], rustc_flags = FLAGS, compile_data = ['byte'],
    rustc_env = {'LINES': 'one\ntwo'})";

/// A file, its old and new text, and whether the result compiles.
const EDITS: [(&str, &str, &str, bool); 10] = [
    ("a.rs", "data[1])", "data[17])", true),
    ("lib.rs", "x * 3", "x * 31", true),
    // In the next two only a line break moves, so every item keeps its place.
    ("lib.rs", "{ let x = a[0];\n let", "{\nlet x = a[0];  let", true),
    ("lib.rs", "{ let x = line();\n x", "{\nlet x = line();  x", true),
    ("größe.rs", "= 4", "= 4.0", false),
    ("größe.rs", "= 4.0", "= 5", true),
    ("lib.rs", "b: u8", "b: u16", true),
    ("lib.rs", "pub fn triple", "// A line more.\n#[inline]\npub fn triple", true),
    ("lib.rs", "x + x", "x + x + x", true),
    ("byte", "1", "2", true),
];

/// The module after each edit that compiles. With `-c dbg`, it also holds every line and column.
fn modules(workspace: &Workspace, options: &[&str], runner: &str) -> Vec<Vec<u8>> {
    workspace.write("series/lib.rs", LIBRARY);
    workspace.write("series/größe.rs", "pub const SIZE: usize = 4;\n");
    workspace.write("series/a.rs", shader("", BODY));
    workspace.write("series/byte", "1");
    workspace.set_package("series", TARGETS);
    let arguments = [options, &["--compilation_mode=dbg", "//series:a"]].concat();
    workspace.build(&arguments);
    let mut modules = vec![read(workspace.output("series/a.spv"))];
    for (file, old, new, compiles) in EDITS {
        workspace.replace(&format!("series/{file}"), old, new);
        if !compiles {
            assert_mentions(&workspace.build_error(&arguments), &["mismatched types", "series/größe.rs:1:"]);
            continue;
        }
        let outcome = workspace.build(&arguments);
        let compile = outcome.spawns.iter().find(|spawn| spawn["mnemonic"] == "ShaderCompile").unwrap();
        let is_incremental = runner == "worker";
        assert_eq!(compile["cacheable"] != true, is_incremental);
        assert!(compile["cacheHit"] == true || compile["runner"].as_str().unwrap().contains(runner), "{compile}");
        assert_eq!(outcome.stderr.contains("[incremental] session directory"), is_incremental, "{}", outcome.stderr);
        assert_lacks(&outcome.stderr, "ignoring cache");
        modules.push(read(workspace.output("series/a.spv")));
    }
    modules
}

#[test]
fn a_series_of_edits_gives_the_bytes_of_clean_builds() {
    let workspace = workspace();
    let clean = modules(&workspace, &[], "sandbox");
    assert!(clean.windows(2).all(|pair| pair[0] != pair[1]));
    let both = [&INCREMENTAL[..], &[EARLY_METADATA]].concat();
    for (options, runner) in [(&INCREMENTAL[..], "worker"), (&[EARLY_METADATA], "sandbox"), (&both, "worker")] {
        for (step, (module, clean)) in modules(&workspace, options, runner).iter().zip(&clean).enumerate() {
            assert!(module == clean, "module {step} differs with {options:?}");
        }
    }
}

#[test]
fn with_early_metadata_a_dependent_waits_for_no_code_generation() {
    let workspace = workspace();
    workspace.write("early/lib.rs", "#![no_std]\npub fn one() -> u32 { 1 }");
    workspace.write("early/top.rs", "#![no_std]\npub fn two() -> u32 { lib::one() + 1 }");
    let targets = "shader_library(name = 'lib', srcs = ['lib.rs'])
shader_library(name = 'top', srcs = ['top.rs'], deps = [':lib'])";
    workspace.set_package("early", targets);
    let mut actions = workspace.build(&[EARLY_METADATA, "--norun_validations", "//early:top"]).actions();
    actions.retain(|action| action.contains("//early"));
    assert_eq!(actions, ["ShaderCompile //early:top", "ShaderMetadata //early:lib", "ShaderObject //early:top"]);
}

const FICKLE_MACRO: &str = r#"
#[proc_macro]
pub fn now(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    format!("{}", std::time::UNIX_EPOCH.elapsed().unwrap().subsec_nanos()).parse().unwrap()
}"#;

#[test]
fn early_metadata_refuses_a_crate_that_differs_between_compiles() {
    let workspace = workspace();
    workspace.write("fickle/clock.rs", FICKLE_MACRO);
    workspace.write("fickle/lib.rs", "#![no_std]\npub const SEED: u32 = clock::now!();");
    workspace.write("fickle/a.rs", shader("", "data[0] = lib::SEED;"));
    let targets = "load('@rules_rust_gpu//rules:defs.bzl', 'shader_proc_macro')
shader_proc_macro(name = 'clock', srcs = ['clock.rs'])
shader_library(name = 'lib', srcs = ['lib.rs'], proc_macro_deps = [':clock'])
shader_binary(name = 'a', srcs = ['a.rs'], deps = STD + [':lib'])";
    workspace.set_package("fickle", targets);
    let error = workspace.build_error(&[EARLY_METADATA, "//fickle:a"]);
    assert_mentions(&error, &["two compiles of //fickle:lib gave different crates"]);
    workspace.build(&["//fickle:a"]);
}

#[test]
fn a_file_that_no_attribute_names_is_an_error() {
    let workspace = workspace();
    workspace.write("unnamed/lib.rs", "#![no_std]\npub mod extra;\npub const DATA: &[u8] = include_bytes!(\"data\");");
    workspace.write("unnamed/extra.rs", "");
    workspace.write("unnamed/data", "");
    workspace.set_package("unnamed", "shader_library(name = 'lib', srcs = ['lib.rs'])");
    let arguments = [&INCREMENTAL[..], &["//unnamed:lib"]].concat();
    assert_mentions(
        &workspace.build_error(&arguments),
        &["//unnamed:lib reads `unnamed/extra.rs`, which is not in its `srcs`", "reads `unnamed/data`"],
    );

    // Without a worker, the same command runs once.
    workspace.replace("unnamed/BUILD.bazel", "'lib.rs']", "'lib.rs', 'extra.rs'], compile_data = ['data']");
    workspace.build(&[&arguments[..], &["--strategy=ShaderCompile=sandboxed"]].concat());
}

#[test]
fn an_error_that_follows_code_generation_fails_the_build() {
    let workspace = workspace();
    workspace.write("late/lib.rs", "#![no_std]\n#![deny(unused_features)]\n#![feature(never_type)]");
    workspace.set_package("late", "shader_library(name = 'lib', srcs = ['lib.rs'])");
    let error = workspace.build_error(&[&INCREMENTAL[..], &["//late:lib"]].concat());
    assert_mentions(&error, &["feature `never_type` is declared but not used"]);
}

#[test]
fn a_link_remembers_its_valid_modules() {
    let workspace = workspace();
    workspace.set_package("valid", "shader_binary(name = 'a', srcs = ['a.rs'], deps = STD, multimodule = True)");
    let listed_after = |body: &str| {
        workspace.write("valid/a.rs", shader("", body));
        workspace.build(&[&INCREMENTAL[..], &["--modify_execution_info=ShaderLink=+no-cache", "//valid:a"]].concat());
        read_text(workspace.output("valid/a.json.validated"))
    };
    let (first, second) = (listed_after("data[0] = 1;"), listed_after("data[0] = 2;"));
    assert!(first != second && second.lines().count() == 1);
}

const SCRIPT: &str = r#"
#[path = "src/shared.rs"] mod shared;
fn main() { println!("cargo::rerun-if-changed=src/watched"); }"#;

#[test]
fn a_build_script_is_compiled_and_run_again_when_cargo_would() {
    let workspace = workspace();
    package(&workspace, "scripted", "scripted", "0.1.0", "outside = { path = '../../outside' }\n[workspace]");
    package(&workspace, "../outside", "outside", "0.1.0", "");
    workspace.write("scripted/build.rs", SCRIPT);
    workspace.write("scripted/src/shared.rs", "");
    workspace.write("scripted/src/watched/table.rs", "");
    adopt(&workspace, "scripted");
    let arguments = [&INCREMENTAL[..], &["@scripted//:scripted"]].concat();
    workspace.build(&arguments);

    // How often the script compiles, the script runs and a shader crate compiles.
    let after_editing = |file: &str| {
        workspace.append(file, "const _: u8 = 0;\n");
        let actions = workspace.build(&arguments).actions().join("\n");
        ["HostRustCompile", "RustBuildScript", "ShaderCompile"].map(|mnemonic| actions.matches(mnemonic).count())
    };
    assert_eq!(after_editing("scripted/src/lib.rs"), [0, 0, 1]);
    assert_eq!(after_editing("../outside/src/lib.rs"), [0, 0, 2]);
    assert_eq!(after_editing("scripted/src/watched/table.rs"), [0, 1, 1]);
    assert_eq!(after_editing("scripted/src/shared.rs")[0], 1);
    workspace.write("scripted/build.rs", "fn main() {}");
    workspace.build(&arguments);
    assert_eq!(after_editing("scripted/src/lib.rs"), [0, 1, 1]);
}

#[test]
fn macros_are_optimised_and_published_crates_stay_hermetic() {
    let workspace = workspace();
    let commands = |mnemonic: &str, options: &[&str]| {
        let query = format!("mnemonic({mnemonic}, deps(@rules_rust_gpu//toolchain:spirv_std))");
        workspace.succeed("aquery", &[options, &[&query, "--noinclude_artifacts"]].concat()).stdout
    };
    for (options, level) in [(&[][..], "-Copt-level=0"), (&["--config=incremental"], "-Copt-level=3")] {
        let graph = commands("HostRustCompile", options);
        for name in ["syn", "spirv_std_macros"] {
            let action = graph.split("\naction ").find(|action| action.contains(&format!("--crate-name={name}'")));
            assert_mentions(action.unwrap(), &[level]);
        }
    }
    let graph = commands("ShaderCompile", &["--config=incremental"]);
    assert_mentions(&graph, &["--crate-name=core", "--crate-name=spirv_std"]);
    assert_lacks(&graph, "supports-workers");
}
