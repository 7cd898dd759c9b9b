//! Gives a function the structured control flow that SPIR-V demands.
//!
//! `chains` drops blocks that would only cost flags, `exits` settles how it is left, `plan` which loop each block lies
//! in, `lay_out` builds the selections and loops, and `repair` restores SSA form. No instruction is copied, and
//! invocations meet again as early as they can.
//!
//! Needs legal pointers. Removes the anchors. Nothing that changes edges may run afterwards.

mod chains;
mod constructs;
mod exits;
mod flight;
mod lay_out;
mod plan;
mod repair;

use super::spill::spill_phi;
use super::verify_in_debug;
use super::workgroup_loops::WorkgroupUse;
use crate::diagnostic::{Callers, Diagnostic, Result};
use crate::ir::{Cfg, Convergent, Function, InstId, Pool, Program, Wait, is_loop_header};
use crate::limits;
use constructs::Constructs;
use rustc_hash::FxHashSet;

pub fn structurize(program: &mut Program) -> Result<()> {
    let order = program.live_functions();
    let convergent = Convergent::new(program, &order);
    let workgroup_use = WorkgroupUse::new(program, &order);
    let exits = exits::Exits::new(program, &order);
    let outcomes = program.edit_in_parallel(&order, Wait::ForCallees, |pool, id, function, others| {
        chains::skip_long_chains(pool, function);
        let at_risk =
            if workgroup_use.function(id) { workgroup_use.counters_at_risk(pool, function) } else { Vec::new() };
        let of_callee = |callee| others.changed(callee).map_or(0, |&(_, (early_returns, _))| early_returns);
        let early_returns = exits.arrange(id, pool, function, &of_callee);
        (early_returns, structurize_function(pool, function, &convergent, &at_risk))
    });
    for (id, (_, structured)) in outcomes {
        if let Err(reason) = structured {
            let loc = program.functions[id].loc;
            return Err(Callers::new(program, &program.entry_points).locate(Diagnostic::new(reason), id, loc).into());
        }
    }
    Ok(())
}

fn structurize_function(
    pool: &mut Pool,
    function: &mut Function,
    convergent: &Convergent,
    at_risk: &[InstId],
) -> Result<(), String> {
    if function.blocks.len() == 1 {
        function.remove_anchors(pool);
        return Ok(());
    }
    let plan = plan::Plan::new(pool, function, convergent, at_risk)?;
    let (mut variables, mut fleeting) = (Vec::new(), FxHashSet::default());
    let predecessors = function.predecessors();
    for block in function.blocks.indices() {
        for phi in function.phis(block).collect::<Vec<_>>() {
            let variable = spill_phi(pool, function, phi);
            variables.push(variable);
            fleeting.extend((!is_loop_header(&predecessors, block)).then_some(variable));
        }
    }
    variables.extend(lay_out::lay_out(pool, function, &plan));
    function.declare(variables);
    fleeting.extend(repair::restore_dominance(pool, function));
    repair::tidy(pool, function, &fleeting);
    verify_in_debug(function);
    if Constructs::new(function, &Cfg::new(function)).greatest_depth() > limits::CONTROL_NESTING {
        return Err(too_deep());
    }
    repair::fetch_subgroup_operands(pool, function);
    Ok(())
}

fn too_deep() -> String {
    format!("control flow passes the nesting limit of {}", limits::CONTROL_NESTING)
}
