//! The words of `#[spirv(...)]`, and what each stands for in SPIR-V.

use rspirv::spirv::{BuiltIn, ExecutionMode, ExecutionModel, StorageClass};
use std::str::FromStr;

/// Each version of the macros spells the attribute in its own way, after `rust_gpu::`.
pub const SPELLINGS: [&str; 4] = ["spirv", "spirv_v0_9", "spirv_v0_10", "spirv_v0_11"];

/// Most words are SPIR-V's own names in snake case. These are the rest.
const EXCEPTIONS: [(&str, &str); 8] = [
    ("compute", "GLCompute"),
    ("threads", "LocalSize"),
    ("spacing_fraction_even", "SpacingFractionalEven"),
    ("spacing_fraction_odd", "SpacingFractionalOdd"),
    ("rounding_mode_rte", "RoundingModeRTE"),
    ("rounding_mode_rtz", "RoundingModeRTZ"),
    ("warp_id_nv", "WarpIDNV"),
    ("SMIDNV", "SMIDNV"),
];
const ACRONYMS: [&str; 5] = ["amd", "ext", "khr", "nv", "sm"];

fn look_up<T: FromStr>(word: &str) -> Option<T> {
    if let Some((_, name)) = EXCEPTIONS.iter().find(|(exception, _)| *exception == word) {
        return name.parse().ok();
    }
    let capitalized = |part: &str| {
        let (head, tail) = part.split_at_checked(if ACRONYMS.contains(&part) { part.len() } else { 1 })?;
        head.chars().all(|letter| letter.is_ascii_lowercase()).then(|| head.to_uppercase() + tail)
    };
    let name: String = word.split('_').map(capitalized).collect::<Option<_>>()?;
    name.parse().or_else(|_| (name + "KHR").parse()).ok()
}

pub fn stage(word: &str) -> Option<ExecutionModel> {
    look_up(word).filter(|&model| model != ExecutionModel::Kernel)
}

pub fn mode(word: &str) -> Option<ExecutionMode> {
    look_up(word)
}

pub fn built_in(word: &str) -> Option<BuiltIn> {
    // As an input it would be a constant, and not a variable.
    look_up(word).filter(|&built_in| built_in != BuiltIn::WorkgroupSize)
}

pub fn storage_class(word: &str) -> Option<StorageClass> {
    look_up(word)
}

#[test]
fn words_become_names_of_spirv() {
    assert_eq!(stage("ray_generation"), Some(ExecutionModel::RayGenerationKHR));
    assert_eq!(stage("compute"), Some(ExecutionModel::GLCompute));
    assert_eq!(built_in("warps_per_sm_nv"), Some(BuiltIn::WarpsPerSMNV));
    assert_eq!(built_in("bary_coord"), Some(BuiltIn::BaryCoordKHR));
    assert_eq!(mode("output_lines_nv"), Some(ExecutionMode::OutputLinesEXT));
    assert_eq!(storage_class("task_payload_workgroup_ext"), Some(StorageClass::TaskPayloadWorkgroupEXT));
    assert_eq!(built_in("Position"), None);
}
