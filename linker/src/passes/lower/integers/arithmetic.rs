//! Integer operations on pairs of halves, all without branches. No half is ever shifted by its width or more.

use super::halves::{Halves, Pair};
use crate::ir::{Op, Operand, Pool, operands};
use rspirv::spirv::GlslStd450Op;

impl Halves<'_, '_> {
    pub fn each(&mut self, op: Op, a: Pair, b: Pair) -> Pair {
        Pair { low: self.binary(op, a.low, b.low), high: self.binary(op, a.high, b.high) }
    }

    pub fn not(&mut self, a: Pair) -> Pair {
        let [low, high] = [a.low, a.high].map(|half| self.builder.value(Op::Not, self.ty, operands![half]));
        Pair { low, high }
    }

    /// `op` is `IAdd` or `ISub`.
    pub fn add(&mut self, op: Op, a: Pair, b: Pair) -> Pair {
        let Pair { low, high } = self.each(op, a, b);
        let (less, greater) = if op == Op::IAdd { (low, a.low) } else { (a.low, b.low) };
        if less == greater || self.known(greater) == Some(0) {
            return Pair { low, high };
        }
        let carries = self.test(Op::ULessThan, less, greater);
        let carry = self.bit(carries);
        Pair { low, high: self.binary(op, high, carry) }
    }

    pub fn negate(&mut self, a: Pair) -> Pair {
        let zero = self.constant(0);
        self.add(Op::ISub, Pair { low: zero, high: zero }, a)
    }

    pub fn negate_if(&mut self, condition: Operand, a: Pair) -> Pair {
        let negated = self.negate(a);
        self.select_pair(condition, negated, a)
    }

    /// Whether it is negative, and its magnitude.
    pub fn magnitude(&mut self, a: Pair) -> (Operand, Pair) {
        if self.known(a.high).is_some_and(|high| high >> (self.bits - 1) == 0) {
            return (Pool::boolean(false), a);
        }
        let zero = self.constant(0);
        let is_negative = self.test(Op::SLessThan, a.high, zero);
        (is_negative, self.negate_if(is_negative, a))
    }

    pub fn multiply(&mut self, a: Pair, b: Pair) -> Pair {
        let mut high = self.product_overflow(a.low, b.low);
        for (x, y) in [(a.low, b.high), (a.high, b.low)] {
            let crossed = self.binary(Op::IMul, x, y);
            high = self.binary(Op::IAdd, high, crossed);
        }
        Pair { low: self.binary(Op::IMul, a.low, b.low), high }
    }

    /// The high half of a product of halves, by long multiplication in quarters. No sum in it can overflow.
    fn product_overflow(&mut self, a: Operand, b: Operand) -> Operand {
        let (a, b) = (self.quarters(a), self.quarters(b));
        let mut multiply_add = |x, y, carried: &[Operand]| {
            let product = self.binary(Op::IMul, x, y);
            let sum = carried.iter().fold(product, |sum, &term| self.binary(Op::IAdd, sum, term));
            (sum, self.quarters(sum))
        };
        let (_, lowest) = multiply_add(a.low, b.low, &[]);
        let (_, first) = multiply_add(a.high, b.low, &[lowest.high]);
        let (_, second) = multiply_add(a.low, b.high, &[first.low]);
        multiply_add(a.high, b.high, &[first.high, second.high]).0
    }

    pub fn quarters(&mut self, half: Operand) -> Pair {
        let (bits, mask) = (self.bits / 2, (1 << (self.bits / 2)) - 1);
        if let Some(value) = self.known(half) {
            return Pair { low: self.constant(value & mask), high: self.constant(value >> bits) };
        }
        let mask = self.constant(mask);
        Pair { low: self.binary(Op::BitwiseAnd, half, mask), high: self.shift_by(Op::ShiftRightLogical, half, bits) }
    }

