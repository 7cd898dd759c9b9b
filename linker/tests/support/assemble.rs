//! SPIR-V from text, after a prelude that declares what most tests need.

use rspirv::binary::Assemble;
use rspirv::dr::Operand;
use spirv_tools::assembler::{Assembler, DisassembleOptions};

const PRELUDE: &str = include_str!("prelude.spvasm");

/// A raw module, as the front end would write it. Every function gets its name from the text.
/// One named `main` is a compute entry point.
pub fn assemble(text: &str) -> Vec<u8> {
    let mut source = format!("{PRELUDE}{text}\n");
    for (id, _) in text.lines().filter_map(|line| line.trim().split_once(" = OpFunction ")) {
        source += &format!("OpName {id} \"{}\"\n", &id[1..]);
    }
    if text.contains("%main = OpFunction") && !text.contains("OpEntryPoint") {
        source += "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1\n";
    }
    let assembler = spirv_tools::assembler::create(Some(spirv_tools::TargetEnv::Vulkan_1_2));
    let binary = assembler.assemble(&source, Default::default()).unwrap_or_else(|error| panic!("{error}"));
    // rspirv sorts the instructions into their sections. SPIRV-Tools would refuse the front end's set by its own name.
    let mut module = rspirv::dr::load_words(binary.as_words()).unwrap();
    module.ext_inst_imports[0].operands[0] = Operand::from("Rust.rustc_codegen_spirv.0_10_0.test");
    bytemuck::cast_slice(&module.assemble()).to_vec()
}

pub fn disassemble(words: &[u32]) -> String {
    let options = DisassembleOptions {
        color: false,
        indent: false,
        comment: false,
        no_header: true,
        use_friendly_names: true,
        ..Default::default()
    };
    let assembler = spirv_tools::assembler::create(Some(spirv_tools::TargetEnv::Vulkan_1_3));
    assembler.disassemble(words, options).unwrap().unwrap()
}
