//! Jump threading: where a block only tests a phi, each predecessor that brings a constant goes
//! straight to the outcome. This is what turns `Option`s and iterators back into plain branches.
//!
//! The block's phis no longer dominate their uses, so they become variables for `promote`.

use super::scalars::evaluate;
use crate::ir::{Block, BlockId, Function, Inst, InstId, Op, Operand, Operands, Pool, is_loop_header, operands};
use crate::passes::spill::{reload_at_uses, spill_phi, values_used_elsewhere};

/// Instructions between the phis and the branch, such as a conversion and a comparison.
const MAX_STEPS: usize = 3;

/// Returns whether any edge was threaded.
pub fn thread_jumps(pool: &mut Pool, function: &mut Function) -> bool {
    let predecessors = function.predecessors();
    let mut plans: Vec<_> = (function.blocks.indices())
        .filter(|&block| !is_loop_header(&predecessors, block))
        .filter_map(|block| Some((block, outcomes(pool, function, block)?)))
        .collect();
    if plans.is_empty() {
        return false;
    }
    let shared = values_used_elsewhere(function);
    plans.retain(|&(block, _)| {
        function[block].insts.iter().all(|id| function[*id].op == Op::Phi || !shared.contains(id))
    });

    if plans.is_empty() {
        return false;
    }

    for (block, outcomes) in &plans {
        for &(from, target) in outcomes {
            let branch = Inst::new(Op::Branch, Pool::VOID, operands![target], function.terminator(from).loc);
            let branch = function.insts.push(branch);
            function.variables.append(branch, function.bindings_in(*block));
            let bypass = function.blocks.push(Block { insts: vec![branch], merge: None });
            function.terminator_mut(from).retarget(*block, bypass);
            function.share_incoming(target, *block, bypass);
        }
    }
    let phis: Vec<_> = plans.iter().flat_map(|&(block, _)| function.phis(block)).collect();
    let variables: Vec<_> = phis.iter().map(|&phi| spill_phi(pool, function, phi)).collect();
    reload_at_uses(pool, function, &phis.into_iter().zip(variables.iter().copied()).collect());
    function.declare(variables);
    function.order_blocks();
    true
}

/// The predecessors for which the block's branch is decided, each with where it leads.
fn outcomes(pool: &mut Pool, function: &Function, block: BlockId) -> Option<Vec<(BlockId, BlockId)>> {
    let branch = function.terminator(block);
    let phis: Vec<_> =
        matches!(branch.op, Op::BranchConditional | Op::Switch).then(|| function.phis(block).collect())?;
    let steps = &function[block].insts[phis.len()..function[block].insts.len() - 1];
    let is_plain = |&id: &InstId| function[id].is_plain(function[id].op);
    if phis.is_empty() || steps.len() > MAX_STEPS || !function[block].insts.iter().all(is_plain) {
        return None;
    }
    let inputs = || steps.iter().flat_map(|&step| &function[step].args).chain(&branch.args[..1]);
    let tested = *phis.iter().find(|&&phi| inputs().any(|&arg| arg == phi.into()))?;
    let outcome = |(value, from)| {
        let mut known = vec![(Operand::Local(tested), value)];
        let look_up =
            |known: &[(Operand, Operand)], arg| known.iter().find(|pair| pair.0 == arg).map_or(arg, |pair| pair.1);
        for &step in steps {
            let Inst { op, ty, args, .. } = &function[step];
            let args: Operands = args.iter().map(|&arg| look_up(&known, arg)).collect();
            known.push((step.into(), evaluate(pool, *op, *ty, &args)?));
        }
        Some((from, branch.target_for(pool, look_up(&known, branch.args[0]))?))
    };
    Some(function[tested].incoming().filter_map(outcome).collect::<Vec<_>>()).filter(|outcomes| !outcomes.is_empty())
}
