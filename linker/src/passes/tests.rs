//! Runs each case in `tests/passes`: text goes in, the named passes run, and text is checked.
//!
//! A case starts at `; case: TITLE`. `; run:` lists passes, and the verifier runs after each. The disassembly
//! is then matched by the directives of the `filecheck` crate, such as `; check:` and `; nextln:`. Two shorthands
//! speak of the whole text, parts of words included: `; lacks:` is found nowhere, and `; N of:` exactly N times.
//!
//! `BEGIN` stands for the start of `main`, with `%in` read from the buffer `a` through `%at` and `%if`
//! comparing it with 2; `END %x` stores `%x` there and ends `main`. `ADDRESSES` declares `%address`, and
//! `%bytes` for the access chain that steps to a field.

use super::{Growth, legalize, lower, simplify, structurize};
use crate::assemble::{assemble, disassemble};
use crate::binary::{HEADER_WORDS, instructions};
use crate::emit::{Detail, Emitter, Header, Reach};
use crate::ir::{Op, Program, sweep, verify};
use crate::object::Input;
use crate::options::AbortStrategy;
use filecheck::{CheckerBuilder, NO_VARIABLES};
use rspirv::spirv::MemoryModel;

const BEGIN: &str = "%main = OpFunction %void None %action\n%entry = OpLabel\n\
    %at = OpAccessChain %to_u32 %a %0_ %0_\n%in = OpLoad %u32 %at\n%if = OpULessThan %bool %in %2_";
const ADDRESSES: &str =
    "%address = OpTypeUntypedPointerKHR Generic\n%byte = OpTypeInt 8 0\n%bytes = OpTypeRuntimeArray %byte";

pub(super) fn run(pass: &str, program: &mut Program) {
    let printing = AbortStrategy::DebugPrintf { inputs: false, backtrace: true };
    match pass {
        "load" => {}
        "loop_entries" => lower::unite_loop_entries(program),
        "split_variables" => program.edit_live(simplify::split_variables),
        "promote" => program.edit_live(simplify::promote),
        "fold" => program.edit_live(simplify::fold_values),
        "split_phis" => program.edit_live(|pool, function| _ = simplify::split_phis(pool, function)),
        "skip_blocks" => program.edit_live(|_, function| _ = simplify::skip_empty_blocks(function)),
        "merge_blocks" => program.edit_live(|_, function| _ = simplify::merge_blocks(function)),
        "thread" => program.edit_live(|pool, function| _ = simplify::thread_jumps(pool, function)),
        "select" => program.edit_live(|pool, function| _ = simplify::convert_to_selects(pool, function)),
        "select_early" => program.edit_live(|pool, function| _ = simplify::select_early(pool, function)),
        "simplify" => program.edit_live(simplify::simplify),
        "choices" => {
            program.edit_live(|pool, function| _ = legalize::resolve_choices(pool, function, &mut |_, _, _| None))
        }
        "non_uniform" => program.edit_live(legalize::mark_non_uniform),
        "localize" => program.edit_live(legalize::localize_pointers),
        "inline_small" => simplify::inline_small(program, &program.entry_functions()),
        "inline_for_legality" => simplify::inline_for_legality(program, false, &mut Growth::default()).unwrap(),
        "inline_single_calls" => simplify::inline_single_calls(program, false),
        "remove_unused_parameters" => simplify::remove_unused_parameters(program),
        "propagate_arguments" => simplify::propagate_arguments(program),
        "object" => *program = load(&crate::in_memory::object("case", bytemuck::cast_slice(&emit(program))).unwrap()),
        "fold_indirect_calls" => program.edit_live(|pool, function| {
            for id in function.body().collect::<Vec<_>>() {
                if let Some(args) = function.direct_call(pool, id) {
                    function[id].change(Op::FunctionCall, args);
                }
            }
        }),
        "resolve_indirect_calls" => lower::resolve_indirect_calls(program),
        "remove_recursion" => _ = lower::remove_recursion(program, 16),
        "split_128" => lower::split_integers(program, 128).unwrap(),
        "match_signs" => program.edit_live(lower::match_signs),
        "split_64" => lower::split_integers(program, 64).unwrap(),
        "tune" => super::tune::tune(program, AbortStrategy::Silent),
        "compact" => program.edit_live(super::tune::compact),
        "rotate" => simplify::rotate_loops(program),
        "specialize" => legalize::specialize(program, &mut Growth::default(), None).unwrap(),
        "storage_classes" => legalize::infer_storage_classes(program),
        "share" => legalize::share_accesses(program),
        "erase_layouts" => legalize::erase_layouts(program, true),
        "widen" => legalize::widen_to_32_bits(program, 8, legalize::Room::Nowhere).unwrap(),
        "discard_panic_messages" => legalize::discard_panic_messages(program, false),
        "pass_up_panics" => legalize::pass_up_panics(program, AbortStrategy::Silent),
        "print_panics" => legalize::pass_up_panics(program, printing),
        "return_from_panics" => legalize::return_from_panics(program),
        "outlive_panics" => legalize::outlive_panics(program, &mut Growth::default()).unwrap(),
        "split_divisions" => lower::split_divisions(program),
        "count_to_equality" => program.edit_live(legalize::count_to_equality),
        "structurize" => structurize::structurize(program).unwrap(),
        _ => panic!("there is no pass `{pass}`"),
    }
    program.edit_live(|pool, function| {
        sweep(pool, function);
        verify(function).unwrap_or_else(|fault| panic!("after `{pass}`, {fault}"));
    });
}

