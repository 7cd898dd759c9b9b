//! Copies of a loop, which is given as its blocks in order. No pointer that it derives may be used after it.

use super::spill::{reload_at_uses, spill_phi};
use crate::ir::{Block, BlockId, Function, Inst, InstId, Op, Operand, Pool, operands};
use rustc_hash::{FxHashMap, FxHashSet};

/// Passes through variables all that goes around the loops, and all that comes out of them.
pub fn spill_loops(pool: &mut Pool, function: &mut Function, loops: &[&[BlockId]]) {
    let mut variables = Vec::new();
    for blocks in loops {
        let exits = blocks
            .iter()
            .flat_map(|&block| function.terminator(block).targets())
            .filter(|target| !blocks[1..].contains(target));
        for block in exits.collect::<Vec<_>>() {
            let phis: Vec<_> = function.phis(block).collect();
            variables.extend(phis.into_iter().map(|phi| spill_phi(pool, function, phi)));
        }
    }
    let loop_of: FxHashMap<_, _> = loops
        .iter()
        .enumerate()
        .flat_map(|(number, blocks)| blocks.iter().map(move |&block| (block, number)))
        .collect();
    let homes = function.homes();
    let uses =
        function.body().flat_map(|user| function[user].args.iter().filter_map(move |arg| Some((user, arg.local()?))));
    let leaves = |&(user, used): &(InstId, InstId)| {
        loop_of.get(&homes[used]).is_some_and(|own| loop_of.get(&homes[user]) != Some(own))
    };
    let mut seen = FxHashSet::default();
    let leaving: Vec<_> = uses.filter(leaves).map(|(_, used)| used).filter(|&used| seen.insert(used)).collect();
    let spilled =
        leaving.iter().map(|&value| (value, function.new_variable(pool, function[value].ty, function[value].loc)));
    let spilled: FxHashMap<_, _> = spilled.collect();
    reload_at_uses(pool, function, &spilled);
    for value in leaving {
        let (block, loc) = (homes[value], function[value].loc);
        let store = function.insts.push(Inst::new(Op::Store, Pool::VOID, operands![spilled[&value], value], loc));
        let after = function[block].insts.iter().position(|&id| id == value).map_or(0, |position| position + 1);
        let position = after.max(function.phis(block).count());
        function[block].insts.insert(position, store);
        variables.push(spilled[&value]);
    }
    function.declare(variables);
}

/// Returns the header of a copy whose way back leads to `next`. The other blocks follow it. Needs [`spill_loops`].
pub fn copy_body(function: &mut Function, blocks: &[BlockId], next: BlockId) -> BlockId {
    let first_block = function.blocks.next_idx();
    let originals: Vec<_> = blocks.iter().flat_map(|&block| function[block].insts.clone()).collect();
    let copies: FxHashMap<_, _> =
        originals.iter().enumerate().map(|(at, &id)| (id, function.insts.next_idx() + at)).collect();
    for id in originals {
        let mut copy = function[id].clone();
        for arg in &mut copy.args {
            *arg = match *arg {
                Operand::Local(used) => copies.get(&used).map_or(*arg, |&copy| copy.into()),
                Operand::Block(block) if block == blocks[0] && copy.op != Op::Phi => next.into(),
                Operand::Block(block) => blocks.binary_search(&block).map_or(*arg, |at| (first_block + at).into()),
                other => other,
            };
        }
        function.insts.push(copy);
    }
    function.variables.copy(&copies);
    for &block in blocks {
        let insts = function[block].insts.iter().map(|id| copies[id]).collect();
        function.blocks.push(Block { insts, merge: None });
    }
    first_block
}
