//! Folding rules that look through one or two integer operations. Lengths of subslices, conversions between widths
//! and bytes that are taken out of a word and put back all come out of them.

use super::rewrite::Rewrite;
use crate::ir::{Function, Inst, Op, Operand, Pool, operands};

/// How far [`upper_bound`] looks.
const MAX_DEPTH: u8 = 4;

pub fn rewrite(pool: &mut Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    let (left, right) = (*inst.args.first()?, inst.args.get(1).copied());
    // Mixed signs, which rust-gpu's front end has, would leave a result of the wrong type.
    let ty = function.type_of(pool, left);
    let (width, _) = pool.integer_type(ty).filter(|&(_, signed)| !signed)?;
    let constant = |value: Operand| pool.integer_value(value).map(|(bits, _)| bits);
    let inner = |op| function.defined_by(left, op).filter(|inner| function.type_of(pool, inner.args[0]) == ty);
    let bound = upper_bound(pool, function, left, 0);
    let decided = |holds| Some(Rewrite::Value(Pool::boolean(holds)));
    match (inst.op, right, right.and_then(constant)) {
        (Op::UConvert, ..) => convert(pool, function, inst, width),
        (Op::IEqual | Op::ULessThanEqual | Op::UGreaterThanEqual, Some(right), _) if left == right => decided(true),
        (Op::INotEqual | Op::ULessThan | Op::UGreaterThan, Some(right), _) if left == right => decided(false),
        (Op::ULessThan | Op::INotEqual, _, Some(limit)) if bound < limit => decided(true),
        (Op::UGreaterThanEqual | Op::IEqual, _, Some(limit)) if bound < limit => decided(false),
        (Op::ULessThanEqual | Op::UGreaterThan, _, Some(limit)) if bound <= limit => {
            decided(inst.op == Op::ULessThanEqual)
        }
        (Op::ULessThanEqual | Op::UGreaterThan, ..) if constant(left) == Some(0) => {
            decided(inst.op == Op::ULessThanEqual)
        }
        (Op::IEqual | Op::INotEqual, Some(right), None) => cancel(pool, function, inst.op, left, right),
        _ if inst.ty != ty => None,
        (Op::BitwiseAnd, _, Some(mask)) if bound <= mask && mask.wrapping_add(1) & mask == 0 => {
            Some(Rewrite::Value(left))
        }
        (Op::ShiftRightLogical, _, Some(amount)) if amount < width.into() && bound >> amount == 0 => {
            pool.integer(ty, 0).map(Rewrite::Value)
        }
        (Op::ISub, Some(right), _) if left == right => pool.integer(ty, 0).map(Rewrite::Value),
        (Op::ISub, Some(right), _) if let Some(sum) = inner(Op::IAdd).filter(|sum| sum.args.contains(&right)) => {
            Some(sum.args[usize::from(sum.args[0] == right)])
                .filter(|&rest| function.type_of(pool, rest) == ty)
                .map(Rewrite::Value)
        }
        (Op::ISub, Some(right), None) => {
            let rest = taken_from(pool, function, right, left)?;
            (function.type_of(pool, rest) == ty).then_some(Rewrite::Value(rest))
        }
        // An offset in bytes, turned back into an index.
        (Op::UDiv, _, Some(divisor)) => {
            let &[index, factor] = &inner(Op::IMul)?.args[..] else { return None };
            let factor = constant(factor).filter(|factor| factor.checked_rem(divisor) == Some(0))?;
            let most = u128::from(upper_bound(pool, function, index, 0)) * u128::from(factor);
            (most >> width == 0).then_some(())?;
            Some(Rewrite::Inst(Op::IMul, operands![index, pool.integer(ty, factor / divisor)?]))
        }
        (Op::IMul, _, Some(second)) => {
            let inner = inner(Op::IMul)?;
            let total = constant(inner.args[1])?.wrapping_mul(second);
            Some(Rewrite::Inst(Op::IMul, operands![inner.args[0], pool.integer(ty, total)?]))
        }
        (Op::IAdd | Op::ISub, _, Some(second)) => {
            let inner = inner(Op::IAdd).or(inner(Op::ISub))?;
            let signed = |op, bits: u64| if op == Op::IAdd { bits } else { bits.wrapping_neg() };
            let total = signed(inner.op, constant(inner.args[1])?).wrapping_add(signed(inst.op, second));
            Some(Rewrite::Inst(Op::IAdd, operands![inner.args[0], pool.integer(ty, total)?]))
        }
        _ => None,
    }
}

