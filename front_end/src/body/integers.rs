//! Integer arithmetic at every width. No type has a sign: the operation sets it.

use super::Builder;
use crate::module::{Kind, Value};
use rspirv::spirv::{GlslStd450Op, Op};

impl Builder<'_, '_> {
    pub fn width(&self, value: Value) -> u32 {
        self.cx.module.width(value.ty)
    }

    /// The constant of the same type as `model`.
    pub fn like(&mut self, model: Value, bits: u128) -> Value {
        self.cx.module.scalar(model.ty, bits)
    }

    /// Four words become one integer for the operation.
    pub fn joined(&mut self, value: Value) -> Value {
        if !matches!(self.kind(value), Kind::Vector(..)) {
            return value;
        }
        let ty = self.cx.module.ty(Kind::Int { width: 128, signed: false });
        self.value(Op::Bitcast, ty, &[value.id])
    }

    /// An operation whose result is an integer of this width.
    pub fn integer(&mut self, op: Op, width: u32, operands: &[Value]) -> Value {
        let operands: Vec<_> = operands.iter().map(|&operand| self.joined(operand).id).collect();
        let (ty, carried) = (self.cx.module.ty(Kind::Int { width, signed: false }), self.cx.module.unsigned(width));
        let result = self.value(op, ty, &operands);
        if ty == carried { result } else { self.value(Op::Bitcast, carried, &[result.id]) }
    }

    pub fn arithmetic(&mut self, op: Op, left: Value, right: Value) -> Value {
        self.integer(op, self.width(left), &[left, right])
    }

    pub fn with_constant(&mut self, op: Op, left: Value, right: u128) -> Value {
        let is_shift = matches!(op, Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic);
        let right = if is_shift { self.cx.module.word(right as u32) } else { self.like(left, right) };
        self.arithmetic(op, left, right)
    }

    /// Any operation with a boolean result.
    pub fn compare(&mut self, op: Op, left: Value, right: Value) -> Value {
        let (operands, ty) = ([left, right].map(|operand| self.joined(operand).id), self.cx.module.bool());
        self.value(op, ty, &operands)
    }

    pub fn compare_with(&mut self, op: Op, left: Value, right: u128) -> Value {
        let right = self.like(left, right);
        self.compare(op, left, right)
    }

    /// The unsigned integer with the same bytes.
    pub fn bits_of(&mut self, value: Value) -> Value {
        if *self.kind(value) == Kind::Bool {
            return self.resize(value, 8, false);
        }
        let ty = self.cx.module.unsigned(self.cx.module.width(value.ty));
        self.convert(value, ty)
    }

    /// Truncates, or extends by the sign of the source.
    pub fn resize(&mut self, value: Value, width: u32, signed: bool) -> Value {
        let (ty, from) = (self.cx.module.unsigned(width), self.width(value));
        if let Some(bits) = self.cx.module.known(value) {
            let spare = 128 - from;
            return self.cx.module.scalar(ty, if signed { ((bits << spare) as i128 >> spare) as u128 } else { bits });
        }
        if *self.kind(value) == Kind::Bool {
            let [zero, one] = [0, 1].map(|bits| self.cx.module.scalar(ty, bits));
            return self.select(value, one, zero);
        }
        if from == width {
            return value;
        }
        self.integer(if signed && width > from { Op::SConvert } else { Op::UConvert }, width, &[value])
    }

    /// Rust takes the amount modulo the width, and SPIR-V leaves a larger one undefined.
    pub fn shift(&mut self, op: Op, value: Value, amount: Value) -> Value {
        let (amount, mask) = (self.resize(amount, 32, false), u128::from(self.width(value) - 1));
        let amount = match self.cx.module.known(amount) {
            Some(bits) => self.like(amount, bits & mask),
            None => self.with_constant(Op::BitwiseAnd, amount, mask),
        };
        self.arithmetic(op, value, amount)
    }

    pub fn rotate(&mut self, value: Value, amount: Value, leftwards: bool) -> Value {
        let rest = self.integer(Op::SNegate, 32, &[amount]);
        let [left, right] = if leftwards { [amount, rest] } else { [rest, amount] };
        let (high, low) =
            (self.shift(Op::ShiftLeftLogical, value, left), self.shift(Op::ShiftRightLogical, value, right));
        self.arithmetic(Op::BitwiseOr, high, low)
    }

    /// The wrapped result of `IAdd`, `ISub` or `IMul`, and whether it overflowed.
    pub fn overflowing(&mut self, op: Op, left: Value, right: Value, signed: bool) -> (Value, Value) {
        let result = self.arithmetic(op, left, right);
        let overflowed = match (op, signed) {
            (Op::IAdd, false) => self.compare(Op::ULessThan, result, left),
            (Op::ISub, false) => self.compare(Op::ULessThan, left, right),
            (Op::IAdd | Op::ISub, true) => {
                // Without overflow, the right operand's sign says on which side of the left one the result lies.
                let moved = self.compare(if op == Op::IAdd { Op::SLessThan } else { Op::SGreaterThan }, result, left);
                let is_negative = self.compare_with(Op::SLessThan, right, 0);
                self.compare(Op::LogicalNotEqual, moved, is_negative)
            }
            _ => self.product_overflows(left, right, result, signed),
        };
        (result, overflowed)
    }

