//! Runs each case in `tests/passes`: text goes in, the named passes run, and text is checked.
//!
//! A case starts at `; case: TITLE`. `; run:` lists passes, and the verifier runs after each. The disassembly
//! is then matched by the directives of the `filecheck` crate, such as `; check:` and `; nextln:`. Two shorthands
//! speak of the whole text, parts of words included: `; lacks:` is found nowhere, and `; N of:` exactly N times.
//!
//! `BEGIN` stands for the start of `main`, with `%in` read from the buffer `a` through `%at` and `%if`
//! comparing it with 2; `END %x` stores `%x` there and ends `main`.

use super::{Growth, legalize, simplify, structurize};
use crate::assemble::{assemble, disassemble};
use crate::emit::{Detail, Emitter, Header, Reach};
use crate::ir::{Program, sweep, verify};
use crate::object::Input;
use crate::options::AbortStrategy;
use filecheck::{CheckerBuilder, NO_VARIABLES};
use rspirv::spirv::MemoryModel;

const BEGIN: &str = "%main = OpFunction %void None %action\n%entry = OpLabel\n\
    %at = OpAccessChain %to_u32 %a %0_ %0_\n%in = OpLoad %u32 %at\n%if = OpULessThan %bool %in %2_";

fn run(pass: &str, program: &mut Program) {
    let printing = AbortStrategy::DebugPrintf { inputs: false, backtrace: true };
    match pass {
        "load" => {}
        "split_variables" => program.edit_live(simplify::split_variables),
        "promote" => program.edit_live(simplify::promote),
        "fold" => program.edit_live(simplify::fold_values),
        "split_phis" => program.edit_live(|pool, function| _ = simplify::split_phis(pool, function)),
        "skip_blocks" => program.edit_live(|_, function| _ = simplify::skip_empty_blocks(function)),
        "merge_blocks" => program.edit_live(|_, function| _ = simplify::merge_blocks(function)),
        "thread" => program.edit_live(|pool, function| _ = simplify::thread_jumps(pool, function)),
        "select" => program.edit_live(|pool, function| _ = simplify::convert_to_selects(pool, function)),
        "simplify" => program.edit_live(simplify::simplify),
        "choices" => program.edit_live(|pool, function| _ = legalize::resolve_choices(pool, function)),
        "localize" => program.edit_live(legalize::localize_pointers),
        "inline_small" => simplify::inline_small(program, &program.entry_functions()),
        "inline_for_legality" => simplify::inline_for_legality(program, false, &mut Growth::default()).unwrap(),
        "inline_single_calls" => simplify::inline_single_calls(program, false),
        "remove_unused_parameters" => simplify::remove_unused_parameters(program),
        "propagate_arguments" => simplify::propagate_arguments(program),
        "rotate" => program.edit_live(simplify::rotate_loops),
        "specialize" => legalize::specialize(program, &mut Growth::default(), None).unwrap(),
        "storage_classes" => legalize::infer_storage_classes(program),
        "erase_layouts" => legalize::erase_layouts(program, true),
        "widen" => legalize::widen_to_32_bits(program, 8).unwrap(),
        "discard_panic_messages" => legalize::discard_panic_messages(program, AbortStrategy::Silent),
        "pass_up_panics" => legalize::pass_up_panics(program, AbortStrategy::Silent),
        "print_panics" => legalize::pass_up_panics(program, printing),
        "return_from_panics" => legalize::return_from_panics(program),
        "structurize" => structurize::structurize(program).unwrap(),
        _ => panic!("there is no pass `{pass}`"),
    }
    program.edit_live(|pool, function| {
        sweep(pool, function);
        verify(function).unwrap_or_else(|fault| panic!("after `{pass}`, {fault}"));
    });
}

fn expand(line: &str) -> String {
    match line.strip_prefix("END ") {
        Some(value) => format!("OpStore %at {value}\nOpReturn\nOpFunctionEnd\n"),
        None => format!("{}\n", if line == "BEGIN" { BEGIN } else { line }),
    }
}

/// What is wrong with the case's result, if anything.
fn check(case: &str) -> Option<String> {
    let directives: Vec<_> = case.lines().filter_map(|line| line.strip_prefix("; ")?.split_once(": ")).collect();
    let raw = assemble(&case.lines().skip(1).map(expand).collect::<String>());
    let (mut program, _) = crate::load::load_whole(&Input::from_bytes("case", &raw).unwrap()).unwrap();
    let passes = directives.iter().filter(|(key, _)| *key == "run").flat_map(|(_, passes)| passes.split(", "));
    passes.for_each(|pass| run(pass, &mut program));

    let reach = Reach::new(&program, &program.entry_points, &[], |_| false);
    let header =
        Header { version: 0x1_0500, memory_model: MemoryModel::Vulkan, capabilities: vec![], extensions: vec![] };
    let text =
        disassemble(&Emitter::new(&program, &reach, Detail::Names).write(header.memory_model).unwrap().join(&header));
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
