//! Folding rules for integers, booleans and floats. Each gives exactly what the device would.

use super::rewrite::Rewrite;
use crate::ir::{Function, GlobalId, Inst, InstId, Op, Operand, Pool, operands};

pub fn rewrite(pool: &mut Pool, function: &Function, id: InstId) -> Option<Rewrite> {
    let inst = &function[id];
    if inst.op == Op::Select {
        return select(pool, function, inst);
    }
    if !(Op::ConvertFToU..=Op::Not).contains(&inst.op) {
        return None;
    }
    let same_type = |pool: &Pool, value: &Operand| function.type_of(pool, *value) == inst.ty;
    let value = evaluate(pool, inst.op, inst.ty, &inst.args);
    let value = value.or_else(|| identity(pool, function, inst).filter(|value| same_type(pool, value)));
    value
        .map(Rewrite::Value)
        .or_else(|| over_select(pool, function, inst))
        .or_else(|| negation(inst))
        .or_else(|| super::algebra::rewrite(pool, function, inst))
}

/// The result of an operation on constants.
pub fn evaluate(pool: &mut Pool, op: Op, ty: GlobalId, args: &[Operand]) -> Option<Operand> {
    args.iter().all(|arg| arg.global().is_some()).then_some(())?;
    if let (Op::PtrEqual | Op::PtrNotEqual, &[left, right]) = (op, args) {
        let equal = super::addresses::are_equal(pool, &Function::default(), left, right)?;
        return Some(Pool::boolean(equal == (op == Op::PtrEqual)));
    }
    if let (Op::UConvert | Op::Bitcast, &[only]) = (op, args)
        && pool.is_undefined(only)
    {
        // The high bits of a wider integer are not undefined.
        return if op == Op::Bitcast { Some(pool.undefined(ty)) } else { pool.integer(ty, 0) };
    }
    booleans(op, args).or_else(|| integers(pool, op, ty, args)).or_else(|| floats(pool, op, ty, args))
}

fn booleans(op: Op, args: &[Operand]) -> Option<Operand> {
    let arg = |index: usize| Pool::boolean_value(*args.get(index)?);
    Some(Pool::boolean(match op {
        Op::Select => return args.get(if arg(0)? { 1 } else { 2 }).copied(),
        Op::LogicalNot => !arg(0)?,
        Op::LogicalAnd => arg(0)? & arg(1)?,
        Op::LogicalOr => arg(0)? | arg(1)?,
        Op::LogicalEqual => arg(0)? == arg(1)?,
        Op::LogicalNotEqual => arg(0)? != arg(1)?,
        _ => return None,
    }))
}

fn integers(pool: &mut Pool, op: Op, ty: GlobalId, args: &[Operand]) -> Option<Operand> {
    let (a, width) = pool.integer_value(*args.first()?)?;
    let b = args.get(1).map_or(Some(0), |&b| Some(pool.integer_value(b)?.0))?;
    let (signed_a, signed_b) = (Pool::sign_extend(a, width), Pool::sign_extend(b, width));
    let shift = (b < width.into()).then_some(b);
    let compared = |holds| Some(Pool::boolean(holds));
    let value = match op {
        Op::IAdd => a.wrapping_add(b),
        Op::ISub => a.wrapping_sub(b),
        Op::IMul => a.wrapping_mul(b),
        Op::UDiv => a.checked_div(b)?,
        Op::UMod => a.checked_rem(b)?,
        Op::SDiv => signed_a.checked_div(signed_b)? as u64,
        Op::SRem => signed_a.checked_rem(signed_b)? as u64,
        Op::SNegate => a.wrapping_neg(),
        Op::Not => !a,
        Op::BitwiseAnd => a & b,
        Op::BitwiseOr => a | b,
        Op::BitwiseXor => a ^ b,
        Op::ShiftLeftLogical => a << shift?,
        Op::ShiftRightLogical => a >> shift?,
        Op::ShiftRightArithmetic => (signed_a >> shift?) as u64,
        Op::Bitcast if is_f32(pool, ty) => return Some(pool.add(Op::Constant, ty, operands![a as u32]).into()),
        Op::UConvert | Op::Bitcast => a,
        Op::SConvert => signed_a as u64,
        Op::ConvertUToF if a <= 1 << f32::MANTISSA_DIGITS => return float(pool, ty, a as f32),
        Op::ConvertSToF if signed_a.unsigned_abs() <= 1 << f32::MANTISSA_DIGITS => {
            return float(pool, ty, signed_a as f32);
        }
        Op::IEqual => return compared(a == b),
        Op::INotEqual => return compared(a != b),
        Op::ULessThan => return compared(a < b),
        Op::ULessThanEqual => return compared(a <= b),
        Op::UGreaterThan => return compared(a > b),
        Op::UGreaterThanEqual => return compared(a >= b),
        Op::SLessThan => return compared(signed_a < signed_b),
        Op::SLessThanEqual => return compared(signed_a <= signed_b),
        Op::SGreaterThan => return compared(signed_a > signed_b),
        Op::SGreaterThanEqual => return compared(signed_a >= signed_b),
        _ => return None,
    };
    pool.integer(ty, value)
}

