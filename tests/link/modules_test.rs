//! What the modules of some binaries hold, in every compilation mode.

use std::path::Path;
use std::process::Command;

use rspirv::dr::Module;
use rspirv::spirv::Op;
use shader_manifest::{Manifest, read_module};
use support::spirv::without_debug_info;

const MODES: [&str; 3] = ["fastbuild", "opt", "dbg"];

fn manifest(binary: &str, mode: &str) -> Manifest {
    Manifest::read(Path::new(&format!("{binary}_{mode}/{binary}.json"))).unwrap()
}

fn modules(manifest: &Manifest) -> Vec<Module> {
    let load =
        |file| rspirv::dr::load_words(without_debug_info(&read_module(&manifest.path_of(file)).unwrap())).unwrap();
    manifest.files().into_iter().map(load).collect()
}

fn sorted(mut names: Vec<String>) -> String {
    names.sort();
    names.join(" ")
}

/// Both the manifest and the modules must have just these entry points, as `NAME=STAGE`.
fn assert_entry_points(binary: &str, expected: &str) {
    for mode in MODES {
        let manifest = manifest(binary, mode);
        let listed = manifest.entry_points.iter().map(|entry| format!("{}={}", entry.name, entry.stage));
        assert_eq!(sorted(listed.collect()), expected, "{mode}");
        let modules = modules(&manifest);
        let linked = modules.iter().flat_map(|module| &module.entry_points);
        let linked = linked.map(|entry| entry.operands[2].unwrap_literal_string().to_owned());
        assert_eq!(
            sorted(linked.collect()),
            sorted(manifest.entry_points.iter().map(|entry| entry.name.clone()).collect())
        );
    }
}

/// The capabilities of the module that holds an entry point.
fn assert_capabilities(binary: &str, entry_point: &str, expected: &str) {
    for mode in MODES {
        let manifest = manifest(binary, mode);
        let entry = manifest.entry_points.iter().find(|entry| entry.name == entry_point).unwrap();
        let module =
            rspirv::dr::load_words(without_debug_info(&read_module(&manifest.path_of(&entry.file)).unwrap())).unwrap();
        let declared = module.capabilities.iter().map(|it| format!("{:?}", it.operands[0].unwrap_capability()));
        let beyond_the_basics = declared.filter(|name| !["Shader", "VulkanMemoryModel"].contains(&name.as_str()));
        assert_eq!(sorted(beyond_the_basics.collect()), expected, "{binary}, {mode}");
    }
}

#[test]
fn the_standalone_validator_accepts_every_module() {
    for binary in std::env::var("BINARIES").unwrap().split(' ') {
        for manifest in MODES.map(|mode| manifest(binary, mode)) {
            for path in manifest.files().into_iter().map(|file| manifest.path_of(file)) {
                let mut validator = Command::new(std::env::var("SPIRV_VAL").unwrap());
                assert!(
                    validator.args(["--target-env", "vulkan1.2"]).arg(&path).status().unwrap().success(),
                    "{path:?}"
                );
            }
        }
    }
}

#[test]
fn tiny_entry_points_are_kept() {
    assert_entry_points("tiny_entry_points", "copy=fragment double=compute unit=fragment");
}

#[test]
fn hidden_entry_points_are_kept() {
    assert_entry_points("hidden_entry_points", "forced=fragment hinted=fragment private::tucked_away=fragment");
}

#[test]
fn two_stages_of_one_name_get_a_file_each() {
    assert_entry_points("same_name_two_stages", "main=fragment main=vertex");
    for mode in MODES {
        assert_eq!(manifest("same_name_two_stages", mode).files().len(), 2);
    }
}

#[test]
fn every_ray_tracing_stage_links() {
    assert_entry_points(
        "ray_tracing",
        "double=callable filter=any_hit generate=ray_generation intersect=intersection query=compute \
         shade=closest_hit sky=miss",
    );
}

#[test]
fn ordinary_rust_needs_no_capability() {
    for binary in ["choose_buffer", "small_enum_no_int8", "vector_index_by_ref", "slice_in_struct"] {
        assert_capabilities(binary, "main", "");
    }
}

#[test]
fn a_module_declares_only_the_capabilities_that_it_uses() {
    assert_capabilities("graphics", "fill", "");
    assert_capabilities("graphics", "duplicate", "Geometry");
    assert_capabilities("ray_tracing", "query", "RayQueryKHR");
    assert_capabilities("ray_tracing", "sky", "RayTracingKHR");
}

#[test]
fn a_call_tree_grows_in_proportion_to_its_depth() {
    for mode in MODES {
        let bytes = |depth| std::fs::read(format!("call_tree_{depth}_{mode}/call_tree_{depth}.spv")).unwrap().len();
        assert!(bytes(24) <= 4 * bytes(8), "{mode}: {} bytes at depth 24, {} at depth 8", bytes(24), bytes(8));
    }
}

#[test]
fn a_variant_has_only_the_entry_points_named() {
    assert_entry_points("only_blend", "blend=compute");
    assert_entry_points("precision_open", "scale=compute");
}

#[test]
fn a_fixed_spec_constant_takes_its_dead_branch_and_capability_with_it() {
    assert_capabilities("precision_open", "scale", "Int64");
    assert_capabilities("precision_wide", "scale", "Int64");
    assert_capabilities("precision_narrow", "scale", "");
    for mode in MODES {
        for (binary, count) in [("precision_open", 1), ("precision_wide", 0), ("precision_narrow", 0)] {
            let manifest = manifest(binary, mode);
            let globals = &modules(&manifest)[0].types_global_values;
            assert_eq!(globals.iter().filter(|value| value.class.opcode == Op::SpecConstant).count(), count);
            assert_eq!(manifest.entry_points[0].spec_constants.len(), count);
        }
    }
}
