//! Conversions between floats and pairs of halves. Each rounds once, as Rust's does.

use super::halves::{Halves, Pair};
use crate::ir::{GlobalId, Op, Operand, Pool, operands};
use rspirv::spirv::GlslStd450Op;

const F32_BIAS: u32 = 127;

impl Halves<'_, '_> {
    fn f32(&mut self) -> GlobalId {
        self.builder.pool.add(Op::TypeFloat, Pool::VOID, operands![32])
    }

    fn is_f64(&self, ty: GlobalId) -> bool {
        self.builder.pool[ty].args.first() == Some(&64.into())
    }

    /// The type to compute in. A narrower float has no finite value that `f32` would round.
    fn working_type(&mut self, ty: GlobalId) -> GlobalId {
        if self.is_f64(ty) { ty } else { self.f32() }
    }

    fn convert_float(&mut self, value: Operand, to: GlobalId) -> Operand {
        if self.builder.type_of(value) == to { value } else { self.builder.value(Op::FConvert, to, operands![value]) }
    }

    fn float(&mut self, ty: GlobalId, value: f64) -> Operand {
        let bits = value.to_bits();
        let words = if self.is_f64(ty) {
            operands![bits as u32, (bits >> 32) as u32]
        } else {
            operands![(value as f32).to_bits()]
        };
        self.builder.pool.add(Op::Constant, ty, words).into()
    }

    fn scale(&mut self, value: Operand, factor: f64) -> Operand {
        let factor = self.float(self.builder.type_of(value), factor);
        self.binary(Op::FMul, value, factor)
    }

    /// What the high half counts in.
    fn base(&self) -> f64 {
        (1_u128 << self.bits) as f64
    }

    pub fn convert_to_float(&mut self, a: Pair, is_signed: bool, to: GlobalId) -> Operand {
        let ty = self.working_type(to);
        let float = if is_signed {
            let (is_negative, magnitude) = self.magnitude(a);
            let float = self.unsigned_to_float(magnitude, ty);
            let negated = self.builder.value(Op::FNegate, ty, operands![float]);
            self.select(is_negative, negated, float)
        } else {
            self.unsigned_to_float(a, ty)
        };
        self.convert_float(float, to)
    }

    fn unsigned_to_float(&mut self, a: Pair, ty: GlobalId) -> Operand {
        let convert = |halves: &mut Self, half| halves.builder.value(Op::ConvertUToF, ty, operands![half]);
        if self.known(a.high) == Some(0) {
            return convert(self, a.low);
        }
        if self.is_f64(ty) && self.bits < f64::MANTISSA_DIGITS {
            let (low, high) = (convert(self, a.low), convert(self, a.high));
            let high = self.scale(high, self.base());
            return self.binary(Op::FAdd, high, low);
        }
        // The top half's worth of bits has several to spare, so one of them can stand for all that is dropped.
        let (fits, zero) = (self.is_zero(a.high), self.index(0));
        let excess = self.significant_bits(a.high);
        let excess = self.select(fits, zero, excess);
        let top = self.shift(Op::ShiftRightLogical, a, excess).low;
        let restored = self.zero_extended(top);
        let restored = self.shift(Op::ShiftLeftLogical, restored, excess).low;
        let is_inexact = self.test(Op::INotEqual, restored, a.low);
        let sticky = self.bit(is_inexact);
        let top = self.binary(Op::BitwiseOr, top, sticky);
        let rounded = convert(self, top);

        let (bias, f32) = (self.index(F32_BIAS), self.f32());
        let exponent = self.binary(Op::IAdd, excess, bias);
        let power = self.shift_by(Op::ShiftLeftLogical, exponent, f32::MANTISSA_DIGITS - 1);
        let power = self.builder.value(Op::Bitcast, f32, operands![power]);
        let power = self.convert_float(power, ty);
        self.binary(Op::FMul, rounded, power)
    }

    /// For a float whose whole part is in range. Every step is exact.
    pub fn convert_from_float(&mut self, float: Operand, is_signed: bool) -> Pair {
        let ty = self.working_type(self.builder.type_of(float));
        let float = self.convert_float(float, ty);
        let magnitude = self.glsl(GlslStd450Op::FAbs, float);
        let high = self.scale(magnitude, self.base().recip());
        let high = self.glsl(GlslStd450Op::Trunc, high);
        let counted = self.scale(high, self.base());
        let low = self.binary(Op::FSub, magnitude, counted);
        let [low, high] = [low, high].map(|half| self.builder.value(Op::ConvertFToU, self.ty, operands![half]));
        if !is_signed {
            return Pair { low, high };
        }
        let zero = self.float(ty, 0.0);
        let is_negative = self.test(Op::FOrdLessThan, float, zero);
        self.negate_if(is_negative, Pair { low, high })
    }
}
