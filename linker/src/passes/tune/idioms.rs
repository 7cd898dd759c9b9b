//! `core` spells `min`, `max`, `clamp` and `abs` of integers as comparisons. A GPU has an instruction for each.

use super::ranges::Order;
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
    if view == 1 && otherwise == left && pool.index_value(right) == Some(0) && is_negated {
        return Some(call(pool, Glsl::SAbs, &[left]));
    }
    // `if x < low { low } else { x.min(high) }`, with bounds that are known to be in order.
    let capped =
        function.defined_by(otherwise, Op::ExtInst).filter(|inner| inner.glsl_function(pool) == Some(lesser))?;
    let high = capped.args[if capped.args[2] == left { 3 } else { 2 }];
    let number =
        |bound| pool.index_value(bound).map(|bits| if view == 1 { bits.cast_signed().into() } else { i64::from(bits) });
    (then == right && capped.args[2..].contains(&left) && number(right)? <= number(high)?)
        .then(|| call(pool, greater, &[otherwise, right]))
}
