use support::spirv::disassemble;
use support::{assert_mentions, read};

const HERE: &str = "tests/rules/crate_attributes";

#[test]
fn written_and_generated_sources_macros_and_build_scripts_all_reach_the_module() {
    assert_mentions(&disassemble(format!("{HERE}/single.spv")), &[" 21156\n"]);
}

#[test]
fn a_host_crate_includes_outputs_by_their_labels() {
    assert_eq!(include_bytes!(env!("MODULE"))[..], read(format!("{HERE}/single.spv")));
    assert_eq!(include_bytes!(env!("MANIFEST"))[..], read(format!("{HERE}/single.json")));
    assert_eq!(include_bytes!(concat!(env!("MODULES"), "/sum.spv"))[..], read(format!("{HERE}/multiple.spvs/sum.spv")));
}

#[test]
fn a_shader_library_also_runs_on_the_cpu() {
    assert_eq!((gpu_math::scale(5), gpu_math::ON_GPU), (15, false));
}