fn is_f32(pool: &Pool, ty: GlobalId) -> bool {
    pool[ty].op == Op::TypeFloat && pool[ty].args[..] == [32.into()]
}

/// Devices differ on subnormals, infinities and NaNs, so those are left to them.
fn is_ordinary(value: f32) -> bool {
    value.is_normal() || value == 0.0
}

fn float(pool: &mut Pool, ty: GlobalId, value: f32) -> Option<Operand> {
    (is_f32(pool, ty) && is_ordinary(value)).then(|| pool.add(Op::Constant, ty, operands![value.to_bits()]).into())
}

fn float_value(pool: &Pool, operand: Operand) -> Option<f32> {
    let global = &pool[operand.global()?];
    (global.op == Op::Constant && is_f32(pool, global.ty) && pool.is_constant(operand)).then_some(())?;
    Some(f32::from_bits(global.args[0].literal()?)).filter(|&value| is_ordinary(value))
}

fn floats(pool: &mut Pool, op: Op, ty: GlobalId, args: &[Operand]) -> Option<Operand> {
    let a = float_value(pool, *args.first()?)?;
    let b = args.get(1).map_or(Some(0.0), |&b| float_value(pool, b))?;
    let compared = |holds| Some(Pool::boolean(holds));
    match op {
        Op::FNegate => float(pool, ty, -a),
        Op::FAdd | Op::FSub | Op::FMul | Op::FDiv if pool.may_round_to_zero => None,
        Op::FAdd => float(pool, ty, a + b),
        Op::FSub => float(pool, ty, a - b),
        Op::FMul => float(pool, ty, a * b),
        Op::FDiv => float(pool, ty, a / b),
        Op::Bitcast => pool.integer(ty, a.to_bits().into()),
        Op::FOrdEqual => compared(a == b),
        Op::FUnordNotEqual => compared(a != b),
        Op::FOrdLessThan => compared(a < b),
        Op::FOrdLessThanEqual => compared(a <= b),
        Op::FOrdGreaterThan => compared(a > b),
        Op::FOrdGreaterThanEqual => compared(a >= b),
        _ => None,
    }
}

