//! Which definition an import gets, and which objects give entry points.

use crate::support::{LIBRARY, SHADER, Scratch};

#[test]
fn undefined_duplicate_and_mistyped_symbols_name_the_crates() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("one", LIBRARY);
    scratch.object("two", LIBRARY);
    scratch.object("other", &LIBRARY.replace("%unary", "%reader").replace("Parameter %u32", "Parameter %to_u32"));
    scratch.fails("link shader.spvo -o out.spv", &["undefined symbol `scale`", "`shader` (//test:shader)"]);
    scratch.fails(
        "link shader.spvo one.spvo two.spvo -o out.spv",
        &["`scale` is defined more than once", "//test:one", "//test:two"],
    );
    scratch.fails(
        "link shader.spvo other.spvo -o out.spv",
        &["disagree on the type of `scale`", "//test:shader", "//test:other"],
    );
    scratch.fails("link one.spvo -o out.spv", &["there is no entry point"]);
}

#[test]
fn a_library_that_rustc_did_not_load_gives_no_entry_points_and_yields_to_others() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("triple", LIBRARY);
    let kernel = "%k = OpFunction %void None %action\n%l = OpLabel\nOpReturn\nOpFunctionEnd\n\
        OpEntryPoint GLCompute %k \"kernel\"\nOpExecutionMode %k LocalSize 1 1 1";
    scratch.object("add", &(LIBRARY.replace("OpIMul", "OpIAdd") + kernel));

    scratch.succeeds("link shader.spvo --library=add.spvo -o out.spv");
    let module = scratch.disassemble("out.spv");
    assert!(module.contains("OpIAdd") && !module.contains("kernel"));
    scratch.succeeds("link shader.spvo triple.spvo --library=add.spvo -o out.spv");
    assert!(scratch.disassemble("out.spv").contains("OpIMul"));

    scratch.write("loaded", "add\n");
    scratch.succeeds("object shader.raw -o shader.spvo --loaded-crates=loaded");
    scratch.succeeds("link shader.spvo --library=add.spvo -o out.spv");
    assert!(scratch.disassemble("out.spv").contains("\"kernel\""));
}

/// The front end leaves what an `asm!` block declares inside the function.
#[test]
fn declarations_inside_a_function_are_found() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    let text = LIBRARY.replace("OpIMul %u32 %n", "OpExtInst %u32 %glsl UMin %n");
    let raw = crate::support::assemble::assemble(&format!("%glsl = OpExtInstImport \"GLSL.std.450\"\n{text}"));
    let mut module = rspirv::dr::load_bytes(raw).unwrap();
    let import = module.ext_inst_imports.pop().unwrap();
    module.functions[0].blocks[0].instructions.insert(0, import);
    scratch.write("library.raw", bytemuck::cast_slice(&rspirv::binary::Assemble::assemble(&module)));
    scratch.succeeds("object library.raw -o library.spvo");
    scratch.succeeds("link shader.spvo library.spvo -o out.spv");
    assert!(scratch.disassemble("out.spv").contains("UMin"));
}
