//! Loops with one way in and one way back, and the counters in them.

use crate::ir::{BlockId, Cfg, Function, InstId, Op, Pool, is_loop_header};
use rustc_hash::FxHashSet;

/// A larger loop is left alone, which keeps the cost of nested ones in bounds.
const MAX_BLOCKS: usize = 256;

pub struct Loop {
    pub header: BlockId,
    pub entry: BlockId,
    pub latch: BlockId,
    /// In order.
    pub blocks: Vec<BlockId>,
}

impl Loop {
    pub fn at(cfg: &Cfg, header: BlockId) -> Option<Self> {
        let &[entry, latch] = &cfg.predecessors[header][..] else { return None };
        (entry < header && is_loop_header(&cfg.predecessors, header) && cfg.dominates(header, latch)).then_some(())?;
        let (mut blocks, mut worklist) = (FxHashSet::from_iter([header]), vec![latch]);
        while let Some(block) = worklist.pop() {
            if blocks.insert(block) {
                (blocks.len() <= MAX_BLOCKS).then_some(())?;
                worklist.extend(&cfg.predecessors[block]);
            }
        }
        let mut blocks: Vec<_> = blocks.into_iter().collect();
        blocks.sort_unstable();
        Some(Self { header, entry, latch, blocks })
    }

    pub fn contains(&self, block: BlockId) -> bool {
        self.blocks.binary_search(&block).is_ok()
    }

    /// The header's comparison, whether the loop goes on while that holds, and where it goes otherwise.
    pub fn test(&self, function: &Function) -> Option<(InstId, bool, BlockId)> {
        let branch = Some(function.terminator(self.header)).filter(|branch| branch.op == Op::BranchConditional)?;
        let (then, otherwise) = (branch.args[1].block()?, branch.args[2].block()?);
        (self.contains(then) != self.contains(otherwise)).then_some(())?;
        Some((branch.args[0].local()?, self.contains(then), if self.contains(then) { otherwise } else { then }))
    }
}

/// What each trip adds to a phi of a loop's header.
pub fn constant_step(pool: &Pool, function: &Function, phi: InstId, latch: BlockId) -> Option<i64> {
    let next = &function[function[phi].value_from(latch)?.local()?];
    (matches!(next.op, Op::IAdd | Op::ISub) && next.args[0] == phi.into()).then_some(())?;
    let step = i64::from(pool.index_value(next.args[1])?.cast_signed());
    Some(if next.op == Op::IAdd { step } else { -step }).filter(|&step| step != 0)
}

/// A slice's iterator counts from zero until it equals the length. Testing for less says more, to us and to drivers.
pub fn compare_by_order(pool: &mut Pool, function: &mut Function) -> bool {
    if function.blocks.len() == 1 {
        return false;
    }
    let (cfg, homes, mut changed) = (Cfg::new(function), function.homes(), false);
    for it in function.blocks.indices().filter_map(|header| Loop::at(&cfg, header)) {
        let Some((test, goes_on, _)) = it.test(function) else { continue };
        if function[test].op != if goes_on { Op::INotEqual } else { Op::IEqual } {
            continue;
        }
        for [counter, end] in [[0, 1], [1, 0]].map(|sides| sides.map(|side| function[test].args[side])) {
            let is_counter = |&phi: &InstId| {
                function.phis(it.header).any(|own| own == phi)
                    && function[phi].ty == Pool::U32
                    && function[phi].value_from(it.entry).and_then(|first| pool.index_value(first)) == Some(0)
                    && constant_step(pool, function, phi, it.latch) == Some(1)
            };
            if counter.local().filter(is_counter).is_some() && end.local().is_none_or(|end| !it.contains(homes[end])) {
                function[test].change(
                    if goes_on { Op::ULessThan } else { Op::UGreaterThanEqual },
                    [counter, end].into_iter().collect(),
                );
                changed = true;
            }
        }
    }
    changed
}
