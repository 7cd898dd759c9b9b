//! What has to be read off a module or an error, since running it on one device would not tell.

use std::path::{Path, PathBuf};
use std::process::Command;

use support::spirv::{disassemble, spirv_ld, validate};

const HERE: &str = "tests/execution/gpu";

fn scratch(name: &str) -> PathBuf {
    let test = std::thread::current().name().unwrap().to_owned();
    Path::new(&std::env::var("TEST_TMPDIR").unwrap()).join(format!("{test}.{name}"))
}

fn outcome(command: &mut Command) -> Result<(), String> {
    let output = command.output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

/// The text of the module for `CRATE::ENTRY`, which must be valid. `+NAME` among the flags allows a capability.
fn link(path: &str, flags: &str) -> Result<String, String> {
    let (library, entry) = path.split_once("::").unwrap();
    let mut command = spirv_ld();
    command.args(["link", &format!("@{HERE}/{library}.args"), "--verify-each", "--entry-point", entry]);
    command.args(flags.split_whitespace().map(|flag| flag.replace('+', "--capability=")));
    outcome(command.arg("--output").arg(scratch("spv")).arg("--manifest").arg(scratch("json")))?;
    validate(scratch("spv"), "vulkan1.2").unwrap();
    Ok(disassemble(scratch("spv")))
}

fn with_library(name: &str) -> Result<String, String> {
    link("caller::caller", &format!("--library={HERE}/{name}_glsl.spvo"))
}

fn has(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in\n{text}");
}

fn lines<'a>(text: &'a str, part: &'a str) -> impl Iterator<Item = Vec<&'a str>> {
    text.lines().filter(move |line| line.contains(part)).map(|line| line.split(' ').collect())
}

fn indexes_only_with_constants(text: &str, class: &str) {
    let variable = lines(text, "OpVariable").find(|words| words[4] == class).unwrap()[0];
    let chains: Vec<_> = lines(text, "AccessChain").filter(|words| words[4] == variable).collect();
    assert!(chains.len() >= 2, "{text}");
    chains.iter().flat_map(|words| &words[5..]).for_each(|index| has(text, &format!("\n{index} = OpConstant ")));
}

#[test]
fn a_chosen_image_is_sampled_before_any_branch() {
    let text = link("chosen::sample", "").unwrap();
    let straight = text.split("OpSelectionMerge").next().unwrap();
    assert_eq!([straight, &text].map(|text| lines(text, "OpImageSampleImplicitLod").count()), [2, 2], "{text}");
}

#[test]
fn constant_indices_into_descriptors_and_push_constants_stay_constant() {
    indexes_only_with_constants(&link("descriptors::uniforms", "").unwrap(), "Uniform");
    indexes_only_with_constants(&link("descriptors::pushed", "").unwrap(), "PushConstant");
    let text = link("capabilities::constant_call", "+StorageBufferArrayDynamicIndexing").unwrap();
    assert!(!text.contains("DynamicIndexing"), "{text}");
}

#[test]
fn non_uniform_is_on_the_pointer_that_is_loaded() {
    let text = link("descriptors::bindless", "+RuntimeDescriptorArray +StorageBufferArrayNonUniformIndexing").unwrap();
    has(&text, &format!("OpDecorate {} NonUniform", lines(&text, "OpLoad").last().unwrap()[4]));
    has(&text, "OpCapability StorageBufferArrayNonUniformIndexing");
    // NVIDIA's driver needs the read-only array's block type apart from the writable buffer's.
    assert_eq!(lines(&text, " Block").count(), 2, "{text}");
}

#[test]
fn capabilities_that_only_prose_asks_for_are_declared() {
    let group = "+GroupNonUniformArithmetic +GroupNonUniformBallot +GroupNonUniformClustered";
    has(&link("capabilities::clustered", group).unwrap(), "OpCapability GroupNonUniformArithmetic");
    has(&link("misc::points", "+GeometryPointSize").unwrap(), "OpCapability GeometryPointSize");
    let bytes = link("bytes::bytes", "+Int8 +StorageBuffer8BitAccess --no-spirv-val").unwrap();
    has(&bytes, "OpCapability StorageBuffer8BitAccess");
}

#[test]
fn a_hint_names_the_capability_of_the_stage() {
    for (entry, capability) in [("rays", "RayTracingKHR"), ("mesh", "MeshShadingEXT"), ("patches", "Tessellation")] {
        let error = link(&format!("stages::{entry}"), "").unwrap_err();
        let hints: Vec<_> = error.lines().filter(|line| line.contains("add `capabilities")).collect();
        assert!(!hints.is_empty() && hints.iter().all(|hint| hint.contains(capability)), "{error}");
    }
}

#[test]
fn rounding_towards_zero_is_left_to_the_device() {
    has(&link("misc::rtz", "+RoundingModeRTZ --optimize=performance").unwrap(), "OpFAdd");
}

#[test]
fn a_specialisation_constant_is_not_truncated() {
    has(&link("misc::spec", "--spec-constant=1=4294967297").unwrap_err(), "has 32 bits, and its value needs more");
    has(&link("misc::spec", "--spec-constant=1=4294967295").unwrap(), " 4294967295");
}

#[test]
fn glsl_memory_is_upgraded() {
    has(&with_library("coherent").unwrap(), "MakePointerVisible|NonPrivatePointer");
    has(&with_library("shared").unwrap(), "MakePointerAvailable|NonPrivatePointer");
    assert_eq!(lines(&with_library("volatile").unwrap(), "Volatile").count(), 2);
}

#[test]
fn a_lost_initialiser_is_refused() {
    has(&with_library("global").unwrap_err(), "reads its global `seed`, which nothing has initialised");
}

#[test]
fn what_a_browser_would_refuse_or_misread_is_an_error_at_the_rust_line() {
    let source = std::fs::read_to_string(format!("{HERE}/refused.rs")).unwrap();
    for (entry, cause) in [
        ("parted", "reaches this barrier"),
        ("double", "only wgpu's extensions"),
        ("spaced", "8 bytes apart, and in WGSL they would be 16"),
    ] {
        link(&format!("refused::{entry}"), "--spirv-metadata=full --for-wgsl +Float64").unwrap();
        let mut command = Command::new(std::env::var("SHADER_WGSL").unwrap());
        let error =
            outcome(command.arg("for-browsers").args(["json", "json", "out.json", "wgsl"].map(scratch))).unwrap_err();
        has(&error, cause);
        has(&error, source.lines().find(|line| line.ends_with(&format!("// {entry}"))).unwrap());
    }
}
