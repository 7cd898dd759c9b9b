//! What the branches on the way to a block tell of its values, for one walk of the dominator tree.

use super::algebra::taken_from;
use crate::ir::{BlockId, Cfg, Function, Inst, Op, Operand, Pool};
use rustc_hash::FxHashMap;

/// A statement in one spelling: `a >= b` is `Less(a, b)`, negated.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Fact {
    True(Operand),
    Equal(Operand, Operand),
    Less(Signedness, Operand, Operand),
    /// It is less than something, so one more does not wrap around.
    BelowMaximum(Signedness, Operand),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Signedness {
    Signed,
    Unsigned,
}

pub struct Facts<'a> {
    cfg: &'a Cfg,
    /// Whether each holds, in the blocks that this one dominates.
    known: FxHashMap<Fact, (bool, BlockId)>,
}

impl<'a> Facts<'a> {
    pub fn new(cfg: &'a Cfg) -> Self {
        Self { cfg, known: FxHashMap::default() }
    }

    /// Learns from the branch into `block`, if there is only one.
    pub fn enter(&mut self, pool: &mut Pool, function: &Function, block: BlockId) {
        let &[from] = &self.cfg.predecessors[block][..] else { return };
        let branch = function.terminator(from);
        if branch.op == Op::BranchConditional {
            let (fact, polarity) = spell(function, branch.args[0]);
            self.learn(fact, polarity == (branch.args[1] == block.into()), block);
        } else if branch.op == Op::Switch {
            let is_default = branch.args[1] == block.into();
            let telling: Vec<_> = branch.cases().filter(|&(_, target)| (target == block) != is_default).collect();
            for (literals, _) in telling.iter().filter(|_| is_default || telling.len() == 1) {
                if let Some(fact) = case_fact(pool, function, branch, literals) {
                    self.learn(fact, !is_default, block);
                }
            }
        }
    }

    fn learn(&mut self, fact: Fact, holds: bool, block: BlockId) {
        // What is known further up must outlast this block.
        if self.look_up(fact, block).is_none() {
            self.known.insert(fact, (holds, block));
        }
        if let (Fact::Less(signedness, a, b), true) = (fact, holds) {
            self.learn(Fact::Less(signedness, b, a), false, block);
            self.learn(Fact::BelowMaximum(signedness, a), true, block);
        }
    }

    fn look_up(&self, fact: Fact, block: BlockId) -> Option<bool> {
        self.known.get(&fact).filter(|&&(_, since)| self.cfg.dominates(since, block)).map(|&(holds, _)| holds)
    }

    /// The value that `condition` has in `block`.
    pub fn decide(&self, pool: &mut Pool, function: &Function, condition: Operand, block: BlockId) -> Option<bool> {
        Pool::boolean_value(condition).or_else(|| {
            let (fact, polarity) = spell(function, condition);
            let holds = self.look_up(fact, block).or_else(|| self.decide_overflow(pool, function, fact, block));
            let holds = holds.or_else(|| self.decide_underflow(pool, function, fact, block))?;
            Some(holds == polarity)
        })
    }

    /// Each step of a `for` loop over signed integers compares `i + 1` with `i`, and could panic.
    fn decide_overflow(&self, pool: &Pool, function: &Function, fact: Fact, block: BlockId) -> Option<bool> {
        let Fact::Less(signedness, a, b) = fact else { return None };
        let is_next = |value, sum| {
            let is_one = |step| matches!(pool.integer_value(step), Some((1, _)));
            function.defined_by(sum, Op::IAdd).is_some_and(|sum| sum.args[0] == value && is_one(sum.args[1]))
                && self.look_up(Fact::BelowMaximum(signedness, value), block).is_some()
        };
        is_next(a, b).then_some(true).or_else(|| is_next(b, a).then_some(false))
    }

    /// Splitting `n` elements off the end of a slice tests `n <= len`, and then `len - n <= len`, which says the same.
    fn decide_underflow(&self, pool: &mut Pool, function: &Function, fact: Fact, block: BlockId) -> Option<bool> {
        let Fact::Less(Signedness::Unsigned, whole, rest) = fact else { return None };
        self.look_up(Fact::Less(Signedness::Unsigned, whole, taken_from(pool, function, rest, whole)?), block)
    }

    /// Whether `switch`, which ends `block`, takes the case with these literals.
    pub fn decide_case(
        &self,
        pool: &mut Pool,
        function: &Function,
        switch: &Inst,
        literals: &[Operand],
        block: BlockId,
    ) -> Option<bool> {
        self.look_up(case_fact(pool, function, switch, literals)?, block)
    }
}

fn case_fact(pool: &mut Pool, function: &Function, switch: &Inst, literals: &[Operand]) -> Option<Fact> {
    let selector = switch.args[0];
    Some(Fact::Equal(selector, pool.integer(function.type_of(pool, selector), Inst::case_value(literals))?))
}

/// The fact that `condition` tests, and whether it is true when the fact holds.
fn spell(function: &Function, condition: Operand) -> (Fact, bool) {
    use Signedness::{Signed, Unsigned};
    let inst = condition.local().map(|id| &function[id]).filter(|inst| inst.is_plain(inst.op));
    let Some((op, &[a, b])) = inst.map(|inst| (inst.op, &inst.args[..])) else { return (Fact::True(condition), true) };
    let signedness = if matches!(op, Op::SLessThan | Op::SGreaterThan | Op::SLessThanEqual | Op::SGreaterThanEqual) {
        Signed
    } else {
        Unsigned
    };
    match op {
        Op::IEqual => (Fact::Equal(a, b), true),
        Op::INotEqual => (Fact::Equal(a, b), false),
        Op::ULessThan | Op::SLessThan => (Fact::Less(signedness, a, b), true),
        Op::UGreaterThan | Op::SGreaterThan => (Fact::Less(signedness, b, a), true),
        Op::UGreaterThanEqual | Op::SGreaterThanEqual => (Fact::Less(signedness, a, b), false),
        Op::ULessThanEqual | Op::SLessThanEqual => (Fact::Less(signedness, b, a), false),
        _ => (Fact::True(condition), true),
    }
}
