//! Where a select only tests a phi of constants, each predecessor makes the choice. The tag of an `Option` that
//! `unwrap_or` takes apart is then no longer carried out of a search.
//!
//! Only `tune` runs it, since a debugger has no such `Option` to show afterwards.

use super::scalars::evaluate;
use crate::ir::{BlockId, Function, Inst, InstId, Op, Operand, Operands, Pool, is_loop_header};

/// Phis are searched by predecessor.
const MAX_EDGES: usize = 64;

/// Returns whether any select became a phi.
pub fn select_early(pool: &mut Pool, function: &mut Function) -> bool {
    let is_candidate = |function: &Function, id: InstId| {
        let inst = &function[id];
        inst.is_plain(Op::Select) && inst.args[1..].iter().any(|&arm| function.defined_by(arm, Op::Phi).is_some())
    };
    let selects: Vec<_> = function.body().filter(|&id| is_candidate(function, id)).collect();
    if selects.is_empty() {
        return false;
    }
    let (predecessors, homes, mut changed) = (function.predecessors(), function.homes(), false);
    for select in selects {
        let block = homes[select];
        if is_loop_header(&predecessors, block) || predecessors[block].len() > MAX_EDGES {
            continue;
        }
        let is_own_phi = |id: InstId| function[id].is_plain(Op::Phi) && homes.get(id) == Some(&block);
        if let Some(args) = choices(pool, function, &function[select], &predecessors[block], is_own_phi) {
            let phi = function.insts.push(Inst::new(Op::Phi, function[select].ty, args, function[select].loc));
            function[block].insts.insert(0, phi);
            function.replace(select, phi.into());
            changed = true;
        }
    }
    changed
}

fn choices(
    pool: &mut Pool,
    function: &Function,
    select: &Inst,
    predecessors: &[BlockId],
    is_own_phi: impl Fn(InstId) -> bool,
) -> Option<Operands> {
    let test = &function[select.args[0].local()?];
    (pool.is_scalar(select.ty) && test.is_plain(test.op)).then_some(())?;
    let mut args = Operands::new();
    for &from in predecessors {
        let on_edge = |value: Operand| match value {
            Operand::Local(id) => is_own_phi(id).then(|| function[id].value_from(from))?,
            constant => Some(constant),
        };
        let condition = match test.op {
            Op::IEqual | Op::INotEqual => {
                evaluate(pool, test.op, test.ty, &[on_edge(test.args[0])?, on_edge(test.args[1])?])?
            }
            _ => on_edge(select.args[0])?,
        };
        let arm = select.args[if Pool::boolean_value(condition)? { 1 } else { 2 }];
        args.extend([on_edge(arm)?, from.into()]);
    }
    Some(args)
}
