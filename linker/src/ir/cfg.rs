//! Block order, predecessors and dominators.
//!
//! Dominators come from the iterative algorithm of Cooper, Harvey and Kennedy, run directly on
//! block indices, which are in reverse post-order.

use super::{Block, BlockId, Function, Op, Operand};
use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

pub type Predecessors = IndexVec<BlockId, SmallVec<[BlockId; 4]>>;

pub struct Cfg {
    /// Ascending, without repeats.
    pub predecessors: Predecessors,
    pub dominator: IndexVec<BlockId, BlockId>,
    /// The dominator tree, depth first. Every forward edge points later in it.
    pub preorder: Vec<BlockId>,
    /// Each block's position in `preorder`, and the number of blocks that it dominates.
    subtrees: IndexVec<BlockId, (u32, u32)>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let predecessors = function.predecessors();
        let dominator = dominators(&predecessors);
        let mut subtrees: IndexVec<BlockId, _> = index_vec![(0, 1); dominator.len()];
        for block in dominator.indices().skip(1).rev() {
            subtrees[dominator[block]].1 += subtrees[block].1;
        }
        let mut next_free: IndexVec<BlockId, u32> = index_vec![1; dominator.len()];
        let mut preorder = vec![Function::ENTRY; dominator.len()];
        for block in dominator.indices().skip(1) {
            let position = next_free[dominator[block]];
            next_free[dominator[block]] += subtrees[block].1;
            next_free[block] = position + 1;
            subtrees[block].0 = position;
            preorder[position as usize] = block;
        }
        Self { predecessors, dominator, preorder, subtrees }
    }

    /// The first block that starts a loop which can also be entered elsewhere.
    pub fn bypassed_header(&self) -> Option<BlockId> {
        let is_bypassed = |&block: &BlockId| {
            self.predecessors[block].iter().any(|&from| from >= block && !self.dominates(block, from))
        };
        self.predecessors.indices().find(is_bypassed)
    }

    /// Itself included.
    pub fn dominated_count(&self, block: BlockId) -> u32 {
        self.subtrees[block].1
    }

    pub fn dominated(&self, block: BlockId) -> &[BlockId] {
        &self.preorder[self.subtrees[block].0 as usize..][..self.dominated_count(block) as usize]
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        let (start, size) = self.subtrees[above];
        self.subtrees[below].0.wrapping_sub(start) < size
    }
}

/// Whether a branch comes back to `block` from itself or a later one.
pub fn is_loop_header(predecessors: &Predecessors, block: BlockId) -> bool {
    predecessors[block].last() >= Some(&block)
}

fn dominators(predecessors: &Predecessors) -> IndexVec<BlockId, BlockId> {
    let mut dominator = index_vec![Function::ENTRY; predecessors.len()];
    let mut first_round = true;
    // A walk ends where an earlier one for the same block went, so that many predecessors cost one walk up the tree.
    let (mut walked, mut query): (IndexVec<BlockId, usize>, _) = (index_vec![0; predecessors.len()], 0);
    loop {
        let mut changed = false;
        for block in predecessors.indices().skip(1) {
            query += 1;
            let known = predecessors[block].iter().rev().copied().filter(|&from| !first_round || from < block);
            let common = known.reduce(|mut a, mut b| {
                while a != b && walked[b] != query {
                    if a > b {
                        a = dominator[a]
                    } else {
                        walked[b] = query;
                        b = dominator[b]
                    }
                }
                a
            });
            let common = common.unwrap_or(Function::ENTRY);
            changed |= std::mem::replace(&mut dominator[block], common) != common;
        }
        if !changed {
            return dominator;
        }
        first_round = false;
    }
}

impl Function {
    pub fn predecessors(&self) -> Predecessors {
        let mut predecessors: Predecessors = index_vec![SmallVec::new(); self.blocks.len()];
        for block in self.blocks.indices() {
            for target in self.terminator(block).targets() {
                if predecessors[target].last() != Some(&block) {
                    predecessors[target].push(block);
                }
            }
        }
        predecessors
    }

