//! Makes one check of several in a row, so that the loads between them can be under way together.
//!
//! A check moves up to the one before it if nothing between them has an effect, and its condition needs no load from
//! there. If either fails, nobody can tell which.

use crate::ir::{BlockId, Effect, Function, Inst, InstId, Op, Operand, Pool, operands};
use index_vec::IndexVec;

/// Of the instructions that move up with one condition.
const MAX_MOVED: usize = 12;

/// Returns whether any were merged.
pub fn merge_checks(pool: &mut Pool, function: &mut Function) -> bool {
    if !function.insts.iter().any(Inst::is_panic) {
        return false;
    }
    let (predecessors, mut homes) = (function.predecessors(), function.homes());
    // For a block that only a check leads to, with no effect since, the block of the first check in the row.
    let mut leaders: IndexVec<BlockId, Option<BlockId>> = index_vec::index_vec![None; function.blocks.len()];
    let mut changed = false;
    for block in function.blocks.indices() {
        let Some((passes_if, onward)) = check_at(function, block) else { continue };
        let (&branch, body) = function[block].insts.split_last().expect("a block has a terminator");
        let is_quiet =
            body.iter().all(|&id| function[id].effect(pool) != Effect::Acts && !function[id].is_convergent(pool));
        let condition = function[branch].args[0];
        let moving = leaders[block].filter(|_| is_quiet).and_then(|leader| {
            let mut moved = Vec::new();
            gather(
                pool,
                function,
                &|id| homes.get(id).is_some_and(|&home| leaders[home] == Some(leader)),
                condition,
                &mut moved,
            )?;
            Some((leader, moved))
        });
        if predecessors[onward].len() == 1 {
            leaders[onward] = Some(moving.as_ref().map_or(block, |&(leader, _)| leader));
        }
        let Some((leader, moved)) = moving else { continue };
        for id in moved {
            function[homes[id]].insts.retain(|&other| other != id);
            let insts = &mut function[leader].insts;
            insts.insert(insts.len() - 1, id);
            homes[id] = leader;
        }
        add_condition(function, leader, condition, passes_if);
        function[branch].change(Op::Branch, operands![onward]);
        changed = true;
    }
    function.order_blocks();
    changed
}

/// Whether the block goes on if its condition holds, and where to.
fn check_at(function: &Function, block: BlockId) -> Option<(bool, BlockId)> {
    let branch = Some(function.terminator(block)).filter(|branch| branch.op == Op::BranchConditional)?;
    let only_panics = |to: BlockId| function[to].insts.len() == 1 && function.terminator(to).is_panic();
    let fails = branch.targets().position(only_panics)?;
    Some((fails == 1, branch.args[2 - fails].block()?))
}

/// Lists what has to move for the value to be there, operands first.
fn gather(
    pool: &Pool,
    function: &Function,
    is_late: &dyn Fn(InstId) -> bool,
    value: Operand,
    moved: &mut Vec<InstId>,
) -> Option<()> {
    let mut stack = vec![(value, false)];
    while let Some((value, is_ready)) = stack.pop() {
        let Some(id) = value.local().filter(|id| is_late(*id) && !moved.contains(id)) else { continue };
        let inst = &function[id];
        (inst.effect(pool) == Effect::None && !inst.may_divide_by_zero() && moved.len() + stack.len() < MAX_MOVED)
            .then_some(())?;
        if is_ready {
            moved.push(id);
        } else {
            stack.push((value, true));
            stack.extend(inst.args.iter().map(|&arg| (arg, false)));
        }
    }
    Some(())
}

fn add_condition(function: &mut Function, leader: BlockId, mut condition: Operand, passes_if: bool) {
    let Some((own_passes_if, _)) = check_at(function, leader) else { return };
    let Inst { loc, args, .. } = function.terminator(leader).clone();
    let mut add =
        |op, args| Operand::from(function.insert_before_terminator(leader, Inst::new(op, Pool::BOOL, args, loc)));
    if passes_if != own_passes_if {
        condition = add(Op::LogicalNot, operands![condition]);
    }
    let both = add(if own_passes_if { Op::LogicalAnd } else { Op::LogicalOr }, operands![args[0], condition]);
    function.terminator_mut(leader).args[0] = both;
}
