//! Which values and blocks may differ between the invocations of a workgroup, if none of them panics.
//!
//! A block varies if it lies between a branch that does and the block where that branch's paths meet. So do the
//! values in it, and the phis where the paths meet.

use crate::ir::{BlockId, Effect, Function, Inst, InstId, Op, Operand, Pool};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};

pub struct Varying {
    values: IndexVec<InstId, bool>,
    pub blocks: IndexVec<BlockId, bool>,
    /// Whether a way leads from it to a return.
    pub can_return: IndexVec<BlockId, bool>,
}

impl Varying {
    /// Edges into `ignored` blocks do not count.
    pub fn new(pool: &Pool, function: &Function, ignored: &IndexVec<BlockId, bool>) -> Self {
        let (meetings, can_return) = function.post_dominators(ignored);
        let successors = |block| function.terminator(block).targets().filter(|&to| !ignored[to]);
        let (values, blocks) = (index_vec![false; function.insts.len()], index_vec![false; function.blocks.len()]);
        let mut this = Self { values, blocks, can_return };
        let mut users: IndexVec<InstId, Vec<InstId>> = index_vec![Vec::new(); function.insts.len()];
        for id in function.body() {
            function[id].args.iter().filter_map(|arg| arg.local()).for_each(|used| users[used].push(id));
        }
        let homes = function.homes();
        let mut worklist: Vec<_> = function.body().filter(|&id| is_source(pool, function, &function[id])).collect();
        while let Some(id) = worklist.pop() {
            if std::mem::replace(&mut this.values[id], true) {
                continue;
            }
            worklist.extend(&users[id]);
            let home = homes[id];
            let parts = || successors(home).any(|to| Some(to) != successors(home).next());
            if id != function.terminator_id(home) || this.blocks[home] || !parts() {
                continue;
            }
            worklist.extend(meetings[home].into_iter().flat_map(|meeting| function.phis(meeting)));
            let mut between: Vec<_> = successors(home).collect();
            while let Some(block) = between.pop() {
                if Some(block) != meetings[home] && !std::mem::replace(&mut this.blocks[block], true) {
                    worklist.extend(&function[block].insts);
                    between.extend(successors(block));
                }
            }
        }
        this
    }

    /// Whether some invocations may take this block's branch otherwise than others, or not at all.
    pub fn at_end(&self, function: &Function, block: BlockId) -> bool {
        self.values[function.terminator_id(block)]
    }
}

/// Whether it varies whatever its operands are, by WGSL's rules.
fn is_source(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Phi | Op::Variable => false,
        Op::Load => function.root_of(inst.args[0]).global().is_none_or(|variable| {
            let decoration = |kind| pool.decoration(pool[variable].decorations, kind);
            let is = |built_in: BuiltIn| decoration(Decoration::BuiltIn) == Some(&[built_in as u32]);
            match pool.storage_class(variable) {
                Some(StorageClass::Uniform | StorageClass::PushConstant | StorageClass::UniformConstant) => false,
                Some(StorageClass::StorageBuffer) => decoration(Decoration::NonWritable).is_none(),
                _ => !is(BuiltIn::WorkgroupId) && !is(BuiltIn::NumWorkgroups),
            }
        }),
        _ => inst.effect(pool) != Effect::None && !inst.args.iter().any(|arg| matches!(arg, Operand::Block(_))),
    }
}
