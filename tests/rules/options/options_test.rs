//! Each link attribute's effect on the output.

use support::spirv::{disassemble, entry_point_names, validate};
use support::{assert_lacks, assert_mentions, list, read, read_text};

fn path(name: &str) -> String {
    format!("tests/rules/options/{name}")
}

fn text(variant: &str) -> String {
    disassemble(path(&format!("{variant}.spv")))
}

fn bytes(variant: &str) -> Vec<u8> {
    read(path(&format!("{variant}.spv")))
}

fn check(variant: &str) -> Result<(), String> {
    validate(path(&format!("{variant}.spv")), "vulkan1.2")
}

fn error(variant: &str, dump: &str) -> String {
    read_text(path(&format!("{variant}.dumps/{dump}/error.txt")))
}

/// Everything in a dump's `.spirt` files.
fn spirt(variant: &str) -> String {
    let directory = path(&format!("{variant}.dumps/spirt_passes"));
    let files = list(&directory).into_iter().filter(|file| file.ends_with(".spirt"));
    files.map(|file| read_text(format!("{directory}/{file}"))).collect()
}

#[test]
fn target_env() {
    assert_mentions(&text("plain"), &["; Version: 1.5"]);
    assert_mentions(&text("vulkan1_0"), &["; Version: 1.0"]);
    assert_mentions(&read_text(path("vulkan1_0.json")), &["\"vulkan1.0\""]);
}

#[test]
fn a_module_declares_only_the_capabilities_and_extensions_that_it_uses() {
    let (wide, clock) = (text("allowed.spvs/wide"), text("allowed.spvs/clock"));
    assert_mentions(&wide, &["OpCapability Float64"]);
    assert_mentions(&clock, &["OpCapability ShaderClockKHR", "OpExtension \"SPV_KHR_shader_clock\""]);
    for unused in ["Int64", "ray_query", "Clock", "clock"] {
        assert_lacks(&wide, unused);
    }
    assert_lacks(&clock, "Float64");
}

#[test]
fn using_what_is_not_allowed_names_the_attribute() {
    assert_mentions(&error("no_capability", "post_link"), &["capabilities", "Float64", "features.rs:"]);
    assert_mentions(&error("no_extension", "post_link"), &["extensions", "SPV_KHR_shader_clock"]);
}

#[test]
fn multimodule() {
    assert_eq!(list(path("allowed.spvs")), ["clock.spv", "wide.spv"]);
    assert_eq!(text("allowed.spvs/wide").matches("OpEntryPoint").count(), 1);
    assert_eq!(text("plain").matches("OpEntryPoint").count(), 3);
}

#[test]
fn entry_points() {
    assert_eq!(entry_point_names(path("one_entry.json")), ["choose"]);
    assert_lacks(&text("one_entry"), "\"steps\"");
}

#[test]
fn spec_constants() {
    assert_mentions(&text("one_entry"), &["SpecId 3", " 111\n", " 222\n"]);
    assert_mentions(&text("fixed"), &[" 222\n"]);
    assert_lacks(&text("fixed"), "SpecId");
    assert_lacks(&text("fixed"), " 111\n");
}

#[test]
fn spirv_metadata() {
    assert_lacks(&text("plain"), "OpName");
    assert_mentions(&text("names"), &["OpName", "\"data\""]);
    assert_lacks(&text("names"), "OpLine");
    assert_mentions(&text("full"), &["OpLine", "\"tests/rules/options/basic.rs\"", "fn collatz_steps"]);
}

#[test]
fn optimize() {
    for recipe in ["performance", "size", "stock"] {
        check(recipe).unwrap();
    }
    let count = |recipe, op| text(recipe).matches(op).count();
    assert!(
        count("performance", "OpFunctionParameter") < count("plain", "OpFunctionParameter"),
        "`factor` is constant"
    );
    assert_eq!(count("performance", "OpIEqual"), count("plain", "OpIEqual") + 1, "`n != 1` is copied");
    assert!(bytes("size").len() < bytes("plain").len().min(bytes("performance").len()));
    assert!(bytes("stock") != bytes("performance") && bytes("stock") != bytes("size"));
}

