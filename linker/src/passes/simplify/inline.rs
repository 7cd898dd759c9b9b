//! Inlining, callees first, so that each function is simplified once and copied in its smallest form.
//!
//! Only three kinds of call are inlined: of small functions, of functions called once, and of those
//! whose signature logical SPIR-V cannot express. The first two keep growth linear. Needs no
//! recursion but for `inline_small`, which leaves cycles alone.

use super::simplify;
use crate::diagnostic::Result;
use crate::ir::{
    Block, BlockId, Builder, Function, FunctionId, Inst, InstId, Loc, Op, Operand, Operands, Pool, Program, Traits,
    rewrite,
};
use crate::passes::Growth;
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::FunctionControl;

/// A function this small is no larger than a call of it with its share of the declaration.
const TINY: usize = 12;
/// Up to this size, inlining pays if it lets the caller's variables be promoted or its author asked.
const SMALL: usize = 48;
/// A call left inside counts this much, so that a tree of calls does not double at every level.
const CALL_WEIGHT: usize = 12;

fn is_small(pool: &Pool, function: &Function) -> bool {
    let weight = |id: InstId| match function[id].op {
        Op::FunctionCall => CALL_WEIGHT,
        Op::CompositeExtract | Op::AccessChain | Op::InBoundsAccessChain | Op::Branch | Op::Unreachable => 0,
        _ => 1,
    };
    let pays = function.control.contains(FunctionControl::INLINE) || takes_pointers(pool, function);
    function.is_defined()
        && !function.control.contains(FunctionControl::DONT_INLINE)
        && function.insts.len() <= 4 * SMALL
        && function.body().map(weight).sum::<usize>() <= if pays { SMALL } else { TINY }
}

fn takes_pointers(pool: &Pool, function: &Function) -> bool {
    function.params.iter().any(|&param| pool.has(function[param].ty, Traits::POINTER))
}

/// Whether no copy of it could be legal, however it was specialised.
fn has_illegal_signature(pool: &Pool, function: &Function) -> bool {
    let is_illegal = |ty| pool.has(ty, Traits::POINTER | Traits::HANDLE);
    let mut params = function.params.iter().map(|&param| function[param].ty);
    is_illegal(function.result) || params.any(|ty| is_illegal(pool.pointee(ty).unwrap_or(ty)))
}

/// Simplifies all that `roots` reach, and inlines what is small.
pub fn inline_small(program: &mut Program, roots: &[FunctionId]) {
    let mut chosen = index_vec![false; program.functions.len()];
    for id in program.callees_first(roots) {
        program.edit(id, |pool, function, functions| {
            if function.is_defined() {
                inline_calls(pool, function, functions, &chosen, false);
                simplify(pool, function);
                chosen[id] = is_small(pool, function);
            }
        });
    }
}

/// Inlines what has to be, and what has become small now that all crates are in view.
/// `no_pointer_arguments` also removes every call that would pass a pointer or a panic's flag.
pub fn inline_for_legality(program: &mut Program, no_pointer_arguments: bool, growth: &mut Growth) -> Result<()> {
    let mut chosen = index_vec![false; program.functions.len()];
    for id in program.live_functions() {
        program.edit(id, |pool, function, functions| {
            let added =
                function.calls().filter(|&(_, callee)| chosen[callee]).map(|(_, callee)| functions[callee].insts.len());
            growth.add(added.sum(), function.display_name(pool))?;
            if inline_calls(pool, function, functions, &chosen, false) {
                simplify(pool, function);
            }
            let panics = || function.body().any(|id| function[id].is_panic());
            chosen[id] = has_illegal_signature(pool, function)
                || is_small(pool, function)
                || no_pointer_arguments && (takes_pointers(pool, function) || panics());
            Ok::<_, crate::diagnostic::Errors>(())
        })?;
    }
    Ok(())
}

/// Moves functions that are called once into their callers. With `only_entry_functions`, just the
/// Rust function behind each entry point, whose panics then need no flag.
pub fn inline_single_calls(program: &mut Program, only_entry_functions: bool) {
    let (live, entries) = (program.live_functions(), program.entry_functions());
    let counts = program.count_calls(&live);
    let is_free =
        |(count, function): (&u32, &Function)| *count == 1 && !function.control.contains(FunctionControl::DONT_INLINE);
    let mut chosen: IndexVec<FunctionId, bool> = counts.iter().zip(&program.functions).map(is_free).collect();
    entries.iter().for_each(|&entry| chosen[entry] = false);
    let callers = if only_entry_functions { entries } else { live.into_iter().filter(|&id| !chosen[id]).collect() };
    for id in callers {
        program.edit(id, |pool, function, functions| {
            let is_stub = function.calls().count() == 1;
            if (is_stub || !only_entry_functions)
                && inline_calls(pool, function, functions, &chosen, !only_entry_functions)
            {
                simplify(pool, function);
            }
        });
    }
}

