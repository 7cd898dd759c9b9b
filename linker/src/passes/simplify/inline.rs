//! Inlining, callees first, so that each function is simplified once and copied in its smallest form.
//!
//! Only three kinds of call are inlined: of functions up to some size, of functions called once, and of those
//! whose signature logical SPIR-V cannot express. The first two keep growth linear. Leaves cycles alone.

use super::addresses::variable_of;
use super::simplify;
use crate::diagnostic::Result;
use crate::ir::{
    Block, BlockId, Builder, Function, FunctionId, Inst, InstId, Loc, Op, Operand, Operands, Pool, Program, Traits,
    Wait, rewrite,
};
use crate::passes::Growth;
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::FunctionControl;

/// A function this small is no larger than a call of it with its share of the declaration.
const TINY: usize = 12;
/// Up to this size, inlining pays if it lets the caller's variables be promoted or its author asked.
const SMALL: usize = 48;
/// Up to this size, it pays if it lets the addresses that the function reads or returns be followed.
const LARGE: usize = 2000;
const MAX_ROUNDS: usize = 8;
/// A call left inside counts this much, so that a tree of calls does not double at every level.
const CALL_WEIGHT: usize = 12;

fn is_small(pool: &Pool, function: &Function) -> bool {
    let weight = |id: InstId| match function[id].op {
        Op::FunctionCall => CALL_WEIGHT,
        _ if function[id].step(pool).is_some() => 0,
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
    function.params.iter().any(|&param| pool.has(function[param].ty, Traits::POINTER | Traits::ADDRESS))
}

/// Whether no copy of it could be legal, however it was specialised.
fn has_illegal_signature(pool: &Pool, function: &Function) -> bool {
    let is_illegal = |ty| pool.has(ty, Traits::POINTER | Traits::HANDLE);
    let mut params = function.params.iter().map(|&param| function[param].ty);
    let starts_address = |inst: &Inst| {
        inst.step(pool)
            .and_then(|(base, _)| function.defined_by(base, Op::FunctionParameter))
            .is_some_and(|param| pool.is_pointer(param.ty))
    };
    is_illegal(function.result)
        || params.any(|ty| is_illegal(pool.pointee(ty).unwrap_or(ty)))
        || function.insts.iter().any(starts_address)
}

/// Whether addresses pass between it and its caller through memory or its result, where they would be mere numbers.
fn exchanges_addresses(pool: &Pool, function: &Function) -> bool {
    let has_address = |value: Operand| pool.has(function.type_of(pool, value), Traits::ADDRESS);
    let exchanges = |inst: &Inst| match inst.op {
        Op::Load | Op::Store => {
            let moved =
                if inst.op == Op::Load { pool.has(inst.ty, Traits::ADDRESS) } else { has_address(inst.args[1]) };
            moved && variable_of(pool, function, inst.args[0]).is_none()
        }
        Op::FunctionParameter => pool.has(inst.ty, Traits::ADDRESS) && !pool.is_address(inst.ty),
        Op::FunctionPointerCallINTEL => true,
        _ => false,
    };
    pool.has(function.result, Traits::ADDRESS) || takes_pointers(pool, function) && function.insts.iter().any(exchanges)
}

/// The callees that get the address of a variable which holds an image or the like. No memory can, in the end.
fn given_handles(pool: &Pool, function: &Function) -> Vec<FunctionId> {
    let holds_handle = |&arg: &Operand| {
        let variable =
            variable_of(pool, function, arg).and_then(|variable| function.defined_by(variable, Op::Variable));
        variable.is_some_and(|variable| pool.has(variable.ty, Traits::HANDLE))
    };
    function
        .calls()
        .filter(|&(call, _)| function[call].args[1..].iter().any(holds_handle))
        .map(|(_, callee)| callee)
        .collect()
}

/// Simplifies all that `roots` reach, and inlines what is small.
pub fn inline_small(program: &mut Program, roots: &[FunctionId]) {
    program.edit_in_parallel(&program.callees_first(roots), Wait::ForCallees, |pool, _, function, others| {
        let if_small = |callee| others.changed(callee).filter(|&&(_, is_small)| is_small).map(|(callee, _)| callee);
        inline_calls(pool, function, &if_small, false);
        simplify(pool, function);
        is_small(pool, function)
    });
}

/// Inlines what has to be, and what has become small now that all crates are in view.
/// `no_pointer_arguments` also removes every call that would pass a pointer or a panic's flag.
pub fn inline_for_legality(program: &mut Program, no_pointer_arguments: bool, growth: &mut Growth) -> Result<()> {
    let (mut chosen, live) = (index_vec![false; program.functions.len()], program.live_functions());
    let counts = program.count_calls(&live);
    let mut finished: IndexVec<FunctionId, bool> =
        program.functions.iter().map(|function| !function.is_defined()).collect();
    for id in live {
        program.edit(id, |pool, function, functions| {
            if !function.is_defined() {
                return Ok(());
            }
            // Simplifying may turn an indirect call into a direct one, and show where a handle goes.
            for _ in 0..MAX_ROUNDS {
                let forced = given_handles(pool, function);
                let is_chosen = |callee| chosen[callee] || forced.contains(&callee) && functions[callee].is_defined();
                let added = function
                    .calls()
                    .filter(|&(_, callee)| is_chosen(callee))
                    .map(|(_, callee)| functions[callee].insts.len());
                growth.add(added.sum(), function.display_name(pool))?;
                if !inline_calls(pool, function, &|callee| is_chosen(callee).then(|| &functions[callee]), false) {
                    break;
                }
                simplify(pool, function);
            }
            let panics = || function.body().any(|id| function[id].is_panic());
            let is_affordable = counts[id] == 1 || function.insts.len() <= LARGE;
            let is_recursive = function.calls().any(|(_, callee)| callee == id || !finished[callee]);
            finished[id] = true;
            chosen[id] = has_illegal_signature(pool, function)
                || !is_recursive && (is_small(pool, function) || is_affordable && exchanges_addresses(pool, function))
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
    if !only_entry_functions {
        super::budget::keep_within_budget(program, &live, &mut chosen);
    }
    let callers = if only_entry_functions { entries } else { live.into_iter().filter(|&id| !chosen[id]).collect() };
    program.edit_in_parallel(&callers, Wait::ForNothing, |pool, _, function, others| {
        let is_stub = function.calls().count() == 1;
        let if_chosen = |callee: FunctionId| chosen[callee].then(|| &others.unchanged[callee]);
        if (is_stub || !only_entry_functions) && inline_calls(pool, function, &if_chosen, !only_entry_functions) {
            simplify(pool, function);
        }
    });
}

/// `chosen` gives the callees to inline. With `nested`, also inlines chosen calls in what was inlined.
/// Returns whether there were any.
pub(super) fn inline_calls<'a>(
    pool: &mut Pool,
    function: &mut Function,
    chosen: &dyn Fn(FunctionId) -> Option<&'a Function>,
    nested: bool,
) -> bool {
    if !function.calls().any(|(_, callee)| chosen(callee).is_some()) {
        return false;
    }
    let mut variables = Vec::new();
    rewrite(pool, function, |builder, id| match builder.function[id].callee().and_then(chosen) {
        Some(callee) => splice(builder, id, callee, nested, &mut variables),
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
    function.variables.inline(&callee.variables, first_inst, |loc| pool.inlined_location(loc, name, *call));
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
