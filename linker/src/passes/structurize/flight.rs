//! The jumps that are under way at one point of the structured code.

use crate::ir::BlockId;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

/// A block, as seen from the body of the loop that it is laid out in. A header is two targets: the start of
/// its loop from outside, and the next trip from inside. Those in the innermost loop come first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Target {
    pub depth: Reverse<u32>,
    pub block: BlockId,
}

#[derive(Default)]
pub struct Flight {
    /// For each target: how many edges to it are here, and how many there are.
    edges: BTreeMap<Target, (usize, usize)>,
    /// Those whose edges are all here.
    complete: BTreeSet<Target>,
    /// It has met the limit of nesting, and lands nothing until all selections are closed.
    pub postponed: bool,
}

impl Flight {
    /// One of the `count` edges to a target.
    pub fn edge(target: Target, count: usize) -> Self {
        let complete = (count == 1).then_some(target).into_iter().collect();
        Self { edges: BTreeMap::from([(target, (1, count))]), complete, postponed: false }
    }

    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }

    pub fn nearest(&self) -> Option<Target> {
        self.edges.keys().next().copied()
    }

    pub fn first_complete(&self, depth: u32) -> Option<Target> {
        self.complete.first().copied().filter(|target| target.depth.0 == depth)
    }

    pub fn remove(&mut self, target: Target) {
        self.edges.remove(&target);
        self.complete.remove(&target);
    }

    /// The smaller goes into the larger, so a jump out of many constructs is not moved at each.
    pub fn join(&mut self, mut other: Self) {
        if other.edges.len() > self.edges.len() {
            std::mem::swap(self, &mut other);
        }
        self.postponed |= other.postponed;
        for (target, (more, count)) in other.edges {
            let (here, _) = self.edges.entry(target).or_insert((0, count));
            *here += more;
            if *here == count {
                self.complete.insert(target);
            }
        }
    }
}
