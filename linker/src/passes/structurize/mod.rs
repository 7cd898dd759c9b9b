//! Gives a function the structured control flow that SPIR-V demands.
//!
//! SPIR-T does the structuring, but sees only a `skeleton`: straight runs of blocks as opaque markers,
//! with no values. `lift` lays the real instructions out along the tree that comes back, and `repair`
//! restores SSA form. So SPIR-T's cost does not grow with the amount of straight code, and its own
//! way back to SPIR-V, which leaves loops through flags and undefined phis, is not used.
//!
//! Needs legal pointers. Nothing that changes edges may run afterwards.

mod lift;
mod repair;
mod skeleton;

use super::spill::spill_phi;
use crate::ir::{Function, Op, Pool};

/// SPIR-T parses its grammar on first use, which another thread can get out of the way.
pub fn warm_up() {
    let _ = spirt::spv::spec::Spec::get();
}

/// Fails on a loop with several entries, which Rust cannot express.
pub fn structurize(context: &spirt::Context, pool: &mut Pool, function: &mut Function) -> Result<(), &'static str> {
    if function.blocks.len() == 1 {
        return Ok(());
    }
    let skeleton =
        skeleton::Skeleton::new(context, function).ok_or("a loop with more than one entry cannot be structured")?;
    let phis: Vec<_> = function.body().filter(|&id| function[id].op == Op::Phi).collect();
    let mut variables: Vec<_> = phis.into_iter().map(|phi| spill_phi(pool, function, phi)).collect();
    variables.extend(lift::lift(context, pool, function, &skeleton));
    function.declare(variables);
    repair::restore_dominance(pool, function);
    repair::tidy(pool, function);
    super::check(function);
    Ok(())
}
