//! Input past a limit is refused by name, and large input below the limits links. Every linker that
//! these tests run has 1 GB of address space.

use crate::support::assemble::assemble;
use crate::support::{SHADER, Scratch};
use rspirv::dr::Module;
use rspirv::spirv::Op;

const MAIN: &str = "%main = OpFunction %void None %action\n%entry = OpLabel\n%at = OpAccessChain %to_u32 %a %0_ %0_\n";
const END: &str = "OpReturn\nOpFunctionEnd\n";

/// The validator is quadratic in blocks and calls, so it is left out of the largest.
fn linked_module(text: &str, flags: &str) -> Module {
    let scratch = Scratch::new();
    scratch.object("large", text);
    scratch.succeeds(&format!("link large.spvo -o out.spv {flags}"));
    scratch.succeeds(&format!("link large.spvo -o optimized.spv --optimize=performance {flags}"));
    rspirv::dr::load_bytes(scratch.read("out.spv")).unwrap()
}

fn links(text: &str, flags: &str) -> String {
    linked_module(text, flags).all_inst_iter().map(|inst| format!("{} ", inst.class.opname)).collect()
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
fn a_function_with_30000_branches_in_a_row() {
    let module = linked_module(&branches_in_a_row(30_000), "--no-spirv-val");
    let all = |op| module.all_inst_iter().filter(move |inst| inst.class.opcode == op);
    let always = all(Op::ConstantTrue).next().unwrap().result_id;
    let groups = all(Op::BranchConditional).filter(|inst| inst.operands[0].id_ref_any() == always).count();
    assert_eq!(all(Op::SelectionMerge).count() - groups, 30_000);
    assert!((4_000..5_000).contains(&groups), "{groups} groups, for about one in seven");
}

/// Tests in a row, each of which goes on or leaves through a block that `each` fills.
fn ladder(count: usize, each: impl Fn(usize) -> String) -> String {
    let rung = |n| {
        format!(
            "%x{n} = OpLoad %u32 %at\nOpStore %at %3_\n%c{n} = OpIEqual %bool %x{n} %1_\nOpBranchConditional %c{n} %out{n} %on{n}\n\
             %out{n} = OpLabel\n{}\n%on{n} = OpLabel\n",
            each(n)
        )
    };
    (0..count).map(rung).collect()
}

/// At four times the size, the output is about four times as long. The small one is validated.
fn grows_linearly(count: usize, shader: impl Fn(usize) -> String) {
    let length = |count, flags| links(&shader(count), flags).split(' ').count();
    let (small, large) = (length(count, "--verify-each"), length(4 * count, "--no-spirv-val"));
    assert!(large < 5 * small, "{small} instructions became {large}");
}

#[test]
fn a_loop_with_8000_breaks() {
    let shader = |exit: &str, count| {
        let breaks = ladder(count, |n| format!("{exit}OpStore %at %x{n}\nOpBranch %done"));
        format!("{MAIN}OpBranch %top\n%top = OpLabel\n{breaks}OpBranch %top\n%done = OpLabel\nOpStore %at %4_\n{END}")
    };
    assert!(links(&shader("", 8000), "--no-spirv-val").split(' ').count() < 8000 * 12);
    // With a barrier, the code before a `break` that no `OpLoopMerge` claims cannot move into the loop.
    grows_linearly(200, |count| shader("OpControlBarrier %2_ %2_ %0_\n", count));
}

#[test]
fn two_thousand_early_returns_or_terms_of_one_condition() {
    let end = format!("OpStore %at %2_\nOpBranch %done\n%done = OpLabel\nOpStore %at %4_\n{END}");
    grows_linearly(500, |count| {
        format!("{MAIN}{}{end}", ladder(count, |n| format!("OpStore %at %x{n}\nOpBranch %done")))
    });
    grows_linearly(500, |count| format!("{MAIN}{}{end}", ladder(count, |_| "OpBranch %done".into())));
}

#[test]
fn nested_loops_that_each_break_out_of_all() {
    grows_linearly(50, |depth| {
        let leave = |n| {
            format!(
                "%h{n} = OpLabel\n%y{n} = OpLoad %u32 %at\n%d{n} = OpIEqual %bool %y{n} %2_\nOpBranchConditional %d{n} %done %b{n}\n%b{n} = OpLabel\n"
            )
        };
        let text =
            (0..depth).fold(nested_loops(depth), |text, n| text.replace(&format!("%h{n} = OpLabel\n"), &leave(n)));
        text.replace(END, &format!("OpStore %at %3_\nOpBranch %done\n%done = OpLabel\nOpStore %at %4_\n{END}"))
    });
}

#[test]
fn optimising_refuses_no_chain_of_1100_calls_in_branches_or_loops() {
    for after in ["%e", "%h"] {
        let link = |n: usize| {
            let call = n.checked_sub(1).map_or(String::new(), |m| format!("%r{n} = OpFunctionCall %void %f{m}"));
            format!(
                "%f{n} = OpFunction %void None %action\n%l{n} = OpLabel\n%p{n} = OpAccessChain %to_u32 %a %0_ %0_\nOpBranch %h{n}\n\
                 %h{n} = OpLabel\n%x{n} = OpAtomicIAdd %u32 %p{n} %4_ %0_ %1_\n%c{n} = OpIEqual %bool %x{n} %1_\n\
                 OpBranchConditional %c{n} %t{n} %e{n}\n%t{n} = OpLabel\n{call}\nOpBranch {after}{n}\n%e{n} = OpLabel\n{END}"
            )
        };
        let text = (0..1100).map(link).collect::<String>() + MAIN + "%x = OpFunctionCall %void %f1099\n" + END;
        assert_eq!(links(&text, "--no-spirv-val").matches("AtomicIAdd ").count(), 1100);
    }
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
fn too_deep_a_nest() {
    let scratch = Scratch::new();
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