    /// `amount` is a `u32` below the whole width.
    pub fn shift(&mut self, op: Op, a: Pair, amount: Operand) -> Pair {
        let is_left = op == Op::ShiftLeftLogical;
        // Bits leave the source for the sink.
        let (source, sink) = if is_left { (a.low, a.high) } else { (a.high, a.low) };
        let (along, against) =
            if is_left { (op, Op::ShiftRightLogical) } else { (Op::ShiftRightLogical, Op::ShiftLeftLogical) };
        let emptied = match op {
            Op::ShiftRightArithmetic => self.shift_by(op, source, self.bits - 1),
            _ => self.constant(0),
        };
        let (source, sink) = match self.known(amount).map(|amount| amount as u32 % (2 * self.bits)) {
            Some(0) => (source, sink),
            Some(amount) if amount >= self.bits => (emptied, self.shift_by(op, source, amount - self.bits)),
            Some(amount) => {
                let (kept, moved) =
                    (self.shift_by(along, sink, amount), self.shift_by(against, source, self.bits - amount));
                (self.shift_by(op, source, amount), self.binary(Op::BitwiseOr, kept, moved))
            }
            None => {
                let greatest = self.index(self.bits - 1);
                let within = self.binary(Op::BitwiseAnd, amount, greatest);
                let rest = self.binary(Op::ISub, greatest, within);
                let moved = self.shift_by(against, source, 1);
                let (kept, moved) = (self.binary(along, sink, within), self.binary(against, moved, rest));
                let (shifted, filled) = (self.binary(op, source, within), self.binary(Op::BitwiseOr, kept, moved));
                let is_far = self.test(Op::UGreaterThan, amount, greatest);
                (self.select(is_far, emptied, shifted), self.select(is_far, shifted, filled))
            }
        };
        if is_left { Pair { low: source, high: sink } } else { Pair { low: sink, high: source } }
    }

    pub fn compare(&mut self, op: Op, a: Pair, b: Pair) -> Operand {
        let unsigned = match op {
            Op::SLessThan => Op::ULessThan,
            Op::SLessThanEqual => Op::ULessThanEqual,
            Op::SGreaterThan => Op::UGreaterThan,
            Op::SGreaterThanEqual => Op::UGreaterThanEqual,
            _ => op,
        };
        let by_low = self.test(unsigned, a.low, b.low);
        if a.high == b.high {
            return by_low;
        }
        let by_high = self.test(op, a.high, b.high);
        match op {
            Op::IEqual => self.test(Op::LogicalAnd, by_low, by_high),
            Op::INotEqual => self.test(Op::LogicalOr, by_low, by_high),
            _ => {
                let is_tied = self.test(Op::IEqual, a.high, b.high);
                self.select(is_tied, by_low, by_high)
            }
        }
    }

    /// `op` is `UConvert` or `SConvert`.
    pub fn extend(&mut self, op: Op, narrow: Operand) -> Pair {
        let low = self.resize(op, narrow, self.ty);
        match op {
            Op::SConvert => Pair { low, high: self.shift_by(Op::ShiftRightArithmetic, low, self.bits - 1) },
            _ => self.zero_extended(low),
        }
    }

    /// Of a half that is not zero, as a `u32`.
    pub fn significant_bits(&mut self, half: Operand) -> Operand {
        let words = self.words(Pair { low: half, high: half });
        let mut count = None;
        for (&word, below) in words.iter().zip((0..self.bits).step_by(32)) {
            let (highest, bias) = (self.glsl(GlslStd450Op::FindUMsb, word), self.index(below + 1));
            let (own, is_empty) = (self.binary(Op::IAdd, highest, bias), self.is_zero(word));
            count = Some(self.select(is_empty, count.unwrap_or(own), own));
        }
        count.unwrap_or(half)
    }

    /// As a `u32`.
    pub fn count_ones(&mut self, a: Pair) -> Operand {
        let zero = self.index(0);
        self.words(a).into_iter().fold(zero, |sum, word| {
            let count = self.builder.value(Op::BitCount, Pool::U32, operands![word]);
            self.binary(Op::IAdd, sum, count)
        })
    }
}
