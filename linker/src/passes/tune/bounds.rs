//! Arithmetic on the bounds that `extremes` computes: signed numbers, each with the demands under which it holds.
//!
//! Most demands are that a number is small. One test serves for all of those, and then sums cannot overflow.

use super::ranges::{LIMITS, Span};
use crate::ir::{Builder, GlobalId, Op, Operand, Pool, operands};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

const SMALL: i64 = (1 << 28) - 1;
/// Two numbers within this of zero can be added.
pub const TAME: i64 = (1 << 30) - 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Demand {
    /// From zero to [`SMALL`].
    Small(Operand),
    True(Operand),
}

pub type Demands = IndexSet<Demand, FxBuildHasher>;

#[derive(Clone)]
pub struct Bound {
    pub value: Operand,
    /// What the value can be, if the demands are met.
    pub span: Span,
    pub demands: Demands,
}

impl Bound {
    pub fn given(mut self, other: &Self) -> Self {
        self.demands.extend(&other.demands);
        self
    }

    fn small(mut self) -> Self {
        self.demands.insert(Demand::Small(self.value));
        Self { span: (0, SMALL), ..self }
    }

    pub fn tamed(self) -> Self {
        if -TAME <= self.span.0 && self.span.1 <= TAME { self } else { self.small() }
    }

    pub fn not_negative(self) -> Self {
        if self.span.0 >= 0 { self } else { self.small() }
    }
}

pub struct Calculator<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    /// Equal values make equal demands.
    made: FxHashMap<(Op, [Operand; 2]), Operand>,
}

impl<'a, 'b> Calculator<'a, 'b> {
    pub fn new(builder: &'a mut Builder<'b>) -> Self {
        Self { builder, made: FxHashMap::default() }
    }

    pub fn exactly(&self, value: Operand) -> Bound {
        let known = self.builder.pool.index_value(value).map(|bits| i64::from(bits.cast_signed()));
        Bound { value, span: known.map_or(LIMITS[1], |known| (known, known)), demands: Demands::default() }
    }

    pub fn constant(&mut self, value: i64) -> Bound {
        let value = self.builder.pool.index(value as u32);
        self.exactly(value)
    }

    fn value(&mut self, op: Op, ty: GlobalId, args: [Operand; 2]) -> Operand {
        *self.made.entry((op, args)).or_insert_with(|| self.builder.value(op, ty, args.into_iter().collect()))
    }

    fn result(&mut self, op: Op, left: Bound, right: &Bound, span: Span) -> Bound {
        let value = match (op, left.span, right.span) {
            _ if span.0 == span.1 => self.constant(span.0).value,
            (Op::IAdd | Op::ISub, _, (0, 0)) => left.value,
            (Op::IAdd, (0, 0), _) => right.value,
            _ => self.value(op, Pool::U32, [left.value, right.value]),
        };
        Bound { value, span, ..left.given(right) }
    }

    /// `IAdd` or `ISub`.
    pub fn sum(&mut self, op: Op, left: Bound, right: Bound) -> Bound {
        let (left, right) = (left.tamed(), right.tamed());
        let (low, high) = if op == Op::IAdd { right.span } else { (-right.span.1, -right.span.0) };
        let span = (left.span.0 + low, left.span.1 + high);
        self.result(op, left, &right, span)
    }

    pub fn plus(&mut self, bound: Bound, constant: i64) -> Bound {
        let constant = self.constant(constant);
        self.sum(Op::IAdd, bound, constant)
    }

    /// `UDiv` or `ShiftRightLogical`.
    pub fn quotient(&mut self, op: Op, bound: Bound, constant: u32) -> Bound {
        let (bound, constant) = (bound.not_negative(), self.constant(constant.into()));
        let span = (0, bound.span.1);
        self.result(op, bound, &constant, span)
    }

    /// Demands that it does not overflow, and that the right factor is not negative.
    pub fn product(&mut self, left: Bound, right: Bound) -> Bound {
        let (left, right) = (left.tamed(), right.tamed().not_negative());
        let span = super::ranges::product(left.span, right.span);
        if LIMITS[1].0 <= span.0 && span.1 <= LIMITS[1].1 {
            return self.result(Op::IMul, left, &right, span);
        }
        let fits = if right.span.0 == right.span.1 {
            let limit = self.constant(TAME / right.span.0).value;
            self.value(Op::ULessThanEqual, Pool::BOOL, [left.value, limit])
        } else {
            // The limit leaves room for rounding.
            let float = self.builder.pool.add(Op::TypeFloat, Pool::VOID, operands![32]);
            let limit = self.builder.pool.add(Op::Constant, float, operands![(TAME as f32 / 2.0).to_bits()]);
            let factors = [&left, &right].map(|it| self.builder.value(Op::ConvertUToF, float, operands![it.value]));
            let size = self.value(Op::FMul, float, factors);
            self.value(Op::FOrdLessThan, Pool::BOOL, [size, limit.into()])
        };
        let mut product = self.result(Op::IMul, left, &right, (0, TAME));
        product.demands.insert(Demand::True(fits));
        product
    }

    /// The greater of two, or the lesser.
    pub fn extreme(&mut self, is_greater: bool, left: Bound, right: Bound) -> Bound {
        let (low, high) = if left.span <= right.span { (left, right) } else { (right, left) };
        if low.span.1 <= high.span.0 || low.value == high.value {
            return if is_greater { high.given(&low) } else { low.given(&high) };
        }
        let (test, pick): (_, fn(_, _) -> _) =
            if is_greater { (Op::SGreaterThan, i64::max) } else { (Op::SLessThan, i64::min) };
        let is_first = self.value(test, Pool::BOOL, [low.value, high.value]);
        let value = self.builder.select(is_first, low.value, high.value);
        Bound { value, span: (pick(low.span.0, high.span.0), pick(low.span.1, high.span.1)), ..low.given(&high) }
    }

    /// The demands of both, and that `left + gap <= right`.
    pub fn in_order(&mut self, left: Bound, right: &Bound, gap: i64) -> Demands {
        let test = if gap == 0 { Op::SLessThanEqual } else { Op::SLessThan };
        let holds = self.value(test, Pool::BOOL, [left.value, right.value]);
        let mut demands = left.given(right).demands;
        demands.insert(Demand::True(holds));
        demands
    }

    pub fn are_met(&mut self, demands: Demands) -> Operand {
        let (mut bits, mut all) = (self.constant(0).value, Pool::boolean(true));
        for demand in demands {
            match demand {
                Demand::Small(value) => bits = self.builder.binary(Op::BitwiseOr, bits, value),
                Demand::True(condition) => all = self.builder.test(Op::LogicalAnd, all, condition),
            }
        }
        let limit = self.constant(SMALL).value;
        let are_small = self.builder.test(Op::ULessThanEqual, bits, limit);
        self.builder.test(Op::LogicalAnd, all, are_small)
    }
}
