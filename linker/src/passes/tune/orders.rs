//! What the branches on the way to a block say about the order of values.

use crate::ir::{BlockId, Cfg, Function, Inst, Op, Operand};
use rustc_hash::FxHashMap;

/// Of the parts of one condition, and of the tests of one value.
const MAX_LOOKED_AT: usize = 12;

/// A comparison as `left + gap <= right`.
#[derive(Clone, Copy)]
pub struct Order {
    pub left: Operand,
    pub right: Operand,
    pub gap: i64,
    /// 0 for unsigned, and 1 for signed.
    pub view: usize,
}

impl Order {
    pub fn of(inst: &Inst, holds: bool) -> Option<Self> {
        let (swapped, gap, view) = match inst.op {
            Op::ULessThan => (false, 1, 0),
            Op::SLessThan => (false, 1, 1),
            Op::ULessThanEqual => (false, 0, 0),
            Op::SLessThanEqual => (false, 0, 1),
            Op::UGreaterThan => (true, 1, 0),
            Op::SGreaterThan => (true, 1, 1),
            Op::UGreaterThanEqual => (true, 0, 0),
            Op::SGreaterThanEqual => (true, 0, 1),
            _ => return None,
        };
        let [left, right] = if swapped == holds { [1, 0] } else { [0, 1] }.map(|position| inst.args[position]);
        Some(Self { left, right, gap: if holds { gap } else { 1 - gap }, view })
    }
}

/// For each value, what holds of it in the blocks that one dominates, by ascending block.
pub struct Orders(FxHashMap<Operand, Vec<(BlockId, Order)>>);

impl Orders {
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let mut orders = FxHashMap::<_, Vec<_>>::default();
        for (block, predecessors) in cfg.predecessors.iter_enumerated() {
            let branch = Some(predecessors).filter(|all| all.len() == 1).map(|only| function.terminator(only[0]));
            let Some(branch) =
                branch.filter(|branch| branch.op == Op::BranchConditional && branch.args[1] != branch.args[2])
            else {
                continue;
            };
            let mut worklist = vec![(branch.args[0], branch.args[1] == block.into())];
            for _ in 0..MAX_LOOKED_AT {
                let Some((Operand::Local(condition), holds)) = worklist.pop() else { continue };
                let inst = &function[condition];
                match (inst.op, holds) {
                    (Op::LogicalNot, _) => worklist.push((inst.args[0], !holds)),
                    (Op::LogicalAnd, true) | (Op::LogicalOr, false) => {
                        worklist.extend(inst.args.iter().map(|&arg| (arg, holds)))
                    }
                    _ => {
                        let order = Order::of(inst, holds).into_iter();
                        order.for_each(|order| {
                            [order.left, order.right]
                                .into_iter()
                                .for_each(|side| orders.entry(side).or_default().push((block, order)))
                        });
                    }
                }
            }
        }
        Self(orders)
    }

    /// The nearest first, each with the block from which on it holds.
    pub fn holding(&self, cfg: &Cfg, value: Operand, block: BlockId) -> Vec<(BlockId, Order)> {
        let orders =
            self.0.get(&value).map_or(&[][..], |all| &all[..all.partition_point(|&(since, _)| since <= block)]);
        orders.iter().rev().take(MAX_LOOKED_AT).filter(|&&(since, _)| cfg.dominates(since, block)).copied().collect()
    }
}
