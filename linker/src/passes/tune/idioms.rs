//! `core` spells `min`, `max`, `clamp` and `abs` of integers as comparisons. A GPU has an instruction for each.

use super::orders::Order;
use super::ranges::{Inputs, Ranges};
use crate::ir::{Builder, Function, Inst, InstId, Op, Operand, Operands, Pool, operands, rewrite};
use rspirv::spirv::GlslStd450Op as Glsl;

/// By view: the lesser, and the greater.
const EXTREMES: [[Glsl; 2]; 2] = [[Glsl::UMin, Glsl::UMax], [Glsl::SMin, Glsl::SMax]];

pub fn call(pool: &mut Pool, function: Glsl, arguments: &[Operand]) -> Operands {
    let head = operands![pool.textual(Op::ExtInstImport, "GLSL.std.450"), function as u32];
    head.into_iter().chain(arguments.iter().copied()).collect()
}

/// Returns whether there were any.
pub fn use_instructions(pool: &mut Pool, function: &mut Function) -> bool {
    let is_candidate = |inst: &Inst| inst.is_plain(Op::Select) && inst.ty == Pool::U32;
    let mut changed = false;
    if function.insts.iter().any(is_candidate) {
        rewrite(pool, function, |builder, id| {
            if is_candidate(&builder.function[id])
                && let Some(args) = recognize(builder, id)
            {
                builder.function[id].change(Op::ExtInst, args);
                changed = true;
            }
            builder.place(id);
        });
    }
    changed
}

fn recognize(builder: &mut Builder, id: InstId) -> Option<Operands> {
    let Builder { pool, function, .. } = builder;
    let &[Operand::Local(condition), then, otherwise] = &function[id].args[..] else { return None };
    let Order { left, right, view, .. } = Order::of(&function[condition], true)?;
    let [lesser, greater] = EXTREMES[view];
    if [then, otherwise] == [left, right] || [then, otherwise] == [right, left] {
        return Some(call(pool, if then == left { lesser } else { greater }, &[left, right]));
    }
    let is_negated = function.defined_by(then, Op::SNegate).is_some_and(|negation| negation.args[0] == left)
        || function.defined_by(then, Op::ISub).is_some_and(|negation| negation.args[..] == [right, left]);
    (view == 1 && otherwise == left && pool.index_value(right) == Some(0) && is_negated)
        .then(|| call(pool, Glsl::SAbs, &[left]))
}

/// `if x < low { low } else { x.min(high) }` is the greater of its arms, if the bounds are known to be in order.
pub fn finish_clamps(pool: &mut Pool, function: &mut Function, inputs: &Inputs) -> bool {
    let bounds = |inst: &Inst| {
        let &[Operand::Local(condition), low, capped] = &inst.args[..] else { return None };
        (inst.is_plain(Op::Select) && inst.ty == Pool::U32).then_some(())?;
        let Order { left, right, view, .. } = Order::of(&function[condition], true)?;
        let lesser = function
            .defined_by(capped, Op::ExtInst)
            .filter(|inner| inner.glsl_function(pool) == Some(EXTREMES[view][0]))?;
        (low == right && lesser.args[2..].contains(&left))
            .then(|| (low, lesser.args[if lesser.args[2] == left { 3 } else { 2 }], view))
    };
    let insts =
        function.blocks.iter_enumerated().flat_map(|(home, block)| block.insts.iter().map(move |&id| (home, id)));
    let mut clamps: Vec<_> = insts.filter_map(|(home, id)| Some((home, id, bounds(&function[id])?))).collect();
    if clamps.is_empty() {
        return false;
    }
    let mut ranges = Ranges::new(pool, function, inputs);
    clamps.retain(|&(home, _, (low, high, view))| ranges.of(low, home).0[view].1 <= ranges.of(high, home).0[view].0);
    for &(_, id, (low, _, view)) in &clamps {
        let args = call(pool, EXTREMES[view][1], &[function[id].args[2], low]);
        function[id].change(Op::ExtInst, args);
    }
    !clamps.is_empty()
}
