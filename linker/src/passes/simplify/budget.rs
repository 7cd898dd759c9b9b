//! Keeps inlining that is only an optimisation from making a function that the limits or the validator choke on.

use crate::ir::{Cfg, FunctionId, Loops, Program};
use index_vec::{IndexVec, index_vec};

/// The validator's time grows with the square of this.
const MAX_BLOCKS: usize = 4096;
const MAX_LOOP_NESTING: u32 = 32;

/// Takes back the choice of each function that, with all that is chosen below it, would take its caller too far.
pub fn keep_within_budget(program: &Program, callees_first: &[FunctionId], chosen: &mut IndexVec<FunctionId, bool>) {
    let mut sizes: IndexVec<FunctionId, (usize, u32)> = index_vec![(0, 0); program.functions.len()];
    for &id in callees_first.iter().filter(|&&id| program.functions[id].is_defined()) {
        let function = &program.functions[id];
        if !chosen[id] && !function.calls().any(|(_, callee)| chosen[callee]) {
            continue;
        }
        let depths = Loops::new(&program.pool, function, &Cfg::new(function)).depth;
        let (mut blocks, mut nesting) = (function.blocks.len(), depths.iter().copied().max().unwrap_or(0));
        for (block, &depth) in function.blocks.iter().zip(&depths) {
            for callee in block.insts.iter().filter_map(|&inst| function[inst].callee()) {
                let (more, deeper) = (sizes[callee].0.saturating_sub(1), sizes[callee].1);
                chosen[callee] &= (more == 0 || blocks + more <= MAX_BLOCKS) && depth + deeper <= MAX_LOOP_NESTING;
                if chosen[callee] {
                    (blocks, nesting) = (blocks + more, nesting.max(depth + deeper));
                }
            }
        }
        sizes[id] = (blocks, nesting);
    }
}
