//! Options whose effect takes SPIR-V that Rust does not give. `tests/rules/options` has the others.

use crate::support::{LIBRARY, SHADER, Scratch};

const MAIN: &str = "%main = OpFunction %void None %action\n%entry = OpLabel\n";
const END: &str = "OpReturn\nOpFunctionEnd\n";

fn links_only_with(flag: &str, text: &str, complaint: &str) {
    let scratch = Scratch::new();
    scratch.object("shader", text);
    scratch.fails("link shader.spvo -o out.spv", &[complaint]);
    scratch.succeeds(&format!("link shader.spvo -o out.spv --validated=valid {flag}"));
    scratch.fails("link shader.spvo -o out.spv --validated=valid", &[complaint]);
}

#[test]
fn a_module_is_validated_again_only_once_it_changes() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("library", LIBRARY);
    let validates = |flags: &str| {
        scratch.succeeds(&format!("link shader.spvo library.spvo -o out.spv --dump-timings=times {flags}"));
        scratch.text(&format!("times/{}", scratch.list("times")[0])).contains("spirv-val")
    };
    let remembering = "--validated=valid";
    assert!(!validates("--validated=valid --no-spirv-val"));
    assert!(validates(remembering) && !validates(remembering) && !validates(remembering));
    assert!(validates("--threads=1"));
    scratch.object("library", &LIBRARY.replace("%3_", "%2_"));
    assert!(validates(remembering) && !validates(remembering));
    scratch.write("valid", b"\xff damaged");
    assert!(validates(remembering) && !validates(remembering));
}

#[test]
fn relax_struct_store() {
    let declarations = "%Twin = OpTypeStruct %u32 %u32\nOpMemberName %Twin 0 \"first\"\n\
        OpMemberDecorate %Twin 0 Offset 0\nOpMemberDecorate %Twin 1 Offset 4\n\
        %Holder = OpTypeStruct %Pair\nOpDecorate %Holder Block\nOpMemberDecorate %Holder 0 Offset 0\n\
        %to_Holder = OpTypePointer Generic %Holder\n%c = OpVariable %to_Holder StorageBuffer\n\
        OpDecorate %c DescriptorSet 0\nOpDecorate %c Binding 2\n%twin = OpConstantComposite %Twin %1_ %2_\n";
    let text = format!("{declarations}{MAIN}%pair = OpAccessChain %to_Pair %c %0_\nOpStore %pair %twin\n{END}");
    links_only_with("--relax-struct-store", &text, "type does not match");
}

#[test]
fn relax_logical_pointer() {
    let text = format!("{MAIN}%at = OpAccessChain %to_u32 %a %0_ %0_\n%x = OpBitcast %u32 %at\nOpStore %at %x\n{END}");
    links_only_with("--relax-logical-pointer", &text, "logical pointer operand");
}

#[test]
fn every_target_gives_a_valid_module_of_its_version() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("library", LIBRARY);
    let targets = [
        "vulkan1.0 spv1.0 opengl4.0 opengl4.1 opengl4.2 opengl4.3 opengl4.5",
        "spv1.1",
        "spv1.2",
        "vulkan1.1 spv1.3 naga-wgsl",
        "vulkan1.1spv1.4 spv1.4",
        "vulkan1.2 spv1.5",
        "vulkan1.3 vulkan1.4 spv1.6",
    ];
    for (minor, targets) in (0..).zip(targets) {
        for target in targets.split(' ') {
            scratch.succeeds(&format!("object shader.raw -o shader.spvo --target-env={target}"));
            scratch.succeeds(&format!("object library.raw -o library.spvo --target-env={target}"));
            scratch.succeeds(&format!("link shader.spvo library.spvo -o out.spv --target-env={target}"));
            assert_eq!(scratch.read("out.spv")[4..8], [0, minor, 1, 0], "{target}");
        }
    }
}
