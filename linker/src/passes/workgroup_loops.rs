//! Finds the loops that access workgroup memory before their test.
//!
//! When NVIDIA's driver unrolls one whose count it does not know, some trips access the wrong element. So no loop is
//! rotated into that shape, and one that has it asks not to be unrolled.

use crate::ir::{BlockId, Cfg, Effect, Function, FunctionId, Inst, InstId, Loops, Op, Operand, Pool, Program};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;
use rustc_hash::FxHashMap;

/// For each function, whether it leads to an access of workgroup memory.
pub struct WorkgroupUse(IndexVec<FunctionId, bool>);

impl WorkgroupUse {
    pub fn new(program: &Program, callees_first: &[FunctionId]) -> Self {
        let mut known = Self(index_vec![false; program.functions.len()]);
        for &id in callees_first {
            let function = &program.functions[id];
            known.0[id] = function.body().any(|inst| known.holds_of(&program.pool, function, &function[inst]));
        }
        known
    }

    fn holds_of(&self, pool: &Pool, function: &Function, inst: &Inst) -> bool {
        let is_shared = |&pointer: &Operand| {
            let root = function.root_of(pointer);
            pool.storage_class(root.global().unwrap_or_else(|| function.type_of(pool, root)))
                == Some(StorageClass::Workgroup)
        };
        match inst.callee() {
            Some(callee) => self.0[callee],
            None => {
                inst.args.first().filter(|arg| arg.local().is_some()).is_some_and(is_shared)
                    && inst.effect(pool) != Effect::None
            }
        }
    }

    /// By its header, the first block with an access of each loop that has one.
    pub fn first_accesses(&self, pool: &Pool, function: &Function, loops: &Loops) -> FxHashMap<BlockId, BlockId> {
        let mut first = FxHashMap::default();
        for (id, block) in function.blocks.iter_enumerated().filter(|&(id, _)| loops.depth[id] > 0) {
            if block.insts.iter().any(|&inst| self.holds_of(pool, function, &function[inst])) {
                let mut around = loops.innermost[id];
                while let Some(header) = around.filter(|header| !first.contains_key(header)) {
                    first.insert(header, id);
                    around = loops.parent[header];
                }
            }
        }
        first
    }

    pub fn function(&self, id: FunctionId) -> bool {
        self.0[id]
    }

    /// The first phi of each loop that has the shape. Unlike a block's id, that outlasts changes to the edges.
    pub fn counters_at_risk(&self, pool: &Pool, function: &Function) -> Vec<InstId> {
        let loops = Loops::new(pool, function, &Cfg::new(function));
        let mut untested = self.first_accesses(pool, function, &loops);
        let mut counters = Vec::new();
        for block in function.blocks.indices() {
            let Some(header) = loops.innermost[block] else { continue };
            // A driver may find that a check never fails, so a panic does not count as the test.
            let ends_loop = |to: BlockId| {
                loops.innermost[to] != Some(header)
                    && loops.around(to) != Some(header)
                    && function.terminator(to).op != Op::Unreachable
            };
            if function.terminator(block).targets().any(ends_loop)
                && untested.remove(&header).is_some_and(|access| access <= block)
                && !function.counts_between_constants(pool, header, block)
            {
                counters.extend(function.phis(header).next());
            }
        }
        counters
    }
}