/// With `nested`, also inlines chosen calls in what was inlined. Returns whether there were any.
fn inline_calls(
    pool: &mut Pool,
    function: &mut Function,
    functions: &IndexVec<FunctionId, Function>,
    chosen: &IndexVec<FunctionId, bool>,
    nested: bool,
) -> bool {
    if !function.calls().any(|(_, callee)| chosen[callee]) {
        return false;
    }
    let mut variables = Vec::new();
    rewrite(pool, function, |builder, id| match builder.function[id].callee().filter(|&callee| chosen[callee]) {
        Some(callee) => splice(builder, id, &functions[callee], nested, &mut variables),
        None => builder.place(id),
    });
    function.declare(variables);
    function.order_blocks();
    true
}

fn splice(builder: &mut Builder, call: InstId, callee: &Function, nested: bool, variables: &mut Vec<InstId>) {
    let (first_inst, first_block) = (builder.function.insts.len(), builder.function.blocks.len());
    copy_insts(builder, callee);
    for (position, &param) in callee.params.iter().enumerate() {
        let argument = builder.function[call].args[1 + position];
        builder.function.replace(param + first_inst, argument);
        builder.place(param + first_inst);
    }
    let mut body = |block: &Block| {
        let copies = block.insts.iter().map(|&id| (id + first_inst, callee[id].op == Op::Variable));
        variables.extend(copies.clone().filter(|copy| copy.1).map(|copy| copy.0));
        copies.filter(|copy| !copy.1).map(|copy| copy.0).collect::<Vec<_>>()
    };
    let is_return = |inst: &Inst| matches!(inst.op, Op::Return | Op::ReturnValue);

    let result = if callee.blocks.len() == 1 && is_return(callee.terminator(Function::ENTRY)) && !nested {
        let mut insts = body(&callee[Function::ENTRY]);
        let result = insts.pop().and_then(|exit| builder.function[exit].args.first().copied());
        builder.function[builder.block].insts.extend(insts);
        result
    } else {
        builder.branch(BlockId::new(first_block));
        builder.function.blocks.extend(callee.blocks.iter().map(|block| Block { insts: body(block), merge: None }));
        builder.block = builder.new_block();
        let mut results = Operands::new();
        for block in callee.blocks.indices().map(|block| block + first_block) {
            let exit = builder.function.terminator_mut(block);
            if is_return(exit) {
                results.extend(exit.args.first().into_iter().flat_map(|&value| [value, block.into()]));
                exit.change(Op::Branch, Operands::from_slice(&[builder.block.into()]));
            }
            if nested {
                builder.visit_later(block);
            }
        }
        (!results.is_empty()).then(|| builder.value(Op::Phi, builder.function[call].ty, results))
    };
    let result = result.unwrap_or_else(|| builder.pool.undefined(builder.function[call].ty));
    builder.function.replace(call, result);
    builder.place(call);
}

/// Appends the callee's arena to the caller's, with its blocks numbered as the next ones.
fn copy_insts(builder: &mut Builder, callee: &Function) {
    let Builder { pool, function, loc: call, .. } = builder;
    let (first_inst, first_block) = (function.insts.len(), function.blocks.len());
    let name = callee.name.or(callee.symbol).unwrap_or_else(|| pool.text(Function::UNNAMED));
    let mut last = (Loc::UNKNOWN, *call);
    function.insts.extend(callee.insts.iter().map(|inst| {
        let mut copy = inst.clone();
        for arg in &mut copy.args {
            match arg {
                Operand::Local(id) => *id += first_inst,
                Operand::Block(block) => *block += first_block,
                _ => {}
            }
        }
        if inst.loc != last.0 {
            last =
                (inst.loc, if inst.loc == Loc::UNKNOWN { *call } else { pool.inlined_location(inst.loc, name, *call) });
        }
        copy.loc = last.1;
        copy
    }));
}