fn expand(line: &str) -> String {
    match (line, line.strip_prefix("END ")) {
        (_, Some(value)) => format!("OpStore %at {value}\nOpReturn\nOpFunctionEnd\n"),
        ("BEGIN", _) => format!("{BEGIN}\n"),
        ("ADDRESSES", _) => format!("{ADDRESSES}\n"),
        _ => format!("{line}\n"),
    }
}

fn load(bytes: &[u8]) -> Program {
    let input = Input::from_bytes("case", bytes).unwrap();
    let (mut program, exports) = crate::load::load_whole(&input).unwrap();
    if !input.is_object() {
        let roots = [program.entry_functions(), exports].concat();
        simplify::drop_anchors_of_plain_calls(&mut program, &roots);
    }
    program
}

/// `assemble` sorts with `rspirv`, which has no place for a function's address, so another constant stands in.
pub(super) fn parse(text: &str) -> Program {
    let text: String = text.lines().map(expand).collect();
    let raw = assemble(&text.replace("OpConstantFunctionPointerINTEL", "OpConstantCompositeReplicateEXT"));
    let mut words: Vec<u32> = raw.chunks(4).map(bytemuck::pod_read_unaligned).collect();
    let stand_ins = instructions(&words, HEADER_WORDS).filter(|(_, inst)| inst.is(Op::ConstantCompositeReplicateEXT));
    for offset in stand_ins.map(|(offset, _)| offset).collect::<Vec<_>>() {
        words[offset] = words[offset] & !0xffff | Op::ConstantFunctionPointerINTEL as u32;
    }
    load(bytemuck::cast_slice(&words))
}

pub(super) fn emit(program: &Program) -> Vec<u32> {
    let reach = Reach::new(program, &program.entry_points, &[], |_| false);
    let header =
        Header { version: 0x1_0500, memory_model: MemoryModel::Vulkan, capabilities: vec![], extensions: vec![] };
    Emitter::new(program, &reach, Detail::Names).write(header.memory_model).unwrap().join(&header)
}

/// What is wrong with the case's result, if anything.
fn check(case: &str) -> Option<String> {
    let directives: Vec<_> = case.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(": ")).collect();
    let mut program = parse(case.split_once('\n').unwrap().1);
    let passes = directives.iter().filter(|(key, _)| *key == "run").flat_map(|(_, passes)| passes.split(", "));
    passes.for_each(|pass| run(pass, &mut program));

    let text = disassemble(&emit(&program));
    let scripts = scripts(&directives);
    assert!(scripts.iter().any(|script| !script.is_empty()), "a case checks nothing:\n{case}");
    scripts.iter().find_map(|script| {
        let checker = CheckerBuilder::new().text(script).unwrap().finish();
        let (holds, explanation) = checker.explain(&text, NO_VARIABLES).unwrap();
        (!holds).then(|| format!("{}:\n{checker}does not hold of\n{text}\n{explanation}", case.lines().next().unwrap()))
    })
}

/// What `filecheck` runs: a script for each shorthand, and one with all the other directives.
fn scripts(directives: &[(&str, &str)]) -> Vec<String> {
    let (mut scripts, mut in_order) = (Vec::new(), String::new());
    for &(key, pattern) in directives {
        let exactly = |count| format!("check: $(){pattern}$()\n").repeat(count) + &format!("not: $(){pattern}$()\n");
        match (key, key.strip_suffix(" of")) {
            ("run", _) => {}
            ("lacks", _) => scripts.push(exactly(0)),
            (_, Some(count)) => scripts.push(exactly(count.parse().unwrap())),
            ("check" | "sameln" | "nextln" | "unordered" | "not" | "regex", _) => {
                in_order += &format!("{key}: {pattern}\n")
            }
            _ => panic!("there is no directive `{key}`"),
        }
    }
    scripts.push(in_order);
    scripts
}

#[test]
fn each_case_holds() {
    let directory = std::path::Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("tests/passes");
    let files: Vec<_> =
        directory.read_dir().unwrap().map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let cases: Vec<_> = files.iter().flat_map(|text| text.split("; case: ").skip(1)).collect();
    assert!(cases.len() >= files.len() && !files.is_empty());
    let failures: Vec<_> = cases.into_iter().filter_map(check).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
