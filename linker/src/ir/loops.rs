//! Which loop each block lies in. A loop is named by its header.
//!
//! Inner loops first, a walk goes backwards from the branches to the header, and from the anchors that name
//! one in the loop. It crosses a finished loop in one step.

use super::{BlockId, Cfg, Function, Op, Operand, Pool};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub struct Loops {
    /// A header lies in its own loop.
    pub innermost: IndexVec<BlockId, Option<BlockId>>,
    /// For a header, the loop around its own.
    pub parent: IndexVec<BlockId, Option<BlockId>>,
    /// How many loops each block lies in.
    pub depth: IndexVec<BlockId, u32>,
}

impl Loops {
    pub fn new(pool: &Pool, function: &Function, cfg: &Cfg) -> Self {
        let (mut anchored, mut homes) = (FxHashMap::<BlockId, Vec<BlockId>>::default(), None);
        for (block, insts) in function.blocks.iter_enumerated() {
            for within in insts.insts.iter().filter_map(|&id| function[id].anchor(pool)?.1) {
                anchored.entry(homes.get_or_insert_with(|| function.homes())[within]).or_default().push(block);
            }
        }
        let count = function.blocks.len();
        let mut loops =
            Self { innermost: index_vec![None; count], parent: index_vec![None; count], depth: index_vec![0; count] };
        // Leads from a block towards the outermost finished loop around it.
        let mut owners: IndexVec<BlockId, BlockId> = function.blocks.indices().collect();
        let mut worklist = Vec::new();
        for header in function.blocks.indices().rev() {
            worklist.extend(cfg.predecessors[header].iter().filter(|&&from| cfg.dominates(header, from)));
            if worklist.is_empty() {
                continue;
            }
            loops.innermost[header] = Some(header);
            worklist.extend(anchored.get(&header).into_iter().flatten());
            while let Some(mut block) = worklist.pop() {
                while owners[block] != block {
                    owners[block] = owners[owners[block]];
                    block = owners[block];
                }
                if block == header {
                    continue;
                }
                owners[block] = header;
                worklist.extend(&cfg.predecessors[block]);
                if loops.is_header(block) {
                    loops.parent[block] = Some(header);
                } else {
                    loops.innermost[block] = Some(header);
                    worklist.extend(anchored.get(&block).into_iter().flatten());
                }
            }
        }
        for block in function.blocks.indices() {
            let outer = loops.around(block).map_or(0, |header| loops.depth[header]);
            loops.depth[block] = outer + u32::from(loops.is_header(block));
        }
        loops
    }

    pub fn is_header(&self, block: BlockId) -> bool {
        self.innermost[block] == Some(block)
    }

    /// The innermost loop that the block lies in and does not head.
    pub fn around(&self, block: BlockId) -> Option<BlockId> {
        if self.is_header(block) { self.parent[block] } else { self.innermost[block] }
    }
}

impl Function {
    /// Whether the branch that ends `block` compares only constants in the first trip of the loop at `header`.
    pub fn counts_between_constants(&self, pool: &Pool, header: BlockId, block: BlockId) -> bool {
        let starts_constant = |&value: &Operand| match self.phis(header).find(|&phi| value == phi.into()) {
            Some(phi) => self[phi].incoming().all(|(first, from)| from >= header || pool.is_constant(first)),
            None => pool.is_constant(value),
        };
        let is_known = |value: &Operand| match [Op::IAdd, Op::ISub].iter().find_map(|&op| self.defined_by(*value, op)) {
            Some(step) => step.args.iter().all(starts_constant),
            None => starts_constant(value),
        };
        self.terminator(block).args[0].local().is_some_and(|test| self[test].args.iter().all(is_known))
    }
}
