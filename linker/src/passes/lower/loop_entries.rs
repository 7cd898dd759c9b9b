//! Gives each loop one way in. A coroutine that yields inside a loop has several.
//!
//! Every edge to an entry notes which it wants, and goes to a new header that switches on the note. No code is copied.

use crate::ir::{BlockId, Builder, Cfg, Function, InstId, Op, Pool, Program, operands, rewrite};
use crate::passes::spill::{reload_at_uses, spill_phi, values_used_elsewhere};
use crate::passes::verify_in_debug;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn unite_loop_entries(program: &mut Program) {
    let has_loops = |function: &Function| {
        function.blocks.indices().any(|block| function.terminator(block).targets().any(|target| target <= block))
    };
    for function in program.functions.iter_mut().filter(|function| has_loops(function)) {
        let mut is_spilled = false;
        while let Some(entries) = outermost_entries(function) {
            if !std::mem::replace(&mut is_spilled, true) {
                spill_values(&mut program.pool, function);
            }
            add_header(&mut program.pool, function, &entries);
            verify_in_debug(function);
        }
    }
}

/// The ways into the first loop that has several.
fn outermost_entries(function: &Function) -> Option<Vec<BlockId>> {
    let cfg = Cfg::new(function);
    let first = cfg.bypassed_header()?;
    let reach = |neighbours: &dyn Fn(BlockId) -> Vec<BlockId>| {
        let (mut reached, mut worklist) = (FxHashSet::default(), vec![first]);
        while let Some(block) = worklist.pop() {
            if block >= first && reached.insert(block) {
                worklist.extend(neighbours(block));
            }
        }
        reached
    };
    let body = &reach(&|block| cfg.predecessors[block].to_vec())
        & &reach(&|block| function.terminator(block).targets().collect());
    let is_entry =
        |block: &BlockId| body.contains(block) && cfg.predecessors[*block].iter().any(|from| !body.contains(from));
    Some(function.blocks.indices().filter(is_entry).collect())
}

/// The new header opens paths that never run, on which a definition does not come before its uses.
fn spill_values(pool: &mut Pool, function: &mut Function) {
    let phis: Vec<_> = function.body().filter(|&id| function[id].op == Op::Phi).collect();
    let mut variables: Vec<_> = phis.into_iter().map(|phi| spill_phi(pool, function, phi)).collect();
    let (shared, mut spilled) = (values_used_elsewhere(function), FxHashMap::<InstId, InstId>::default());
    for block in function.blocks.indices().skip(1) {
        let own: Vec<_> = function[block].insts.iter().copied().filter(|id| shared.contains(id)).collect();
        for value in own {
            variables.push(function.new_variable(pool, function[value].ty, function[value].loc));
            spilled.insert(value, variables[variables.len() - 1]);
        }
    }
    reload_at_uses(pool, function, &spilled);
    rewrite(pool, function, |builder, id| {
        builder.place(id);
        if let Some(&variable) = spilled.get(&id) {
            builder.statement(Op::Store, operands![variable, id]);
        }
    });
    function.declare(variables);
}

fn add_header(pool: &mut Pool, function: &mut Function, entries: &[BlockId]) {
    let (predecessors, loc) = (function.predecessors(), function.terminator(entries[0]).loc);
    let wanted = function.new_variable(pool, Pool::U32, loc);
    function.declare([wanted]);
    let mut builder = Builder::new(pool, function, Function::ENTRY);
    builder.loc = loc;
    let header = builder.new_block();
    for (number, &entry) in (0..).zip(entries) {
        for &from in &predecessors[entry] {
            builder.block = builder.new_block();
            let number = builder.pool.index(number);
            builder.statement(Op::Store, operands![wanted, number]);
            builder.branch(header);
            builder.function.terminator_mut(from).retarget(entry, builder.block);
        }
    }
    builder.block = header;
    let mut args = operands![builder.value(Op::Load, Pool::U32, operands![wanted]), entries[0]];
    args.extend((0_u32..).zip(entries).skip(1).flat_map(|(number, &entry)| [number.into(), entry.into()]));
    builder.statement(Op::Switch, args);
    function.order_blocks();
}
