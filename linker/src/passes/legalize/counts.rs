//! Ends a loop that counts a signed integer up on `!=`, if it may run close to the greatest one.
//!
//! NVIDIA's driver can make a loop that never ends of one that tests `i < end` there.

use crate::ir::{BlockId, Cfg, Function, Inst, InstId, Op, Operand, Pool, is_loop_header, operands};

/// From a constant up to this, a loop takes too long to get there.
const SMALL_START: i64 = 1 << 30;

pub fn count_to_equality(pool: &mut Pool, function: &mut Function) {
    if !function.insts.iter().any(|inst| inst.op == Op::SLessThan) {
        return;
    }
    let cfg = Cfg::new(function);
    for header in function.blocks.indices().filter(|&block| is_loop_header(&cfg.predecessors, block)) {
        let Some((test, start, entry)) = counted(pool, function, &cfg, header) else { continue };
        let (end, loc) = (function[test].args[1], function[test].loc);
        let ty = function.type_of(pool, end);
        let runs =
            function.insert_before_terminator(entry, Inst::new(Op::SLessThan, Pool::BOOL, operands![start, end], loc));
        let last =
            function.insert_before_terminator(entry, Inst::new(Op::Select, ty, operands![runs, end, start], loc));
        (function[test].op, function[test].args[1]) = (Op::INotEqual, last.into());
    }
}

/// The header's `i < end`, the first `i`, and the block that brings it.
fn counted(pool: &Pool, function: &Function, cfg: &Cfg, header: BlockId) -> Option<(InstId, Operand, BlockId)> {
    let branch = Some(function.terminator(header)).filter(|branch| branch.op == Op::BranchConditional)?;
    let (test, body) = (branch.args[0], branch.args[1].block()?);
    let &[counter, end] = &function.defined_by(test, Op::SLessThan)?.args[..] else { return None };
    let phi = function.defined_by(counter, Op::Phi)?;
    let is_in_header = |value: Operand| value.local().is_some_and(|id| function[header].insts.contains(&id));
    let is_next = |value| {
        let sum = function.defined_by(value, Op::IAdd);
        sum.is_some_and(|sum| sum.args[0] == counter && matches!(pool.integer_value(sum.args[1]), Some((1, _))))
    };
    let (start, entry) = phi.incoming().find(|&(_, from)| from < header)?;
    let steps = phi.incoming().all(|(value, from)| from == entry || is_next(value) && cfg.dominates(body, from));
    let is_only_way_in =
        cfg.predecessors[body].iter().filter(|&&from| from < body).eq([&header]) && branch.args[2] != body.into();
    let is_safe = pool.integer_value(start).is_some_and(|(bits, width)| Pool::sign_extend(bits, width) < SMALL_START);
    let fits = is_in_header(counter) && !is_in_header(end) && function.type_of(pool, end) == phi.ty;
    (steps && is_only_way_in && fits && !is_safe).then_some((test.local()?, start, entry))
}
