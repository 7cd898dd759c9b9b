//! Makes Rust's checks cheap, and its idioms the GPU's own instructions. Nothing here is needed for a valid module.
//!
//! Every write before a panic still happens, none after it does, and no access leaves its buffer.

mod checks;
mod idioms;
mod loads;
mod loops;
mod ranges;

use super::simplify::simplify;
use crate::ir::{Function, Op, Pool, Program};
use ranges::{Inputs, Ranges};

/// A check moves out of one loop in each round.
const MAX_ROUNDS: usize = 3;

/// `may_move_panics` says that it does not matter which of two panics happens, since neither prints.
pub fn tune(program: &mut Program, may_move_panics: bool) {
    let inputs = Inputs::new(program);
    program.edit_live(|pool, function| {
        let mut changed = idioms::use_instructions(pool, function) | loops::compare_by_order(pool, function);
        changed |= idioms::finish_clamps(pool, function, &inputs) | decide_comparisons(pool, function, &inputs);
        for round in 0..=MAX_ROUNDS {
            if std::mem::take(&mut changed) {
                simplify(pool, function);
            } else if round > 0 {
                break;
            }
            changed = may_move_panics && round < MAX_ROUNDS && checks::move_out_of_loops(pool, function, &inputs);
        }
        if loads::reuse_whole_loads(pool, function) {
            simplify(pool, function);
        }
    });
}

/// Returns whether any was decided by the ranges of its operands.
fn decide_comparisons(pool: &mut Pool, function: &mut Function, inputs: &Inputs) -> bool {
    let is_comparison = |op| (Op::IEqual..=Op::SLessThanEqual).contains(&op);
    if !function.insts.iter().any(|inst| is_comparison(inst.op)) {
        return false;
    }
    let mut ranges = Ranges::new(pool, function, inputs);
    let insts =
        function.blocks.iter_enumerated().flat_map(|(home, block)| block.insts.iter().map(move |&id| (home, id)));
    let comparisons = insts.filter(|&(_, id)| is_comparison(function[id].op) && function[id].ty == Pool::BOOL);
    let decided: Vec<_> =
        comparisons.filter_map(|(home, id)| Some((id, ranges.decide(&function[id], home)?))).collect();
    decided.iter().for_each(|&(id, holds)| function.replace(id, Pool::boolean(holds)));
    !decided.is_empty()
}
