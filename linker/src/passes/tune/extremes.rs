//! Code that computes, before a loop, how low and how high a 32-bit integer can get in it: interval arithmetic on
//! signed numbers, at run time.

use super::bounds::{Bound, Calculator, Demand, Demands, TAME};
use super::hoist::Hoister;
use super::loops::{Loop, constant_step};
use super::orders::{Order, Orders};
use crate::ir::{BlockId, Builder, Cfg, Function, InstId, Op, Operand, Pool, is_loop_header};
use Side::{High, Low};
use index_vec::IndexVec;
use rspirv::spirv::GlslStd450Op as Glsl;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side {
    Low,
    High,
}

/// What is known of the function.
#[derive(Clone, Copy)]
pub struct Survey<'a> {
    pub cfg: &'a Cfg,
    pub orders: &'a Orders,
    pub homes: &'a IndexVec<InstId, BlockId>,
}

pub struct Extremes<'a, 'b> {
    pub calculator: Calculator<'a, 'b>,
    it: &'a Loop,
    survey: Survey<'a>,
    invariants: FxHashMap<Operand, Option<Operand>>,
    known: FxHashMap<(Operand, Side, BlockId), Option<Bound>>,
}

impl<'a, 'b> Extremes<'a, 'b> {
    /// `builder` is in a block on the way into the loop.
    pub fn new(builder: &'a mut Builder<'b>, it: &'a Loop, survey: Survey<'a>) -> Self {
        let (invariants, known) = Default::default();
        Self { calculator: Calculator::new(builder), it, survey, invariants, known }
    }

    /// What makes sure that the block's branch always finds its condition to be `wanted`.
    pub fn ensure(&mut self, block: BlockId, wanted: bool) -> Option<Demands> {
        let condition = self.function().terminator(block).args[0];
        if let Some(condition) = self.invariant(condition) {
            let is_wanted = self.calculator.builder.test(Op::LogicalEqual, condition, Pool::boolean(wanted));
            return Some(Demands::from_iter([Demand::True(is_wanted)]));
        }
        let Order { left, right, gap, view } = Order::of(&self.function()[condition.local()?], wanted)?;
        let (high, low) = (self.of(left, High, block)?, self.of(right, Low, block)?);
        let high = if view == 0 { self.unless_negative(high, left, block)? } else { high };
        Some(self.calculator.in_order(high, &low, gap))
    }

    fn function(&self) -> &Function {
        self.calculator.builder.function
    }

    fn invariant(&mut self, value: Operand) -> Option<Operand> {
        let mut hoister = Hoister { builder: self.calculator.builder, it: self.it, homes: self.survey.homes };
        *self.invariants.entry(value).or_insert_with(|| hoister.invariant(value))
    }

    fn unless_negative(&mut self, bound: Bound, value: Operand, block: BlockId) -> Option<Bound> {
        Some(bound.given(&self.of(value, Low, block)?.not_negative()))
    }

    fn both(&mut self, value: Operand, block: BlockId) -> Option<[Bound; 2]> {
        Some([self.of(value, Low, block)?, self.of(value, High, block)?])
    }

    /// The loop's size limits the depth of this recursion.
    fn of(&mut self, value: Operand, side: Side, block: BlockId) -> Option<Bound> {
        (self.calculator.builder.type_of(value) == Pool::U32).then_some(())?;
        if let Some(known) = self.known.get(&(value, side, block)) {
            return known.clone();
        }
        // A question that leads back to itself gets no answer.
        self.known.insert((value, side, block), None);
        let bound = match self.invariant(value) {
            Some(value) => Some(self.steady(value)),
            None => {
                let computed = self.computed(value.local()?, side, block);
                self.tested(value, side, block, computed)
            }
        };
        self.known.insert((value, side, block), bound.clone());
        bound
    }

    /// A number of unknown size is asked to be small, so one that is likely negative counts as a difference.
    fn steady(&mut self, value: Operand) -> Bound {
        let Some(negation) = self.function().defined_by(value, Op::SNegate) else {
            return self.calculator.exactly(value);
        };
        let (size, zero) = (self.calculator.exactly(negation.args[0]), self.calculator.constant(0));
        self.calculator.sum(Op::ISub, zero, size)
    }

    /// Leaves out what checks tell: each has to be shown to pass by other means.
    fn tests(&self, value: Operand, block: BlockId) -> Vec<Order> {
        let (function, Survey { cfg, orders, .. }) = (self.function(), self.survey);
        let is_check = |since: BlockId| {
            function.terminator(cfg.predecessors[since][0]).targets().any(|to| function.terminator(to).is_panic())
        };
        let holding = orders.holding(cfg, value, block).into_iter();
        holding.filter(|&(since, _)| !is_check(since)).map(|(_, order)| order).collect()
    }

    /// Narrows a bound by the branches on the way.
    fn tested(&mut self, value: Operand, side: Side, block: BlockId, computed: Option<Bound>) -> Option<Bound> {
        let mut bound = computed.clone();
        for Order { left, right, gap, view } in self.tests(value, block) {
            let mut narrower = || match (side, left == value, view) {
                (High, true, _) => {
                    let high = self.of(right, High, block)?;
                    let high = self.calculator.plus(high, -gap);
                    if view == 0 { self.unless_negative(high, right, block) } else { Some(high) }
                }
                (Low, true, 0) if bound.is_none() => {
                    let zero = self.calculator.constant(0);
                    self.unless_negative(zero, right, block)
                }
                (Low, false, _) => {
                    let low = self.of(left, Low, block)?;
                    let low = if view == 0 { low.not_negative().given(&computed.clone()?.not_negative()) } else { low };
                    Some(self.calculator.plus(low, gap))
                }
                _ => None,
            };
            bound = match (narrower(), bound) {
                (Some(narrower), Some(bound)) => Some(self.calculator.extreme(side == Low, bound, narrower)),
                (narrower, bound) => narrower.or(bound),
            };
        }
        bound
    }