    /// For each block, the first other one that all ways from it to an exit pass, and whether there is such a way.
    /// No way leads through an `ignored` block.
    pub fn post_dominators(
        &self,
        ignored: &IndexVec<BlockId, bool>,
    ) -> (IndexVec<BlockId, Option<BlockId>>, IndexVec<BlockId, bool>) {
        let (predecessors, end) = (self.predecessors(), self.blocks.next_idx());
        let is_exit = |&block: &BlockId| !ignored[block] && self.terminator(block).targets().next().is_none();
        let exits: Vec<_> = self.blocks.indices().filter(is_exit).collect();
        let mut reached: IndexVec<BlockId, bool> = index_vec![false; self.blocks.len()];
        let (mut order, mut stack) = (IndexVec::<BlockId, BlockId>::new(), vec![(end, exits.iter())]);
        while let Some((block, earlier)) = stack.last_mut() {
            match earlier.next() {
                Some(&from) if !std::mem::replace(&mut reached[from], true) => {
                    stack.push((from, predecessors[from].iter()))
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        // The dominators of the reversed graph, in which `end` comes first.
        order.reverse();
        let mut numbers: IndexVec<BlockId, BlockId> = index_vec![Self::ENTRY; self.blocks.len() + 1];
        order.iter_enumerated().for_each(|(number, &block)| numbers[block] = number);
        let mut reversed: Predecessors = index_vec![SmallVec::new(); order.len()];
        for (number, &block) in order.iter_enumerated() {
            let earlier = predecessors.get(block).map_or(&exits[..], |earlier| earlier);
            earlier.iter().for_each(|&from| reversed[numbers[from]].push(number));
        }
        let dominator = dominators(&reversed);
        let meeting = |block: BlockId| Some(order[dominator[numbers[block]]]).filter(|&meeting| meeting != end);
        (self.blocks.indices().map(meeting).collect(), reached)
    }

    /// Restores the order of blocks after edges changed: drops unreachable ones, puts the rest in
    /// reverse post-order, and removes the values of phis whose edges are gone.
    pub fn order_blocks(&mut self) {
        let mut order = Vec::with_capacity(self.blocks.len());
        let mut seen: IndexVec<BlockId, bool> = index_vec![false; self.blocks.len()];
        let mut stack = vec![(Self::ENTRY, self.terminator(Self::ENTRY).targets())];
        seen[Self::ENTRY] = true;
        while let Some((block, targets)) = stack.last_mut() {
            match targets.next_back() {
                Some(target) if !std::mem::replace(&mut seen[target], true) => {
                    stack.push((target, self.terminator(target).targets()));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        drop(stack);
        order.reverse();
        self.keep_blocks(&order);
    }

    /// Keeps exactly these blocks, in this order. No kept block may branch to another.
    pub fn keep_blocks(&mut self, order: &[BlockId]) {
        let mut renumbered: IndexVec<BlockId, Option<BlockId>> = index_vec![None; self.blocks.len()];
        for (new, &old) in order.iter().enumerate() {
            renumbered[old] = Some(BlockId::new(new));
        }
        self.blocks = order.iter().map(|&old| std::mem::take(&mut self.blocks[old])).collect();
        let mut has_phis = false;
        for block in self.blocks.indices() {
            has_phis |= self.phis(block).next().is_some();
            self[block].renumber_merge(&renumbered);
            for arg in &mut self.terminator_mut(block).args {
                if let Some(new) = arg.block().and_then(|old| renumbered[old]) {
                    *arg = new.into();
                }
            }
        }
        if !has_phis {
            return;
        }
        let predecessors = self.predecessors();
        for block in self.blocks.indices() {
            for phi in self.phis(block).collect::<SmallVec<[_; 8]>>() {
                let kept = self[phi].incoming().filter_map(|(value, from)| {
                    let from = renumbered[from].filter(|from| predecessors[block].binary_search(from).is_ok())?;
                    Some([value, Operand::Block(from)])
                });
                let kept = kept.flatten().collect();
                self[phi].change(Op::Phi, kept);
            }
        }
    }
}

impl Block {
    fn renumber_merge(&mut self, renumbered: &IndexVec<BlockId, Option<BlockId>>) {
        use super::Merge::{Loop, Selection};
        let new = |old: Option<BlockId>| renumbered[old?];
        self.merge = match self.merge {
            None => None,
            Some(Selection(merge)) => Some(Selection(new(merge))),
            Some(Loop { merge, next_iteration, control }) => {
                renumbered[next_iteration].map(|next_iteration| Loop { merge: new(merge), next_iteration, control })
            }
        };
    }
}