fn identity(pool: &Pool, function: &Function, inst: &Inst) -> Option<Operand> {
    let integer = |value| pool.integer_value(value).map(|(bits, _)| bits);
    let (a, b) = match (inst.op, &inst.args[..]) {
        (op @ (Op::LogicalNot | Op::FNegate), &[a]) => return Some(function.defined_by(a, op)?.args[0]),
        (Op::Bitcast, &[a]) if function.type_of(pool, a) == inst.ty => return Some(a),
        (Op::Bitcast, &[a]) => return Some(function.defined_by(a, Op::Bitcast)?.args[0]),
        (op, &[a, b]) if a.global().is_some() && is_commutative(op) => (b, a),
        (_, &[a, b]) => (a, b),
        _ => return None,
    };
    match (inst.op, integer(b), Pool::boolean_value(b)) {
        (Op::IAdd | Op::ISub | Op::BitwiseOr | Op::BitwiseXor, Some(0), _)
        | (Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic, Some(0), _)
        | (Op::IMul | Op::UDiv | Op::SDiv, Some(1), _)
        | (Op::LogicalAnd | Op::LogicalEqual, _, Some(true))
        | (Op::LogicalOr | Op::LogicalNotEqual, _, Some(false)) => Some(a),
        (Op::IMul | Op::BitwiseAnd, Some(0), _) | (Op::LogicalAnd, _, Some(false)) | (Op::LogicalOr, _, Some(true)) => {
            Some(b)
        }
        (Op::LogicalAnd | Op::LogicalOr | Op::BitwiseAnd | Op::BitwiseOr, ..) if a == b => Some(a),
        (Op::FMul | Op::FDiv, ..) if float_value(pool, b) == Some(1.0) => Some(a),
        (Op::FSub, ..) if float_value(pool, b).is_some_and(|zero| zero.to_bits() == 0) => Some(a),
        (Op::ULessThan, Some(0), _) => Some(Pool::boolean(false)),
        (Op::UGreaterThanEqual, Some(0), _) => Some(Pool::boolean(true)),
        _ => None,
    }
}

fn is_commutative(op: Op) -> bool {
    use Op::{
        BitwiseAnd, BitwiseOr, BitwiseXor, FMul, IAdd, IMul, LogicalAnd, LogicalEqual, LogicalNotEqual, LogicalOr,
    };
    matches!(
        op,
        IAdd | IMul
            | FMul
            | BitwiseAnd
            | BitwiseOr
            | BitwiseXor
            | LogicalAnd
            | LogicalOr
            | LogicalEqual
            | LogicalNotEqual
    )
}

fn negation(inst: &Inst) -> Option<Rewrite> {
    let negating = match inst.op {
        Op::LogicalEqual => false,
        Op::LogicalNotEqual => true,
        _ => return None,
    };
    let constant_at = inst.args.iter().position(|&arg| arg == Pool::boolean(negating))?;
    Some(Rewrite::Inst(Op::LogicalNot, operands![*inst.args.get(1 - constant_at.min(1))?]))
}

/// `f(c ? a : b)` is `c ? f(a) : f(b)` for constants, which turns a test of an enum's tag back into `c`.
fn over_select(pool: &mut Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    let position = inst.args.iter().position(|arg| arg.local().is_some())?;
    let select = function.defined_by(inst.args[position], Op::Select)?;
    let mut args = inst.args.clone();
    let [then, otherwise] = [1, 2].map(|arm| {
        args[position] = select.args[arm];
        evaluate(pool, inst.op, inst.ty, &args)
    });
    Some(Rewrite::Inst(Op::Select, operands![select.args[0], then?, otherwise?]))
}

fn select(pool: &Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    let &[condition, then, otherwise] = &inst.args[..] else { return None };
    if then == otherwise || pool.is_undefined(otherwise) {
        return Some(Rewrite::Value(then));
    }
    if pool.is_undefined(then) {
        return Some(Rewrite::Value(otherwise));
    }
    if let Some(not) = function.defined_by(condition, Op::LogicalNot) {
        return Some(Rewrite::Inst(Op::Select, operands![not.args[0], otherwise, then]));
    }
    match (Pool::boolean_value(then), Pool::boolean_value(otherwise)) {
        (Some(false), Some(true)) => Some(Rewrite::Inst(Op::LogicalNot, operands![condition])),
        (Some(true), _) => Some(Rewrite::Inst(Op::LogicalOr, operands![condition, otherwise])),
        (_, Some(false)) => Some(Rewrite::Inst(Op::LogicalAnd, operands![condition, then])),
        _ => None,
    }
}
