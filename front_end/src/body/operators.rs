//! Rust's built-in operators.

use super::floats::check_float;
use super::{Body, Typed};
use crate::context::{Layout, Result, unsupported};
use crate::module::{Kind, Value};
use rspirv::spirv::Op;
use rustc_middle::mir::{BinOp, UnOp};

/// The instruction for unsigned integers, for signed ones and for floats.
fn instructions(operator: BinOp) -> Option<[Op; 3]> {
    Some(match operator {
        BinOp::Add | BinOp::AddUnchecked | BinOp::AddWithOverflow => [Op::IAdd, Op::IAdd, Op::FAdd],
        BinOp::Sub | BinOp::SubUnchecked | BinOp::SubWithOverflow => [Op::ISub, Op::ISub, Op::FSub],
        BinOp::Mul | BinOp::MulUnchecked | BinOp::MulWithOverflow => [Op::IMul, Op::IMul, Op::FMul],
        BinOp::Div => [Op::UDiv, Op::SDiv, Op::FDiv],
        BinOp::Rem => [Op::UMod, Op::SRem, Op::FRem],
        BinOp::BitAnd => [Op::BitwiseAnd; 3],
        BinOp::BitOr => [Op::BitwiseOr; 3],
        BinOp::BitXor => [Op::BitwiseXor; 3],
        BinOp::Shl | BinOp::ShlUnchecked => [Op::ShiftLeftLogical; 3],
        BinOp::Shr | BinOp::ShrUnchecked => [Op::ShiftRightLogical, Op::ShiftRightArithmetic, Op::ShiftRightLogical],
        BinOp::Eq => [Op::IEqual, Op::IEqual, Op::FOrdEqual],
        BinOp::Ne => [Op::INotEqual, Op::INotEqual, Op::FUnordNotEqual],
        BinOp::Lt => [Op::ULessThan, Op::SLessThan, Op::FOrdLessThan],
        BinOp::Le => [Op::ULessThanEqual, Op::SLessThanEqual, Op::FOrdLessThanEqual],
        BinOp::Gt => [Op::UGreaterThan, Op::SGreaterThan, Op::FOrdGreaterThan],
        BinOp::Ge => [Op::UGreaterThanEqual, Op::SGreaterThanEqual, Op::FOrdGreaterThanEqual],
        BinOp::Cmp | BinOp::Offset => return None,
    })
}

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn binary(
        &mut self,
        operator: BinOp,
        (left, layout): Typed<'tcx>,
        (right, _): Typed<'tcx>,
        result: Layout<'tcx>,
    ) -> Result<Value> {
        check_float(layout)?;
        let signed = layout.ty.is_signed();
        let Some([unsigned_op, signed_op, float_op]) = instructions(operator) else {
            if operator == BinOp::Offset {
                let stride = self.pointee(layout.ty)?.size.bytes() as u32;
                return Ok(self.builder.offset(left, right, stride));
            }
            let [less, greater] = [BinOp::Lt, BinOp::Gt].map(|test| self.comparison(test, left, right, signed));
            let (ty, builder) = (self.builder.cx.carrier(result)?, &mut self.builder);
            let [minus_one, zero, one] = [u128::MAX, 0, 1].map(|bits| builder.cx.module.scalar(ty, bits));
            let not_less = builder.select(greater, one, zero);
            return Ok(builder.select(less, minus_one, not_less));
        };
        if matches!(operator, BinOp::Eq | BinOp::Ne | BinOp::Lt | BinOp::Le | BinOp::Gt | BinOp::Ge) {
            return Ok(self.comparison(operator, left, right, signed));
        }
        let (builder, op) = (&mut self.builder, if signed { signed_op } else { unsigned_op });
        Ok(match (builder.kind(left), operator) {
            (Kind::Float(_), BinOp::Rem) => return self.math("fmod", &[left, right], left.ty),
            (Kind::Float(_), _) => self.float_arithmetic(float_op, left, right),
            (Kind::Bool, BinOp::BitAnd) => builder.compare(Op::LogicalAnd, left, right),
            (Kind::Bool, BinOp::BitOr) => builder.compare(Op::LogicalOr, left, right),
            (Kind::Bool, _) => builder.compare(Op::LogicalNotEqual, left, right),
            (_, BinOp::Shl | BinOp::ShlUnchecked | BinOp::Shr | BinOp::ShrUnchecked) => builder.shift(op, left, right),
            _ if operator.is_overflowing() => {
                let (value, overflowed) = builder.overflowing(op, left, right, signed);
                self.assemble(result, &[value, overflowed])?
            }
            _ => builder.arithmetic(op, left, right),
        })
    }

    fn comparison(&mut self, operator: BinOp, left: Value, right: Value, signed: bool) -> Value {
        let [unsigned_op, signed_op, float_op] = instructions(operator).expect("a comparison has instructions");
        let builder = &mut self.builder;
        let known = builder.cx.module.known(left).zip(builder.cx.module.known(right));
        let op = match (builder.kind(left), operator) {
            (Kind::Float(_), _) => float_op,
            (_, BinOp::Eq | BinOp::Ne) if let Some((left, right)) = known => {
                return builder.cx.module.boolean((left == right) == (operator == BinOp::Eq));
            }
            (Kind::Address, BinOp::Eq) => Op::PtrEqual,
            (Kind::Address, BinOp::Ne) => Op::PtrNotEqual,
            (Kind::Bool, BinOp::Eq) => Op::LogicalEqual,
            (Kind::Bool, BinOp::Ne) => Op::LogicalNotEqual,
            (Kind::Address | Kind::Bool, _) => {
                let [left, right] = [left, right].map(|operand| builder.bits_of(operand));
                return builder.compare(unsigned_op, left, right);
            }
            (Kind::Struct { .. }, _) => return self.compare_wide_pointers(operator, left, right),
            _ if signed => signed_op,
            _ => unsigned_op,
        };
        builder.compare(op, left, right)
    }

    /// By address, and then by length or vtable.
    fn compare_wide_pointers(&mut self, operator: BinOp, left: Value, right: Value) -> Value {
        let (left, right) = (self.builder.parts(left), self.builder.parts(right));
        let same_address = self.comparison(BinOp::Eq, left[0], right[0], false);
        let [by_address, by_metadata] = [0, 1].map(|part| self.comparison(operator, left[part], right[part], false));
        self.builder.select(same_address, by_metadata, by_address)
    }

    pub(super) fn unary(&mut self, operator: UnOp, (value, layout): Typed<'tcx>) -> Result<Value> {
        check_float(layout)?;
        let builder = &mut self.builder;
        Ok(match (operator, builder.kind(value)) {
            (UnOp::PtrMetadata, _) => self.split_pointer(value).1.unwrap_or_else(|| self.builder.cx.module.nothing()),
            (UnOp::Not, Kind::Bool) => match builder.cx.module.known(value) {
                Some(bits) => builder.cx.module.boolean(bits == 0),
                None => builder.value(Op::LogicalNot, value.ty, &[value.id]),
            },
            (UnOp::Neg, Kind::Float(_)) => builder.value(Op::FNegate, value.ty, &[value.id]),
            (_, Kind::Int { .. } | Kind::Vector(..)) => builder.integer(
                if operator == UnOp::Not { Op::Not } else { Op::SNegate },
                builder.width(value),
                &[value],
            ),
            _ => return unsupported(format!("`{}` has no such operator", layout.ty)),
        })
    }
}