    fn product_overflows(&mut self, left: Value, right: Value, product: Value, signed: bool) -> Value {
        let width = self.width(left);
        if width < 128 {
            let [left, right, product] =
                [left, right, product].map(|value| self.resize(value, (2 * width).max(32), signed));
            let exact = self.arithmetic(Op::IMul, left, right);
            return self.compare(Op::INotEqual, exact, product);
        }
        if !signed {
            return self.wide_product_overflows(left, right);
        }
        let [(left_is_negative, left), (right_is_negative, right)] = [left, right].map(|value| {
            let (is_negative, negated) =
                (self.compare_with(Op::SLessThan, value, 0), self.integer(Op::SNegate, width, &[value]));
            (is_negative, self.select(is_negative, negated, value))
        });
        // If the product of the magnitudes fits without a sign, an overflow shows as the wrong sign.
        let signs_differ = self.compare(Op::LogicalNotEqual, left_is_negative, right_is_negative);
        let [is_positive, is_negative] = [Op::SGreaterThan, Op::SLessThan].map(|op| self.compare_with(op, product, 0));
        let (has_wrong_sign, is_too_large) =
            (self.select(signs_differ, is_positive, is_negative), self.wide_product_overflows(left, right));
        self.compare(Op::LogicalOr, has_wrong_sign, is_too_large)
    }

    /// For `u128`, which has no wider type: long multiplication of the halves.
    fn wide_product_overflows(&mut self, left: Value, right: Value) -> Value {
        let high = |this: &mut Self, value| {
            let shifted = this.with_constant(Op::ShiftRightLogical, value, 64);
            this.resize(shifted, 64, false)
        };
        let times = |this: &mut Self, halves: [Value; 2]| {
            let factors = halves.map(|half| this.resize(half, 128, false));
            this.integer(Op::IMul, 128, &factors)
        };
        let (highs, lows) =
            ([left, right].map(|it| high(self, it)), [left, right].map(|it| self.resize(it, 64, false)));
        let [left_is_wide, right_is_wide] = highs.map(|half| self.compare_with(Op::INotEqual, half, 0));
        // Unless both are wide, one of the two cross products is zero.
        let cross = [self.select(left_is_wide, highs[0], highs[1]), self.select(left_is_wide, lows[1], lows[0])];
        let (cross, low) = (times(self, cross), times(self, lows));
        let carry = self.with_constant(Op::ShiftRightLogical, low, 64);
        let upper = self.arithmetic(Op::IAdd, cross, carry);
        let lost = high(self, upper);
        let (spills, both_are_wide) =
            (self.compare_with(Op::INotEqual, lost, 0), self.compare(Op::LogicalAnd, left_is_wide, right_is_wide));
        self.compare(Op::LogicalOr, spills, both_are_wide)
    }

    pub fn saturating(&mut self, op: Op, left: Value, right: Value, signed: bool) -> Value {
        let (result, overflowed) = self.overflowing(op, left, right, signed);
        let limit = if signed {
            // It overflows on the side of zero where the left operand is.
            let sign = self.with_constant(Op::ShiftRightArithmetic, left, (self.width(left) - 1).into());
            self.with_constant(Op::BitwiseXor, sign, u128::MAX >> (129 - self.width(left)))
        } else {
            self.like(left, if op == Op::IAdd { u128::MAX } else { 0 })
        };
        self.select(overflowed, limit, result)
    }

    /// Lowest first. Vulkan has the instructions on bits for words only.
    fn words(&mut self, value: Value) -> Vec<Value> {
        match self.width(value) {
            128 => self.parts(value),
            64 => {
                let high = self.with_constant(Op::ShiftRightLogical, value, 32);
                [value, high].map(|half| self.resize(half, 32, false)).into()
            }
            _ => vec![self.resize(value, 32, false)],
        }
    }

    pub fn count_ones(&mut self, value: Value) -> Value {
        let counts: Vec<_> =
            self.words(value).into_iter().map(|word| self.integer(Op::BitCount, 32, &[word])).collect();
        counts[1..].iter().fold(counts[0], |sum, &count| self.arithmetic(Op::IAdd, sum, count))
    }

    pub fn count_zeros(&mut self, value: Value, leading: bool) -> Value {
        let width = self.width(value);
        let mut words: Vec<_> = (0..).step_by(32).zip(self.words(value)).collect();
        if !leading {
            words.reverse();
        }
        // The word that decides comes last.
        let none = self.cx.module.word(width);
        words.into_iter().fold(none, |count, (first_bit, word): (u32, _)| {
            let found = self.glsl(if leading { GlslStd450Op::FindUMsb } else { GlslStd450Op::FindILsb }, &[word]);
            let base = self.cx.module.word(if leading { width - 1 - first_bit } else { first_bit });
            let here = self.arithmetic(if leading { Op::ISub } else { Op::IAdd }, base, found);
            let is_zero = self.compare_with(Op::IEqual, word, 0);
            self.select(is_zero, count, here)
        })
    }

    /// Reverses the order of the bits, or of the bytes.
    pub fn reverse(&mut self, value: Value, bits: bool) -> Value {
        let width = self.width(value);
        let mut words = self.words(value);
        words.reverse();
        for word in &mut words {
            *word = if bits { self.integer(Op::BitReverse, 32, &[*word]) } else { self.swap_bytes(*word) };
        }
        match words[..] {
            [word] => {
                let lowered = self.with_constant(Op::ShiftRightLogical, word, (32 - width).into());
                self.resize(lowered, width, false)
            }
            [low, high] => {
                let [low, high] = [low, high].map(|half| self.resize(half, 64, false));
                let high = self.with_constant(Op::ShiftLeftLogical, high, 32);
                self.arithmetic(Op::BitwiseOr, low, high)
            }
            _ => self.construct(value.ty, &words),
        }
    }

    fn swap_bytes(&mut self, word: Value) -> Value {
        let [even, odd] = [0x00ff_00ff, 0xff00_ff00].map(|mask| self.with_constant(Op::BitwiseAnd, word, mask));
        let eight = self.cx.module.word(8);
        let (even, odd) = (self.rotate(even, eight, false), self.rotate(odd, eight, true));
        self.arithmetic(Op::BitwiseOr, even, odd)
    }
}
