//! How the selections and loops of a structured function nest.

use crate::ir::{BlockId, Cfg, Function, Merge};
use index_vec::{IndexVec, index_vec};

pub struct Constructs {
    /// The header of the innermost construct around each block. A header lies outside its own.
    around: IndexVec<BlockId, Option<BlockId>>,
    depths: IndexVec<BlockId, u32>,
}

impl Constructs {
    /// A block lies within the constructs of its dominator, and within the dominator's own unless it ends that.
    pub fn new(function: &Function, cfg: &Cfg) -> Self {
        let count = function.blocks.len();
        let mut ended_by: IndexVec<BlockId, Option<BlockId>> = index_vec![None; count];
        let (mut around, mut depths) = (index_vec![None; count], index_vec![0; count]);
        for block in function.blocks.indices() {
            let above = cfg.dominator[block];
            (around[block], depths[block]) = match ended_by[block] {
                Some(header) => (around[header], depths[header]),
                None if block != above && function[above].merge.is_some() => (Some(above), depths[above] + 1),
                None => (around[above], depths[above]),
            };
            if let Some(Merge::Selection(Some(merge)) | Merge::Loop { merge: Some(merge), .. }) = function[block].merge
            {
                ended_by[merge] = Some(block);
            }
        }
        Self { around, depths }
    }

    pub fn greatest_depth(&self) -> u32 {
        self.depths.iter().copied().max().unwrap_or(0)
    }

    /// Whether `block` is within all the constructs that `earlier` is within.
    pub fn is_in_scope_of(&self, earlier: BlockId, block: BlockId) -> bool {
        let mut headers = std::iter::successors(self.around[block], |&header| self.around[header]);
        self.around[earlier].is_none_or(|innermost| headers.any(|header| header == innermost))
    }
}