    fn computed(&mut self, id: InstId, side: Side, block: BlockId) -> Option<Bound> {
        let inst = self.function()[id].clone();
        let (pool, args) = (&*self.calculator.builder.pool, &inst.args[..]);
        let constant = args.get(1).and_then(|&right| pool.index_value(right));
        // An operation is sure not to overflow only if it does so at neither end.
        let own = |[low, high]: [Bound; 2]| if side == Low { low.given(&high) } else { high.given(&low) };
        match (inst.op, inst.glsl_function(pool)) {
            (Op::IAdd | Op::ISub, _) => {
                let ([low, high], mut right) = (self.both(args[0], block)?, self.both(args[1], block)?);
                if inst.op == Op::ISub {
                    right.reverse();
                }
                let [to_low, to_high] = right;
                Some(own([self.calculator.sum(inst.op, low, to_low), self.calculator.sum(inst.op, high, to_high)]))
            }
            (Op::IMul | Op::ShiftLeftLogical, _) => {
                let factor = match inst.op {
                    Op::IMul => args[1],
                    _ => self.calculator.constant(1_u32.checked_shl(constant?)?.into()).value,
                };
                let ([low, high], [least, most]) = (self.both(args[0], block)?, self.both(factor, block)?);
                // A negative number is lowest with the greatest factor.
                let low = if least.value == most.value { low } else { low.not_negative() };
                Some(own([self.calculator.product(low, least), self.calculator.product(high, most)]))
            }
            (Op::UDiv | Op::ShiftRightLogical, _) => {
                let limit = if inst.op == Op::UDiv { u32::MAX } else { 32 };
                let (divisor, dividend) =
                    (constant.filter(|right| (1..limit).contains(right))?, self.of(args[0], side, block)?);
                let quotient = self.calculator.quotient(inst.op, dividend, divisor);
                self.unless_negative(quotient, args[0], block)
            }
            (Op::UMod, _) => self.capped(&args[1..], -1, side, block),
            (Op::BitwiseAnd, _) => self.capped(args, 0, side, block),
            (_, Some(Glsl::UMin)) => self.capped(&args[2..], 0, side, block),
            (_, Some(extreme @ (Glsl::SMin | Glsl::SMax))) if (extreme == Glsl::SMin) == (side == High) => {
                let cap = self.steadiest(&args[2..]);
                self.of(cap, side, block)
            }
            (Op::Select, _) | (_, Some(Glsl::SMin | Glsl::SMax)) => {
                let &[.., first, second] = args else { return None };
                let (first, second) = (self.of(first, side, block)?, self.of(second, side, block)?);
                Some(self.calculator.extreme(side == High, first, second))
            }
            (Op::Phi, _) => self.counter(id, side),
            _ => None,
        }
    }

    fn steadiest(&mut self, values: &[Operand]) -> Operand {
        values.iter().copied().find(|&value| self.invariant(value).is_some()).unwrap_or(values[0])
    }

    /// For a result without sign that is at most each of `caps` plus the offset.
    fn capped(&mut self, caps: &[Operand], offset: i64, side: Side, block: BlockId) -> Option<Bound> {
        let cap = self.steadiest(caps);
        let [low, high] = self.both(cap, block)?.map(|end| self.calculator.plus(end, offset).not_negative());
        Some(if side == High { high } else { self.calculator.constant(0) }.given(&low))
    }

    /// A counter stays on one side of where it starts, if the tests before its step keep that from wrapping around.
    fn counter(&mut self, phi: InstId, side: Side) -> Option<Bound> {
        let (header, predecessors) = (self.survey.homes[phi], &self.survey.cfg.predecessors);
        let &[entry, latch] = &predecessors[header][..] else { return None };
        (is_loop_header(predecessors, header) && entry < header).then_some(())?;
        let (pool, function) = (&*self.calculator.builder.pool, self.function());
        let first = function[phi].value_from(entry)?;
        if let Some(step) = constant_step(pool, function, phi, latch).filter(|step| (-TAME..0).contains(step)) {
            let test = self.tests(phi.into(), latch).into_iter().find(|test| test.right == phi.into())?;
            let (end, mut start) = (self.of(test.left, Low, latch)?, self.of(first, side, entry)?);
            let mut last = self.calculator.plus(end, test.gap + step);
            if test.view == 0 {
                (last, start) = (last.not_negative(), self.unless_negative(start, first, entry)?);
            }
            return Some(if side == Low { self.calculator.extreme(false, start, last) } else { start.given(&last) });
        }
        let next = function.defined_by(function[phi].value_from(latch)?, Op::IAdd)?;
        let step = Some(next.args[1]).filter(|_| side == Low && next.args[0] == phi.into())?;
        let (start, before_step) = (self.of(first, Low, entry)?, self.tested(phi.into(), High, latch, None)?);
        let [least, most] = self.both(step, latch)?;
        Some(start.given(&before_step.tamed()).given(&least.not_negative()).given(&most.tamed()))
    }
}