#[test]
fn defaults_follow_the_mode_and_attributes_override_it() {
    assert!(bytes("modes/fastbuild/plain") == bytes("explicit"));
    assert!(bytes("modes/opt/plain") == bytes("performance"));
    assert!(bytes("modes/dbg/plain") == bytes("debug_info"));
    assert!(bytes("modes/opt/explicit") == bytes("explicit") && bytes("modes/dbg/explicit") == bytes("explicit"));
}

#[test]
fn spirv_val_and_its_layout_options() {
    for (refused, accepted) in [
        ("unaligned", "vulkan1_0"),
        ("straddling", "straddling_scalar"),
        ("straddling", "straddling_skipped"),
        ("straddling", "straddling_unchecked"),
        ("tight", "tight_standard"),
    ] {
        assert_mentions(&error(refused, "post_link"), &["layout"]);
        let target_env = if accepted == "vulkan1_0" { "vulkan1.0" } else { "vulkan1.2" };
        assert_mentions(&validate(path(&format!("{accepted}.spv")), target_env).unwrap_err(), &["layout"]);
    }
}

#[test]
fn preserve_bindings() {
    assert_lacks(&text("performance"), "Binding 7");
    assert_mentions(&text("preserved"), &["Binding 7"]);
}

#[test]
fn abort_strategy() {
    assert_lacks(&text("plain"), "DebugPrintf");
    assert_mentions(&text("printf"), &["NonSemantic.DebugPrintf", "index out of bounds"]);
    assert_lacks(&text("printf"), "id: ");
    assert_mentions(&text("printf_inputs"), &["id: %v3u"]);
    assert_lacks(&text("printf"), "called by");
    assert_mentions(&text("printf_backtrace"), &["called by basic::steps at tests/rules/options/basic.rs:27"]);
    assert!(
        text("unreachable").matches("OpBranchConditional").count()
            < text("plain").matches("OpBranchConditional").count()
    );
}

#[test]
fn compact_ids() {
    let unused_ids = |variant| {
        let bound = u32::from_le_bytes(bytes(variant).as_chunks().0[3]) as usize;
        bound - 1 - text(variant).lines().filter(|line| line.starts_with('%')).count()
    };
    assert_eq!(unused_ids("performance"), 0);
    assert!(unused_ids("sparse_ids") > 0);
}

#[test]
fn early_report_zombies() {
    for variant in ["early_zombie", "late_zombie"] {
        assert_mentions(&error(variant, "post_inline"), &["is mutable", "zombie.rs:8"]);
    }
    assert_eq!(list(path("early_zombie.dumps/post_inline")), ["error.txt"]);
    assert!(list(path("late_zombie.dumps/post_inline")).iter().any(|file| file.ends_with(".spv")));
}

#[test]
fn infer_storage_classes() {
    assert_lacks(&text("plain"), "Generic");
    assert_mentions(&text("no_inference"), &["Generic"]);
    assert_lacks(&text("qptr"), "Generic");
    check("qptr").unwrap();
}

#[test]
fn structurize() {
    assert_mentions(&text("plain"), &["OpLoopMerge"]);
    assert_mentions(&text("unstructured"), &["OpBranchConditional"]);
    assert_lacks(&text("unstructured"), "OpLoopMerge");
}

#[test]
fn spirt_passes() {
    check("reduce").unwrap();
    check("fuse").unwrap();
    assert!(bytes("reduce") != bytes("plain"));
    let selections = |variant| text(variant).matches("OpSelectionMerge").count();
    assert!(selections("fuse") < selections("reduce"));
    let report = spirt("fuse");
    assert!(report.find("reduce").unwrap() < report.find("fuse_selects").unwrap());
}

#[test]
fn what_spirt_dumps_show() {
    assert!(spirt("spirt_stripped") != spirt("spirt"));
    assert_lacks(&spirt("spirt"), "fn collatz_steps");
    assert_mentions(&spirt("spirt_sources"), &["fn collatz_steps"]);
    assert_lacks(&spirt("spirt"), "branch L");
    assert_mentions(&spirt("spirt_unstructured"), &["branch L"]);
}
