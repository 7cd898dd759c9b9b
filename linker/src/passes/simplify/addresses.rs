//! Folding rules for addresses, and for loads of constants through them.

use super::rewrite::Rewrite;
use crate::ir::{Function, Inst, InstId, Op, Operand, Pool, Step};

/// Bounds each walk back to an address's variable.
const MAX_STEPS: usize = 16;
/// A larger constant is left in its variable, so that it exists once.
const MAX_LOADED_BYTES: u32 = 256;

pub fn rewrite(pool: &mut Pool, function: &Function, id: InstId) -> Option<Rewrite> {
    let inst = &function[id];
    match inst.op {
        Op::UntypedAccessChainKHR | Op::UntypedPtrAccessChainKHR | Op::ExtInst => match inst.distance(pool) {
            Some((to, from, stride)) => {
                let (to, from) = (fixed(pool, function, to)?, fixed(pool, function, from)?);
                let distance = to.1.wrapping_sub(from.1).cast_signed().checked_div(stride.cast_signed())?;
                (to.0 == from.0).then(|| Rewrite::Value(pool.index(distance.cast_unsigned())))
            }
            None => step(pool, function, inst),
        },
        Op::PtrEqual | Op::PtrNotEqual => {
            let equal = are_equal(pool, function, inst.args[0], inst.args[1])?;
            Some(Rewrite::Value(Pool::boolean(equal == (inst.op == Op::PtrEqual))))
        }
        Op::ConvertPtrToU | Op::ConvertUToPtr => {
            let inverse = if inst.op == Op::ConvertPtrToU { Op::ConvertUToPtr } else { Op::ConvertPtrToU };
            let original = function.defined_by(inst.args[0], inverse).map(|inner| inner.args[0]);
            let original = original.filter(|&value| function.type_of(pool, value) == inst.ty);
            let undefined = pool.is_undefined(inst.args[0]).then(|| pool.undefined(inst.ty));
            original
                .or(undefined)
                .or_else(|| pool.scalar_with_bits(inst.ty, pool.constant_bits(inst.args[0])?))
                .map(Rewrite::Value)
        }
        Op::FunctionPointerCallINTEL => Some(Rewrite::Inst(Op::FunctionCall, function.direct_call(pool, id)?)),
        Op::Load if pool.is_address(function.type_of(pool, inst.args[0])) => {
            load(pool, function, inst).map(Rewrite::Value)
        }
        _ => None,
    }
}

/// How far a step goes, if that is constant.
pub fn constant_distance(pool: &Pool, step: Step) -> Option<u32> {
    match step {
        Step::Field(offset) => Some(offset),
        Step::Index { index, stride, .. } | Step::Offset { index, stride } => {
            Some(pool.index_value(index)?.wrapping_mul(stride))
        }
        Step::Within { .. } => Some(0),
        Step::Enter => None,
    }
}

/// The value that an address is a constant number of bytes from: a variable, or whatever cannot be seen through.
pub fn fixed(pool: &Pool, function: &Function, mut address: Operand) -> Option<(Operand, u32)> {
    let mut offset = 0_u32;
    for _ in 0..MAX_STEPS {
        if let Some((variable, start)) = pool.constant_address(address) {
            return Some((variable.into(), offset.wrapping_add(start)));
        }
        let step = address.local().and_then(|id| function[id].step(pool));
        match step.and_then(|(base, step)| Some((base, constant_distance(pool, step)?))) {
            Some((base, distance)) => (address, offset) = (base, offset.wrapping_add(distance)),
            None => return Some((address, offset)),
        }
    }
    None
}

/// The variable that an address points into, where the steps alone tell.
pub fn variable_of(pool: &Pool, function: &Function, mut address: Operand) -> Option<Operand> {
    for _ in 0..MAX_STEPS {
        if pool.is_pointer(function.type_of(pool, address)) {
            return Some(address);
        }
        if let Some((variable, _)) = pool.constant_address(address) {
            return Some(variable.into());
        }
        address = function[address.local()?].step(pool)?.0;
    }
    None
}

pub fn are_equal(pool: &Pool, function: &Function, left: Operand, right: Operand) -> Option<bool> {
    let is_something = |address: Operand| {
        variable_of(pool, function, address).is_some()
            || address.global().is_some_and(|id| pool.function_at(id).is_some())
    };
    match (pool.address_value(left), pool.address_value(right)) {
        (Some(left), Some(right)) => Some(left == right),
        (Some(0), _) => is_something(right).then_some(false),
        (_, Some(0)) => is_something(left).then_some(false),
        _ => {
            let (left, right) = (fixed(pool, function, left)?, fixed(pool, function, right)?);
            (left.0 == right.0).then_some(left.1 == right.1)
        }
    }
}

fn step(pool: &mut Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    let (base, step) = inst.step(pool)?;
    let encode = |pool: &mut Pool, step: Step, base| {
        let (op, args) = step.encode(pool, base);
        Some(Rewrite::Inst(op, args))
    };
    if pool.is_undefined(base) {
        return Some(Rewrite::Value(pool.undefined(inst.ty)));
    }
    if let Some(view) = function.defined_by(base, Op::Bitcast) {
        return encode(pool, step, view.args[0]);
    }
    let distance = constant_distance(pool, step)?;
    if let Some(value) = pool.address_value(base) {
        return Some(Rewrite::Value(pool.address_from(value.wrapping_add(distance))));
    }
    let outer = base.local().and_then(|id| function[id].step(pool));
    match (step, outer) {
        (Step::Within { .. }, _) => None,
        _ if distance == 0 && pool.is_address(function.type_of(pool, base)) => Some(Rewrite::Value(base)),
        _ if let Some((variable, start)) = pool.constant_address(base) => {
            Some(Rewrite::Value(pool.address_in(variable, start.wrapping_add(distance))))
        }
        (Step::Field(_), Some((start, Step::Field(first)))) => {
            encode(pool, Step::Field(first.wrapping_add(distance)), start)
        }
        (Step::Index { .. }, _) => encode(pool, Step::Field(distance), base),
        // Any other offset stays one, since a loop that advances an address shows its stride that way.
        _ => None,
    }
}

fn load(pool: &mut Pool, function: &Function, load: &Inst) -> Option<Operand> {
    let (variable, offset) = fixed(pool, function, load.args[0])?;
    let whole = pool.constant_behind(variable).filter(|_| pool.extent(load.ty) <= MAX_LOADED_BYTES)?;
    let (part, within) = pool.constant_at(whole, offset, load.ty)?;
    let own = function.type_of(pool, part);
    if (own, within) == (load.ty, 0) {
        return Some(part);
    }
    (pool.has_bits(load.ty) && within + pool.extent(load.ty) <= pool.extent(own)).then_some(())?;
    pool.scalar_with_bits(load.ty, pool.constant_bits(part)? >> (8 * within))
}
