//! Anchors each convergent operation and each call of a raw function in the loop that its source wrote it in.
//!
//! A block is in the loops that all the ways to it are in, but for those that it ends. `OpLoopMerge` tells where
//! a loop ends, and a header may have several. A loop without one ends where no path leads back to its header.

use crate::ir::{Anchor, BlockId, Cfg, Function, Inst, InstId, Loops, Op, Pool, is_loop_header, rewrite};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

/// For each `OpLoopMerge`, an instruction of its own block and one of its merge block.
pub type Declared = Vec<(InstId, InstId)>;

struct Nest {
    innermost: IndexVec<BlockId, Option<BlockId>>,
    /// For a header, the loop around its own.
    parents: FxHashMap<BlockId, Option<BlockId>>,
}

pub fn anchor_in_loops(pool: &mut Pool, function: &mut Function, declared: &Declared) {
    let may_converge = |pool: &Pool, inst: &Inst| inst.op == Op::FunctionCall || inst.is_convergent(pool);
    if function.blocks.len() == 1 || !function.body().any(|id| may_converge(pool, &function[id])) {
        return;
    }
    let cfg = Cfg::new(function);
    // A loop with several entries gets a new header, so the source's would name nothing.
    let has_loops = function.blocks.indices().any(|block| is_loop_header(&cfg.predecessors, block));
    if !has_loops || cfg.bypassed_header().is_some() {
        return;
    }
    let nest = Nest::new(pool, function, &cfg, declared);
    let mut headers = FxHashMap::default();
    rewrite(pool, function, |builder, id| {
        let (block, inst) = (builder.block, &builder.function[id]);
        let (is_phi, is_anchored) =
            (inst.op == Op::Phi, may_converge(builder.pool, inst) && inst.op != Op::EmitMeshTasksEXT);
        if !is_phi && nest.innermost[block] == Some(block) && !headers.contains_key(&block) {
            let outer = nest.parents[&block].map(|header| headers[&header]);
            let anchor = Inst::new_anchor(builder.pool, Anchor::Header, outer, builder.loc);
            headers.insert(block, builder.push(anchor));
        }
        builder.place(id);
        if let Some(header) = nest.innermost[block].filter(|_| is_anchored) {
            let anchor = Inst::new_anchor(builder.pool, Anchor::Operation, Some(headers[&header]), builder.loc);
            builder.push(anchor);
        }
    });
}

impl Nest {
    fn new(pool: &Pool, function: &Function, cfg: &Cfg, declared: &Declared) -> Self {
        let (natural, homes) = (Loops::new(pool, function, cfg), function.homes());
        // An instruction that nothing reaches counts as the first block's, which no loop starts or ends at.
        let ends: FxHashSet<_> = declared.iter().map(|&(header, end)| (homes[header], homes[end])).collect();
        let has_ends: FxHashSet<_> = ends.iter().map(|&(header, _)| header).collect();
        let is_end: FxHashSet<_> = ends.iter().map(|&(_, end)| end).collect();
        let mut nest = Self { innermost: index_vec![None; function.blocks.len()], parents: FxHashMap::default() };
        for block in function.blocks.indices().skip(1) {
            let earlier = || cfg.predecessors[block].iter().copied().filter(|&from| from < block);
            let mut around = earlier().map(|from| nest.innermost[from]).reduce(|a, b| nest.common(a, b)).flatten();
            let cyclic = natural.around(block);
            if is_end.contains(&block) || earlier().any(|from| natural.innermost[from] != cyclic) {
                // Up to the first loop whose header it leads back to.
                let mut next = around;
                while let Some(header) = next.filter(|&header| Some(header) > cyclic) {
                    next = nest.parents[&header];
                    if !has_ends.contains(&header) || ends.contains(&(header, block)) {
                        around = next;
                    }
                }
            }
            nest.innermost[block] = around;
            if natural.is_header(block) || has_ends.contains(&block) {
                nest.parents.insert(block, around);
                nest.innermost[block] = Some(block);
            }
        }
        nest
    }

    /// A loop's header comes after those of the loops around it.
    fn common(&self, mut a: Option<BlockId>, mut b: Option<BlockId>) -> Option<BlockId> {
        while a != b {
            (a, b) = (self.parents[&a.max(b)?], a.min(b));
        }
        a
    }
}
