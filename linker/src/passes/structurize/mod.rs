//! Gives a function the structured control flow that SPIR-V demands.
//!
//! SPIR-T does the structuring, but sees only a `skeleton`: straight runs of blocks as opaque markers,
//! with no values. `lift` lays the real instructions out along the tree that comes back, and `repair`
//! restores SSA form. So SPIR-T's cost does not grow with the amount of straight code, and its own
//! way back to SPIR-V, which leaves loops through flags and undefined phis, is not used.
//!
//! Needs legal pointers. Nothing that changes edges may run afterwards.

mod constructs;
mod lift;
mod repair;
mod skeleton;

use super::spill::spill_phi;
use super::verify_in_debug;
use crate::diagnostic::{Callers, Diagnostic, Result};
use crate::ir::{Cfg, Function, Pool, Program, is_loop_header};
use crate::limits;
use constructs::Constructs;
use rustc_hash::FxHashSet;

/// SPIR-T parses its grammar on first use, which another thread can get out of the way.
pub fn warm_up() {
    let _ = spirt::spv::spec::Spec::get();
}

pub fn structurize(program: &mut Program) -> Result<()> {
    let context = spirt::Context::new();
    for id in program.live_functions() {
        if let Err(reason) = program.edit(id, |pool, function, _| structurize_function(&context, pool, function)) {
            let loc = program.functions[id].loc;
            return Err(Callers::new(program, &program.entry_points).locate(Diagnostic::new(reason), id, loc).into());
        }
    }
    Ok(())
}

/// Fails past a limit, and on a loop with several entries, which Rust cannot express.
fn structurize_function(context: &spirt::Context, pool: &mut Pool, function: &mut Function) -> Result<(), String> {
    if function.blocks.len() == 1 {
        return Ok(());
    }
    let skeleton = skeleton::Skeleton::new(context, function)?;
    let (mut variables, mut fleeting) = (Vec::new(), FxHashSet::default());
    let predecessors = function.predecessors();
    for block in function.blocks.indices() {
        for phi in function.phis(block).collect::<Vec<_>>() {
            let variable = spill_phi(pool, function, phi);
            variables.push(variable);
            fleeting.extend((!is_loop_header(&predecessors, block)).then_some(variable));
        }
    }
    variables.extend(lift::lift(context, pool, function, &skeleton));
    function.declare(variables);
    fleeting.extend(repair::restore_dominance(pool, function));
    repair::tidy(pool, function, &fleeting);
    verify_in_debug(function);
    if Constructs::new(function, &Cfg::new(function)).greatest_depth() > limits::CONTROL_NESTING {
        return Err(format!("control flow passes the nesting limit of {}", limits::CONTROL_NESTING));
    }
    Ok(())
}
