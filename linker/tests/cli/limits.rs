//! Input past a limit is refused by name, and large input below the limits links. Every linker that
//! these tests run has 1 GB of address space.

use crate::support::assemble::assemble;
use crate::support::{SHADER, Scratch};

const MAIN: &str = "%main = OpFunction %void None %action\n%entry = OpLabel\n%at = OpAccessChain %to_u32 %a %0_ %0_\n";
const END: &str = "OpReturn\nOpFunctionEnd\n";

/// The validator is quadratic in blocks and calls, so it is left out of the largest.
fn links(text: &str, flags: &str) -> String {
    let scratch = Scratch::new();
    scratch.object("large", text);
    scratch.succeeds(&format!("link large.spvo -o out.spv {flags}"));
    scratch.succeeds(&format!("link large.spvo -o optimized.spv --optimize=performance {flags}"));
    let module = rspirv::dr::load_bytes(scratch.read("out.spv")).unwrap();
    module.all_inst_iter().map(|inst| format!("{} ", inst.class.opname)).collect()
}

#[test]
fn a_chain_of_10000_calls() {
    let link = |n: usize| {
        let call = if n == 0 { "OpLoad %u32".into() } else { format!("OpFunctionCall %u32 %f{}", n - 1) };
        format!(
            "%f{n} = OpFunction %u32 None %reader\n%p{n} = OpFunctionParameter %to_u32\n%l{n} = OpLabel\n\
             %r{n} = {call} %p{n}\n%x{n} = OpAtomicIAdd %u32 %p{n} %4_ %0_ %r{n}\nOpReturnValue %x{n}\nOpFunctionEnd\n"
        )
    };
    let text = (0..10_000).map(link).collect::<String>() + MAIN + "%x = OpFunctionCall %u32 %f9999 %at\n" + END;
    assert_eq!(links(&text, "--no-spirv-val").matches("AtomicIAdd ").count(), 10_000);
}

fn branches_in_a_row(count: usize) -> String {
    let branch = |n| {
        format!(
            "%x{n} = OpLoad %u32 %at\n%c{n} = OpIEqual %bool %x{n} %1_\nOpBranchConditional %c{n} %t{n} %j{n}\n\
             %t{n} = OpLabel\nOpStore %at %2_\nOpStore %v %x{n}\nOpBranch %j{n}\n%j{n} = OpLabel\n"
        )
    };
    let branches: String = (0..count).map(branch).collect();
    format!("{MAIN}%v = OpVariable %to_u32 Function\n{branches}OpCopyMemory %at %v\n{END}")
}

#[test]
fn a_function_with_20000_branches_in_a_row() {
    assert_eq!(links(&branches_in_a_row(20_000), "--no-spirv-val").matches("SelectionMerge ").count(), 20_000);
}

fn nested_loops(depth: usize) -> String {
    let open = |n| format!("OpBranch %h{n}\n%h{n} = OpLabel\nOpStore %at %1_\n");
    let close = |n| {
        format!(
            "%x{n} = OpLoad %u32 %at\n%c{n} = OpIEqual %bool %x{n} %1_\nOpBranchConditional %c{n} %h{n} %e{n}\n%e{n} = OpLabel\n"
        )
    };
    let loops: String = (0..depth).map(open).chain((0..depth).rev().map(close)).collect();
    format!("{MAIN}{loops}{END}")
}

#[test]
fn two_hundred_nested_loops() {
    assert_eq!(links(&nested_loops(200), "--threads=2").matches("LoopMerge ").count(), 200);
}

#[test]
fn too_many_branches_and_too_deep_a_nest() {
    let scratch = Scratch::new();
    scratch.object("long", &branches_in_a_row(25_001));
    scratch.fails("link long.spvo -o out.spv", &["limit of 25000 branches"]);
    scratch.object("deep", &nested_loops(1100));
    scratch.fails("link deep.spvo -o out.spv", &["nesting limit of 1023"]);
}

#[test]
fn a_header_that_claims_four_billion_ids() {
    let scratch = Scratch::new();
    let mut raw = assemble(SHADER);
    raw[12..16].copy_from_slice(&4_000_000_000_u32.to_ne_bytes());
    scratch.write("greedy.raw", raw);
    scratch.fails("object greedy.raw -o out.spvo", &["`greedy.raw`", "id bound, 4000000000", "limit of 16777216"]);
}

#[test]
fn a_file_that_is_too_large() {
    let scratch = Scratch::new();
    scratch.write("huge.raw", assemble(SHADER));
    std::fs::File::options().write(true).open(scratch.directory.join("huge.raw")).unwrap().set_len(3 << 30).unwrap();
    scratch.fails("object huge.raw -o out.spvo", &["`huge.raw`", "limit of 512 MiB"]);
}

#[test]
fn types_that_nest_too_deeply() {
    let scratch = Scratch::new();
    let types: String = (1..=5000).map(|n| format!("%t{n} = OpTypeStruct %t{}\n", n - 1)).collect();
    scratch.write("deep.raw", assemble(&format!("%t0 = OpTypeFloat 32\n{types}{MAIN}%x = OpUndef %t5000\n{END}")));
    scratch.fails("object deep.raw -o out.spvo", &["`deep.raw`", "nesting limit of 255"]);
}

/// Functions that return pointers have to be inlined, so this tree would double thirty times.
#[test]
fn code_that_grows_without_end() {
    let level = |n: usize| {
        let body = match n.checked_sub(1) {
            None => "%q0 = OpCopyObject %to_u32 %p0\nOpStore %p0 %1_".into(),
            Some(m) => {
                format!("%o{n} = OpFunctionCall %to_u32 %f{m} %p{n}\n%q{n} = OpFunctionCall %to_u32 %f{m} %o{n}")
            }
        };
        format!(
            "%f{n} = OpFunction %to_u32 None %pass\n%p{n} = OpFunctionParameter %to_u32\n%l{n} = OpLabel\n{body}\nOpReturnValue %q{n}\nOpFunctionEnd\n"
        )
    };
    let scratch = Scratch::new();
    let levels: String = (0..=30).map(level).collect();
    scratch.object(
        "tree",
        &format!("%pass = OpTypeFunction %to_u32 %to_u32\n{levels}{MAIN}%x = OpFunctionCall %to_u32 %f30 %at\n{END}"),
    );
    scratch.fails("link tree.spvo -o out.spv", &["limit of 2000000 instructions"]);
}
