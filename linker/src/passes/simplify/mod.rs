//! Simplifies one function until nothing more comes of it. Each step opens work for the others:
//! promoting a variable shows constants, folding them removes edges, and that frees more variables.
//!
//! `inline`, `parameters` and `rotate` are passes of their own, which simplify what they have changed.

mod addresses;
mod algebra;
mod anchors;
mod budget;
mod composites;
mod facts;
mod flatten;
mod fold;
mod inline;
mod merge_blocks;
mod parameters;
mod promote;
mod rewrite;
mod rotate;
mod scalars;
mod select;
mod select_early;
mod skip_blocks;
mod split_memory;
mod split_phis;
mod split_variables;
mod thread;
mod unroll;

pub use anchors::{drop_anchors_of_plain_calls, drop_anchors_of_plain_loops};
pub use inline::{inline_for_legality, inline_single_calls, inline_small};
pub use parameters::{propagate_arguments, remove_unused_parameters};
pub use rotate::rotate_loops;

pub(super) use flatten::flatten;
pub(super) use fold::remove_trivial_phis;
pub(super) use merge_blocks::merge_blocks;
pub(super) use promote::{promote, promote_fleeting};
pub(super) use select_early::select_early;
#[cfg(test)]
pub(super) use {
    select::convert_to_selects, skip_blocks::skip_empty_blocks, split_phis::split_phis,
    split_variables::split_variables, thread::thread_jumps,
};

use super::verify_in_debug;
use crate::ir::{Function, Op, Pool, Traits, sweep};

/// Real code settles in a handful. The bound keeps the cost linear on code that would not.
const MAX_ROUNDS: usize = 40;

pub fn simplify(pool: &mut Pool, function: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        let mut promoted_address = false;
        if function.has_variables() {
            split_memory::split_memory(pool, function);
            split_variables::split_variables(pool, function);
            promote(pool, function);
            // Such a variable may have been all that let another one's address escape.
            promoted_address =
                function.insts.iter().any(|inst| inst.op == Op::Nop && pool.has(inst.ty, Traits::ADDRESS));
        }
        let folded = fold::fold(pool, function);
        sweep(pool, function);
        verify_in_debug(function);
        let freed_variables = (folded.freed_pointers || promoted_address) && function.has_variables();
        if !(reshape(pool, function) | freed_variables | folded.more_to_fold || unroll::unroll_loops(pool, function)) {
            return;
        }
    }
    sweep(pool, function);
}

/// Returns whether anything changed.
fn reshape(pool: &mut Pool, function: &mut Function) -> bool {
    let split = split_phis::split_phis(pool, function);
    if function.blocks.len() == 1 {
        return split;
    }
    let tidied = skip_blocks::skip_empty_blocks(function) | merge_blocks(function);
    // Selects come last, since they would hide the phis that the other two work on.
    split || thread::thread_jumps(pool, function) || select::convert_to_selects(pool, function) || tidied
}

/// The part of simplifying that makes no new variables or pointers, for after those have their types.
pub fn fold_values(pool: &mut Pool, function: &mut Function) {
    fold::fold(pool, function);
    sweep(pool, function);
    verify_in_debug(function);
}
