//! Decides which loop each block is laid out in, and removes the anchors that had a say in it.

use crate::ir::{Anchor, BlockId, Cfg, Convergent, Function, InstId, Loops, Op, Pool, rewrite};
use crate::limits;
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::LoopControl;
use rustc_hash::FxHashSet;
use std::cell::LazyCell;

/// Up to this size, the code on a loop's way out is better off inside, where it needs no flag.
const MAX_PULLED_IN: usize = 16;
/// With more than this, such code may have branches of its own.
pub const MANY_WAYS_OUT: u32 = 4;

pub struct Plan {
    pub loops: Loops,
    /// Whether a block that it dominates has a convergent operation.
    pub leads_to_convergent: IndexVec<BlockId, bool>,
    cfg: Cfg,
    /// The headers of the loops that drivers must not unroll.
    rolled: FxHashSet<BlockId>,
    /// The number of loops whose bodies each block is laid out in.
    depths: IndexVec<BlockId, u32>,
    forward_edges: IndexVec<BlockId, usize>,
}

impl Plan {
    /// Fails past a limit, and on a loop with several entries, which no object has.
    pub fn new(
        pool: &mut Pool,
        function: &mut Function,
        convergent: &Convergent,
        at_risk: &[InstId],
    ) -> Result<Self, String> {
        let anchors: Vec<_> = function.body().filter(|&id| function[id].anchor(pool).is_some()).collect();
        if !anchors.is_empty() {
            end_blocks_at_anchors(pool, function);
        }
        let cfg = Cfg::new(function);
        if cfg.bypassed_header().is_some() {
            return Err("a loop with more than one entry cannot be structured".into());
        }
        let loops = Loops::new(pool, function, &cfg);
        anchors.into_iter().for_each(|anchor| function.remove(anchor));
        if loops.depth.iter().any(|&depth| depth > limits::CONTROL_NESTING) {
            return Err(super::too_deep());
        }

        let count = function.blocks.len();
        let (mut leads_to_convergent, mut forward_edges) = (index_vec![false; count], index_vec![0; count]);
        let mut ways_out: IndexVec<BlockId, u32> = index_vec![0; count];
        for block in function.blocks.indices().rev() {
            leads_to_convergent[block] |=
                function[block].insts.iter().any(|&id| convergent.holds_of(pool, &function[id]));
            leads_to_convergent[cfg.dominator[block]] |= leads_to_convergent[block];
            for &from in &cfg.predecessors[block] {
                forward_edges[block] += usize::from(from < block);
                let left = loops.innermost[from].filter(|&left| left != block && Some(left) != loops.around(block));
                if let Some(left) = left.filter(|_| !is_abnormal_exit(function.terminator(block).op)) {
                    ways_out[left] += 1;
                }
            }
        }

        let mut depths = loops.depth.clone();
        for block in function.blocks.indices().filter(|&block| !loops.is_header(block) && !leads_to_convergent[block]) {
            let &[from] = &cfg.predecessors[block][..] else { continue };
            let others =
                loops.innermost[from].filter(|_| depths[block] < depths[from]).map_or(0, |left| ways_out[left]);
            if is_abnormal_exit(function.terminator(block).op) {
                depths[block] = depths[from];
            } else if others > 1 && is_aside(function, &cfg, &loops, block, others > MANY_WAYS_OUT) {
                cfg.dominated(block).iter().for_each(|&part| depths[part] = depths[from]);
            }
        }
        let homes = LazyCell::new(|| function.homes());
        let rolled = at_risk.iter().map(|&counter| homes[counter]).collect();
        Ok(Self { loops, leads_to_convergent, cfg, rolled, depths, forward_edges })
    }

    /// The depth at which an edge's target lands, and how many edges it waits for.
    pub fn destination(&self, from: BlockId, to: BlockId) -> (u32, usize) {
        match self.loops.is_header(to) {
            true if from >= to => (self.depths[to], usize::MAX),
            is_header => (self.depths[to] - u32::from(is_header), self.forward_edges[to]),
        }
    }

    pub fn control(&self, header: BlockId) -> LoopControl {
        if self.rolled.contains(&header) { LoopControl::DONT_UNROLL } else { LoopControl::NONE }
    }

    /// About how many blocks would land in the arm for this edge.
    pub fn weight(&self, from: BlockId, to: BlockId) -> u32 {
        if self.destination(from, to) == (self.depths[from], 1) { self.cfg.dominated_count(to) } else { 0 }
    }
}

/// Whether the code that only this way out leads to is short, and goes on to one place at most.
fn is_aside(function: &Function, cfg: &Cfg, loops: &Loops, start: BlockId, may_branch: bool) -> bool {
    let blocks = cfg.dominated(start);
    let insts = || blocks.iter().flat_map(|&block| &function[block].insts).map(|&id| &function[id]);
    let targets = blocks.iter().flat_map(|&block| function.terminator(block).targets());
    let mut onward = targets.filter(|&to| !cfg.dominates(start, to));
    (may_branch || blocks.len() == 1)
        && insts().nth(MAX_PULLED_IN).is_none()
        && insts().all(|inst| inst.op != Op::FunctionCall)
        && blocks.iter().all(|&block| !loops.is_header(block))
        && onward.next().is_none_or(|first| onward.all(|other| other == first))
}

pub fn is_abnormal_exit(op: Op) -> bool {
    matches!(op, Op::Unreachable | Op::Kill | Op::TerminateInvocation | Op::TerminateRayKHR | Op::IgnoreIntersectionKHR)
}

/// What follows an anchor may lie outside its loop.
fn end_blocks_at_anchors(pool: &mut Pool, function: &mut Function) {
    rewrite(pool, function, |builder, id| {
        builder.place(id);
        if let Some((Anchor::Operation, _)) = builder.function[id].anchor(builder.pool) {
            let rest = builder.new_block();
            builder.branch(rest);
            builder.block = rest;
        }
    });
    function.order_blocks();
}
