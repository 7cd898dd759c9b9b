//! Makes barriers and atomics order the plain accesses around them, as they do in Rust.
//!
//! In Vulkan's memory model they order only accesses that are marked as not private, and publish those only if
//! their semantics say so. Both are added for the kinds of memory that some barrier or atomic of the same entry
//! point names. Needs storage classes.

use crate::ir::{Function, FunctionId, Inst, Op, Operand, Pool, Program};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::{Decoration, ImageOperands, MemoryAccess, MemorySemantics as Semantics, StorageClass};
use std::ops::Range;

const MEMORY: Semantics = Semantics::UNIFORM_MEMORY.union(Semantics::WORKGROUP_MEMORY).union(Semantics::IMAGE_MEMORY);
const ACQUIRES: Semantics = Semantics::ACQUIRE.union(Semantics::ACQUIRE_RELEASE);
const RELEASES: Semantics = Semantics::RELEASE.union(Semantics::ACQUIRE_RELEASE);

pub fn share_accesses(program: &mut Program) {
    let live = program.live_functions();
    let mut ordered: IndexVec<FunctionId, _> = index_vec![Semantics::empty(); program.functions.len()];
    for &id in &live {
        let own = program.edit(id, |pool, function, _| publish_at_barriers(pool, function));
        ordered[id] = program.functions[id].calls().fold(own, |kinds, (_, callee)| kinds | ordered[callee]);
    }
    for &id in live.iter().rev() {
        let kinds = ordered[id];
        if !kinds.is_empty() {
            program.functions[id].calls().for_each(|(_, callee)| ordered[callee] |= kinds);
            program.edit(id, |pool, function, _| mark_accesses(pool, function, kinds));
        }
    }
}

fn positions_of_semantics(op: Op) -> Range<usize> {
    match op {
        Op::MemoryBarrier => 1..2,
        Op::AtomicCompareExchange => 2..4,
        Op::ControlBarrier | Op::AtomicFAddEXT | Op::AtomicFMinEXT | Op::AtomicFMaxEXT => 2..3,
        _ if (Op::AtomicLoad..=Op::AtomicXor).contains(&op) => 2..3,
        _ => 0..0,
    }
}

/// Returns the kinds of memory that the function orders.
fn publish_at_barriers(pool: &mut Pool, function: &mut Function) -> Semantics {
    let mut kinds = Semantics::empty();
    let Function { blocks, insts, .. } = function;
    for &id in blocks.iter().flat_map(|block| &block.insts) {
        let Inst { op, args, .. } = &mut insts[id];
        for arg in &mut args[positions_of_semantics(*op)] {
            let Some(mut semantics) = pool.index_value(*arg).map(Semantics::from_bits_retain) else { continue };
            if semantics.intersects(MEMORY) && semantics.intersects(ACQUIRES | RELEASES) {
                kinds |= semantics & MEMORY;
                semantics.set(Semantics::MAKE_VISIBLE, semantics.intersects(ACQUIRES));
                semantics.set(Semantics::MAKE_AVAILABLE, semantics.intersects(RELEASES));
                *arg = pool.index(semantics.bits());
            }
        }
    }
    kinds
}

fn mark_accesses(pool: &Pool, function: &mut Function, kinds: Semantics) {
    let is_read_only = |pointer| {
        let variable = function.root_of(pointer).global();
        variable.is_some_and(|id| pool.decoration(pool[id].decorations, Decoration::NonWritable).is_some())
    };
    let marks = function.body().filter_map(|id| {
        let inst = &function[id];
        let (position, kind, bit) = match inst.op {
            Op::Load | Op::Store | Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR
                if !is_read_only(inst.args[0]) =>
            {
                let position = match inst.op {
                    Op::Load => 1,
                    Op::Store => 2,
                    Op::CooperativeMatrixLoadKHR => 3,
                    _ => 4,
                };
                let kind = match pool.storage_class(function.type_of(pool, inst.args[0]))? {
                    StorageClass::Workgroup => Semantics::WORKGROUP_MEMORY,
                    StorageClass::StorageBuffer => Semantics::UNIFORM_MEMORY,
                    _ => return None,
                };
                (position, kind, MemoryAccess::NON_PRIVATE_POINTER.bits())
            }
            Op::ImageRead | Op::ImageWrite => {
                let position = 2 + usize::from(inst.op == Op::ImageWrite);
                (position, Semantics::IMAGE_MEMORY, ImageOperands::NON_PRIVATE_TEXEL.bits())
            }
            _ => return None,
        };
        (kinds.contains(kind) && position <= inst.args.len()).then_some((id, position, bit))
    });
    for (id, position, bit) in marks.collect::<Vec<_>>() {
        match function[id].args.get_mut(position) {
            Some(Operand::Literal(mask)) => *mask |= bit,
            _ => function[id].args.push(bit.into()),
        }
    }
}