/// `a + x == b + x` is `a == b`. An iterator over a row of an array compares so, with the row's start for `x`.
fn cancel(pool: &mut Pool, function: &Function, op: Op, left: Operand, right: Operand) -> Option<Rewrite> {
    let ty = function.type_of(pool, left);
    let terms = |value| {
        let sum = function.defined_by(value, Op::IAdd).map(|sum| [sum.args[0], sum.args[1]]);
        sum.filter(|terms| terms.iter().all(|&term| function.type_of(pool, term) == ty))
    };
    let (lefts, rights) = (terms(left), terms(right));
    lefts.or(rights).filter(|_| function.type_of(pool, right) == ty)?;
    let zero = pool.integer(ty, 0)?;
    let orders = |whole, terms: Option<[Operand; 2]>| {
        terms.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]).chain([[whole, zero]])
    };
    orders(left, lefts).filter(|[shared, _]| shared.local().is_some()).find_map(|[shared, a]| {
        let [_, b] = orders(right, rights).find(|&[other, _]| other == shared)?;
        Some(Rewrite::Inst(op, operands![a, b]))
    })
}

/// `amount`, if `value` is `whole - amount`. A constant may have been added in negated form.
pub fn taken_from(pool: &mut Pool, function: &Function, value: Operand, whole: Operand) -> Option<Operand> {
    let inst = function.defined_by(value, Op::ISub).or(function.defined_by(value, Op::IAdd))?;
    (inst.args[0] == whole).then_some(())?;
    if inst.op == Op::ISub {
        return Some(inst.args[1]);
    }
    let (added, _) = pool.integer_value(inst.args[1])?;
    pool.integer(inst.ty, added.wrapping_neg())
}

fn convert(pool: &Pool, function: &Function, inst: &Inst, middle: u32) -> Option<Rewrite> {
    let source = function.defined_by(inst.args[0], Op::UConvert)?.args[0];
    let (from, (to, _)) = (function.type_of(pool, source), pool.integer_type(inst.ty)?);
    let (first, _) = pool.integer_type(from)?;
    let loses_nothing = middle >= first.min(to) || upper_bound(pool, function, source, 0) >> middle == 0;
    match () {
        () if !loses_nothing => None,
        () if from == inst.ty => Some(Rewrite::Value(source)),
        () => (first != to).then(|| Rewrite::Inst(Op::UConvert, operands![source])),
    }
}

/// The largest unsigned value that an integer can have, as far as a short look tells.
pub fn upper_bound(pool: &Pool, function: &Function, value: Operand, depth: u8) -> u64 {
    let all = pool.integer_type(function.type_of(pool, value)).map_or(u64::MAX, |(width, _)| u64::MAX >> (64 - width));
    let Some(inst) = value.local().map(|id| &function[id]).filter(|inst| depth < MAX_DEPTH && inst.is_plain(inst.op))
    else {
        return pool.integer_value(value).map_or(all, |(bits, _)| bits);
    };
    let bound = |position: usize| upper_bound(pool, function, inst.args[position], depth + 1);
    let constant = || Some(pool.integer_value(inst.args[1])?.0);
    let found = match inst.op {
        Op::UConvert => Some(bound(0)),
        Op::BitwiseAnd => Some(bound(0).min(bound(1))),
        Op::BitwiseOr | Op::BitwiseXor => {
            Some(u64::MAX.checked_shr((bound(0) | bound(1)).leading_zeros()).unwrap_or(0))
        }
        Op::UMod => Some(bound(0).min(bound(1).wrapping_sub(1))),
        Op::UDiv => constant().and_then(|divisor| bound(0).checked_div(divisor)),
        Op::ShiftRightLogical => constant().and_then(|amount| bound(0).checked_shr(amount as u32)),
        Op::IAdd => bound(0).checked_add(bound(1)),
        Op::IMul => bound(0).checked_mul(bound(1)),
        Op::Select => Some(bound(1).max(bound(2))),
        Op::BitCount => Some(64),
        _ => None,
    };
    found.filter(|&found| found <= all).unwrap_or(all)
}
