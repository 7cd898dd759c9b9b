//! Sends the jumps into a long chain of empty blocks straight to its end.
//!
//! rustc leaves such a block for each scope that a `break` leaves, and each would need a flag of its own.

use crate::ir::{BlockId, Function, InstId, Op, Pool, is_loop_header, sweep};
use index_vec::{IndexVec, index_vec};

/// The flags of a shorter one cost little.
const LONG: u32 = 16;

pub fn skip_long_chains(pool: &Pool, function: &mut Function) {
    let is_empty = |block: BlockId| function[block].insts.len() == function.phis(block).count() + 1;
    let only_branches = |&block: &BlockId| function.terminator(block).op == Op::Branch && is_empty(block);
    if function.blocks.indices().filter(only_branches).count() < LONG as usize {
        return;
    }
    let predecessors = function.predecessors();
    let mut uses: IndexVec<InstId, u32> = index_vec![0; function.insts.len()];
    function.body().flat_map(|id| &function[id].args).filter_map(|arg| arg.local()).for_each(|id| uses[id] += 1);

    // For each link of a chain, how many lead up to it and include it.
    let mut lengths: IndexVec<BlockId, u32> = index_vec![0; function.blocks.len()];
    for block in function.blocks.indices().skip(1).filter(only_branches) {
        let Some(target) = function.terminator(block).targets().next() else { continue };
        let is_passed_on = |phi: InstId| {
            uses[phi] == 1 && function.phis(target).any(|next| function[next].value_from(block) == Some(phi.into()))
        };
        let is_in_between = !is_loop_header(&predecessors, block) && !is_loop_header(&predecessors, target);
        if is_in_between && function.phis(block).all(is_passed_on) {
            lengths[block] = 1 + predecessors[block].iter().map(|&from| lengths[from]).max().unwrap_or(0);
        }
    }
    if lengths.iter().all(|&length| length < LONG) {
        return;
    }
    for block in function.blocks.indices().rev() {
        if lengths[block] >= LONG && skip(function, block, &predecessors[block]) {
            let links: Vec<_> = predecessors[block].iter().copied().filter(|&from| lengths[from] > 0).collect();
            links.into_iter().for_each(|link| lengths[link] = LONG);
        }
    }
    function.order_blocks();
    sweep(pool, function);
}

/// Returns whether it could: a phi takes only one value from each block.
fn skip(function: &mut Function, block: BlockId, sources: &[BlockId]) -> bool {
    let Some(target) = function.terminator(block).targets().next() else { return false };
    if sources.iter().any(|&from| function.terminator(from).targets().any(|to| to == target)) {
        return false;
    }
    function.skip_bindings(block, target, false);
    function.jump_past(block, target, sources);
    true
}
