//! Unsigned division, in one function that gives both quotient and remainder.
//!
//! Operands that fit a half take one native division. Otherwise one native division gives the quotient's high half,
//! and leaves a remainder below the divisor, to which the dividend's low half is brought down: a quarter at a time
//! if the divisor is that small, else a bit at a time.

use super::halves::{Halves, Pair};
use crate::ir::{Block, Builder, Function, FunctionId, GlobalId, Inst, Loc, Op, Operand, Pool, operands};

/// The halves of the quotient, then those of the remainder.
fn result_type(pool: &mut Pool, half: GlobalId) -> GlobalId {
    pool.add(Op::TypeVector, Pool::VOID, operands![half, 4])
}

/// It takes the halves of the dividend and then those of the divisor.
pub fn function(pool: &mut Pool, width: u32) -> Function {
    let half = pool.unsigned(width / 2);
    let name = Some(pool.text(&format!("divide_u{width}")));
    let mut function = Function { name, result: result_type(pool, half), ..Function::default() };
    let params =
        [(); 4].map(|()| function.insts.push(Inst::new(Op::FunctionParameter, half, operands![], Loc::UNKNOWN)));
    function.params.extend(params);
    let [a, b] = [0, 2].map(|first| Pair { low: params[first].into(), high: params[first + 1].into() });
    let entry = function.blocks.push(Block::default());
    Halves::new(&mut Builder::new(pool, &mut function, entry), width).write_division(a, b);
    function.order_blocks();
    function
}

impl Halves<'_, '_> {
    /// The quotient and the remainder.
    pub fn divide(&mut self, divider: FunctionId, a: Pair, b: Pair) -> [Pair; 2] {
        let divisor = self.known(b.low).zip(self.known(b.high));
        let divisor = divisor.map(|(low, high)| u128::from(high) << self.bits | u128::from(low));
        if let Some(power) = divisor.filter(|divisor| divisor.is_power_of_two()) {
            let amount = self.index(power.trailing_zeros());
            let [low, high] = [0, self.bits].map(|skipped| self.constant(((power - 1) >> skipped) as u64));
            return [self.shift(Op::ShiftRightLogical, a, amount), self.each(Op::BitwiseAnd, a, Pair { low, high })];
        }
        if self.known(a.high) == Some(0) && self.known(b.high) == Some(0) {
            return self.divide_halves(a.low, b.low).map(|half| self.zero_extended(half));
        }
        let ty = result_type(self.builder.pool, self.ty);
        let all = self.builder.value(Op::FunctionCall, ty, operands![divider, a.low, a.high, b.low, b.high]);
        let mut half = |index: u32| self.builder.value(Op::CompositeExtract, self.ty, operands![all, index]);
        [0, 2].map(|first| Pair { low: half(first), high: half(first + 1) })
    }

    fn divide_halves(&mut self, a: Operand, b: Operand) -> [Operand; 2] {
        [Op::UDiv, Op::UMod].map(|op| self.binary(op, a, b))
    }

    /// Runs `write`, which has to return from the function, only if the condition holds.
    fn leave_if(&mut self, condition: Operand, write: impl FnOnce(&mut Self)) {
        let (then, onward) = (self.builder.new_block(), self.builder.new_block());
        self.builder.statement(Op::BranchConditional, operands![condition, then, onward]);
        self.builder.block = then;
        write(self);
        self.builder.block = onward;
    }

    fn give(&mut self, quotient: Pair, remainder: Pair) {
        let halves = operands![quotient.low, quotient.high, remainder.low, remainder.high];
        let all = self.builder.value(Op::CompositeConstruct, self.builder.function.result, halves);
        self.builder.statement(Op::ReturnValue, operands![all]);
    }

    fn write_division(&mut self, a: Pair, b: Pair) {
        let highs = self.binary(Op::BitwiseOr, a.high, b.high);
        let both_fit = self.is_zero(highs);
        self.leave_if(both_fit, |halves| {
            let [quotient, remainder] = halves.divide_halves(a.low, b.low).map(|half| halves.zero_extended(half));
            halves.give(quotient, remainder);
        });

        let (divisor_fits, zero, one) = (self.is_zero(b.high), self.constant(0), self.constant(1));
        let divisor = self.select(divisor_fits, b.low, one);
        let [high, left] = self.divide_halves(a.high, divisor);
        let (high, left) = (self.select(divisor_fits, high, zero), self.select(divisor_fits, left, a.high));

        let quarter = self.bits / 2;
        let above_quarter = self.shift_by(Op::ShiftRightLogical, b.low, quarter);
        let above_quarter = self.binary(Op::BitwiseOr, above_quarter, b.high);
        let is_small = self.is_zero(above_quarter);
        self.leave_if(is_small, |halves| {
            let (mut low, mut left) = (a.low, left);
            for _ in 0..2 {
                let amount = halves.index(quarter);
                let shifted = halves.shift(Op::ShiftLeftLogical, Pair { low, high: left }, amount);
                let [digit, rest] = halves.divide_halves(shifted.high, b.low);
                (low, left) = (halves.binary(Op::BitwiseOr, shifted.low, digit), rest);
            }
            halves.give(Pair { low, high }, Pair { low: left, high: zero });
        });
        let (low, remainder) = self.divide_by_bits(a.low, left, b);
        self.give(Pair { low, high }, remainder);
    }

    /// Bits of the dividend leave `digits` at the top, as those of the quotient enter at the bottom.
    fn divide_by_bits(&mut self, digits: Operand, left: Operand, b: Pair) -> (Operand, Pair) {
        let (before, body, after) = (self.builder.block, self.builder.new_block(), self.builder.new_block());
        self.builder.branch(body);
        self.builder.block = body;
        let (one, count) = (self.index(1), self.index(self.bits));
        let phis = [digits, left, self.constant(0), count].map(|first| {
            self.builder.push(Inst::new(Op::Phi, self.builder.type_of(first), operands![first, before], Loc::UNKNOWN))
        });
        let [digits, low, high, count] = phis.map(Operand::Local);

        let mut remainder = self.shift(Op::ShiftLeftLogical, Pair { low, high }, one);
        let brought_down = self.shift_by(Op::ShiftRightLogical, digits, self.bits - 1);
        remainder.low = self.binary(Op::BitwiseOr, remainder.low, brought_down);
        let goes_in = self.compare(Op::UGreaterThanEqual, remainder, b);
        let reduced = self.add(Op::ISub, remainder, b);
        let remainder = self.select_pair(goes_in, reduced, remainder);
        let (digits, digit) = (self.shift_by(Op::ShiftLeftLogical, digits, 1), self.bit(goes_in));
        let (digits, count) = (self.binary(Op::BitwiseOr, digits, digit), self.binary(Op::ISub, count, one));

        for (phi, next) in phis.into_iter().zip([digits, remainder.low, remainder.high, count]) {
            self.builder.function[phi].args.extend(operands![next, body]);
        }
        let is_done = self.is_zero(count);
        self.builder.statement(Op::BranchConditional, operands![is_done, after, body]);
        self.builder.block = after;
        (digits, remainder)
    }
}
