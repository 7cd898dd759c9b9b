//! Division, by one function without loops that gives both the quotient and the remainder of unsigned numbers.
//!
//! Operands that fit a half take one native division. The rest is long division with quarters for digits, as in
//! Knuth's algorithm D: the divisor is shifted until its top bit is set, so that a guess at a digit is off by at most two.

use super::halves::{Halves, Pair};
use crate::ir::{Block, BlockId, Builder, Cfg, Function, FunctionId, GlobalId, Inst, Loc, Op, Operand, Pool, operands};
use rustc_hash::FxHashMap;

/// Those of one function, so that `/` and `%` share a call.
pub struct Divisions {
    divider: FunctionId,
    cfg: Cfg,
    /// By dividend, divisor and whether they are signed.
    known: FxHashMap<(Operand, Operand, bool), (BlockId, [Pair; 2])>,
}

impl Divisions {
    pub fn new(function: &Function, divider: FunctionId) -> Self {
        Self { divider, cfg: Cfg::new(function), known: FxHashMap::default() }
    }

    /// Of a `UDiv`, `SDiv`, `UMod` or `SRem`, whose operands are `a` and `b`.
    pub fn result(&mut self, halves: &mut Halves, inst: &Inst, a: Pair, b: Pair) -> Pair {
        let (is_signed, block) = (matches!(inst.op, Op::SDiv | Op::SRem), halves.builder.block);
        let (key, wanted) =
            ((inst.args[0], inst.args[1], is_signed), usize::from(matches!(inst.op, Op::UMod | Op::SRem)));
        if let Some((_, results)) = self.known.get(&key).filter(|(home, _)| self.cfg.dominates(*home, block)) {
            return results[wanted];
        }
        let results = if is_signed {
            let [(a_is_negative, a), (b_is_negative, b)] = [a, b].map(|operand| halves.magnitude(operand));
            let [quotient, remainder] = halves.divide(self.divider, a, b);
            let signs_differ = halves.test(Op::LogicalNotEqual, a_is_negative, b_is_negative);
            [halves.negate_if(signs_differ, quotient), halves.negate_if(a_is_negative, remainder)]
        } else {
            halves.divide(self.divider, a, b)
        };
        self.known.insert(key, (block, results));
        results[wanted]
    }
}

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
    fn divide(&mut self, divider: FunctionId, a: Pair, b: Pair) -> [Pair; 2] {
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

        let divisor_fits = self.is_zero(b.high);
        self.leave_if(divisor_fits, |halves| {
            let [high, left] = halves.divide_halves(a.high, b.low);
            let spare = halves.leading_zeros(b.low);
            let dividend = halves.shift(Op::ShiftLeftLogical, Pair { low: a.low, high: left }, spare);
            let divisor = halves.binary(Op::ShiftLeftLogical, b.low, spare);
            let [low, left] = halves.divide_by_digits(dividend, divisor);
            let remainder = halves.binary(Op::ShiftRightLogical, left, spare);
            let remainder = halves.zero_extended(remainder);
            halves.give(Pair { low, high }, remainder);
        });

        // The divisor's leading bits give a quotient that is right, or too large by one.
        let (spare, by_one, greatest) = (self.leading_zeros(b.high), self.index(1), self.index(self.bits - 1));
        let halved = self.shift(Op::ShiftRightLogical, a, by_one);
        let leading = self.shift(Op::ShiftLeftLogical, b, spare).high;
        let ([scaled, _], excess) = (self.divide_by_digits(halved, leading), self.binary(Op::ISub, greatest, spare));
        let (guess, one) = (self.binary(Op::ShiftRightLogical, scaled, excess), self.constant(1));
        let (is_zero, lowered) = (self.is_zero(guess), self.binary(Op::ISub, guess, one));
        let guess = self.select(is_zero, guess, lowered);
        let mut quotient = self.zero_extended(guess);
        let product = self.multiply(quotient, b);
        let left = self.add(Op::ISub, a, product);
        let (goes_in, reduced) = (self.compare(Op::UGreaterThanEqual, left, b), self.add(Op::ISub, left, b));
        let (once_more, remainder) = (self.bit(goes_in), self.select_pair(goes_in, reduced, left));
        quotient.low = self.binary(Op::IAdd, guess, once_more);
        self.give(quotient, remainder);
    }

    /// Of a half that is not zero, as a `u32`.
    fn leading_zeros(&mut self, half: Operand) -> Operand {
        let (all, significant) = (self.index(self.bits), self.significant_bits(half));
        self.binary(Op::ISub, all, significant)
    }

    /// The quotient and the remainder. The divisor has its top bit set, and exceeds the dividend's high half.
    fn divide_by_digits(&mut self, dividend: Pair, divisor: Operand) -> [Operand; 2] {
        let (digits, parts) = (self.quarters(dividend.low), self.quarters(divisor));
        let (mut quotient, mut left) = (self.constant(0), dividend.high);
        for brought_down in [digits.high, digits.low] {
            let [mut digit, rest] = self.divide_halves(left, parts.high);
            let (owed, rest) = (self.binary(Op::IMul, digit, parts.low), self.append(rest, brought_down));
            let mut is_negative = self.test(Op::ULessThan, rest, owed);
            left = self.binary(Op::ISub, rest, owed);
            for _ in 0..2 {
                let (sum, borrow) = (self.binary(Op::IAdd, left, divisor), self.bit(is_negative));
                (left, digit) = (self.select(is_negative, sum, left), self.binary(Op::ISub, digit, borrow));
                let has_not_wrapped = self.test(Op::UGreaterThanEqual, sum, divisor);
                is_negative = self.test(Op::LogicalAnd, is_negative, has_not_wrapped);
            }
            quotient = self.append(quotient, digit);
        }
        [quotient, left]
    }

    fn append(&mut self, number: Operand, digit: Operand) -> Operand {
        let raised = self.shift_by(Op::ShiftLeftLogical, number, self.bits / 2);
        self.binary(Op::BitwiseOr, raised, digit)
    }
}
