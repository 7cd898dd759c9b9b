//! Makes Rust's checks cheap, and its idioms the GPU's own instructions. Nothing here is needed for a valid module.
//!
//! Every write before a panic still happens, none after it does, and no access leaves its buffer.

mod bounds;
mod checks;
mod compact;
mod extremes;
mod hoist;
mod idioms;
mod loads;
mod loops;
mod neighbours;
mod orders;
mod ranges;
mod versions;

pub use compact::compact;

use super::simplify::{select_early, simplify};
use crate::ir::{Function, Op, Pool, Program, Wait};
use crate::options::AbortStrategy;
use ranges::{Inputs, Ranges};

/// A check moves out of one loop in each round.
const MAX_ROUNDS: usize = 3;

pub fn tune(program: &mut Program, strategy: AbortStrategy) {
    let inputs = Inputs::new(program);
    program.edit_in_parallel(&program.live_functions(), Wait::ForNothing, |pool, _, function, _| {
        if select_early(pool, function) {
            simplify(pool, function);
        }
        let mut changed = idioms::use_instructions(pool, function) | loops::compare_by_order(pool, function);
        changed |= idioms::finish_clamps(pool, function, &inputs) | decide_comparisons(pool, function, &inputs);
        // They were kept until now for what they tell of ranges.
        for panic in function.insts.iter_mut().filter(|inst| inst.is_panic() && strategy == AbortStrategy::Unreachable)
        {
            panic.args.clear();
            changed = true;
        }
        if changed {
            simplify(pool, function);
        }
        let mut repeat = |rounds, step: &dyn Fn(&mut Pool, &mut Function) -> bool| {
            for _ in 0..rounds {
                if !step(pool, function) {
                    break;
                }
                simplify(pool, function);
            }
        };
        // Unless panics print, it does not matter which of two happens.
        let rounds = if strategy == AbortStrategy::Silent { MAX_ROUNDS } else { 0 };
        repeat(rounds, &|pool, function| checks::move_out_of_loops(pool, function, &inputs, false));
        repeat(1, &versions::add_unchecked_copies);
        repeat(rounds, &|pool, function| checks::move_out_of_loops(pool, function, &inputs, true));
        repeat(rounds.min(1), &neighbours::merge_checks);
        repeat(1, &|pool, function| loads::reuse_whole_loads(pool, function));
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
