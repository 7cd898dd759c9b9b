//! The intrinsics behind `core::sync::atomic`. They order memory among all the invocations of a queue.

use super::{Body, Typed};
use crate::context::{Layout, Result, unsupported};
use crate::module::Value;
use crate::types::Flavor;
use rspirv::spirv::{MemorySemantics as Semantics, Op, Scope};
use rustc_middle::ty::{AtomicOrdering, Instance};

/// `reads` and `writes` say which halves of an ordering the operation can have.
fn semantics(ordering: AtomicOrdering, reads: bool, writes: bool) -> u32 {
    let acquires = reads && !matches!(ordering, AtomicOrdering::Relaxed | AtomicOrdering::Release);
    let releases = writes && !matches!(ordering, AtomicOrdering::Relaxed | AtomicOrdering::Acquire);
    let order = match (acquires, releases) {
        (false, false) => return 0,
        (true, false) => Semantics::ACQUIRE,
        (false, true) => Semantics::RELEASE,
        (true, true) => Semantics::ACQUIRE_RELEASE,
    };
    (order | Semantics::UNIFORM_MEMORY | Semantics::WORKGROUP_MEMORY).bits()
}

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn atomic(
        &mut self,
        name: &str,
        instance: Instance<'tcx>,
        arguments: &[Typed<'tcx>],
        result: Layout<'tcx>,
    ) -> Result<Value> {
        let orderings: Vec<_> = instance
            .args
            .consts()
            .map(|known| known.to_value().to_branch()[0].to_leaf().to_atomic_ordering())
            .collect();
        let cx = &mut *self.builder.cx;
        let scope = if cx.has_vulkan_memory_model() { Scope::QueueFamily } else { Scope::Device };
        let order = semantics(orderings[0], name != "store", name != "load");
        let (scope, order, nothing) = (cx.module.word(scope as u32).id, cx.module.word(order).id, cx.module.nothing());
        let Some(&(address, pointer)) = arguments.first() else {
            if name == "fence" {
                self.builder.statement(Op::MemoryBarrier, &[scope, order]);
            }
            return Ok(nothing);
        };
        let layout = self.pointee(pointer.ty)?;
        if !layout.ty.is_integral() || layout.size.bytes() < 4 {
            return unsupported(
                "a GPU has atomic operations only on 32-bit and 64-bit integers\nhelp: use `AtomicU32`",
            );
        }
        let (ty, carried) = (self.builder.cx.type_of(layout, Flavor::Declared)?, self.builder.cx.carrier(layout)?);
        let mut operands = vec![self.builder.view(address, ty).id, scope, order];
        let values: Vec<_> = arguments[1..].iter().map(|&(value, _)| self.builder.convert(value, ty).id).collect();
        let op = match name {
            "load" => Op::AtomicLoad,
            "store" => {
                self.builder.statement(Op::AtomicStore, &[operands, values].concat());
                return Ok(nothing);
            }
            "xchg" => Op::AtomicExchange,
            "xadd" => Op::AtomicIAdd,
            "xsub" => Op::AtomicISub,
            "and" => Op::AtomicAnd,
            "or" => Op::AtomicOr,
            "xor" => Op::AtomicXor,
            "min" => Op::AtomicSMin,
            "max" => Op::AtomicSMax,
            "umin" => Op::AtomicUMin,
            "umax" => Op::AtomicUMax,
            "cxchg" | "cxchgweak" => {
                let is_ordered = !matches!(orderings[1], AtomicOrdering::Relaxed);
                // SPIR-V wants the ordering on success to be at least that on failure.
                let success = if is_ordered { AtomicOrdering::AcqRel } else { orderings[0] };
                operands[2] = self.builder.cx.module.word(semantics(success, true, true)).id;
                operands.extend([
                    self.builder.cx.module.word(semantics(orderings[1], true, false)).id,
                    values[1],
                    values[0],
                ]);
                let old = self.builder.value(Op::AtomicCompareExchange, ty, &operands);
                let old = self.builder.convert(old, carried);
                let succeeded = self.builder.compare(Op::IEqual, old, arguments[1].0);
                return self.assemble(result, &[old, succeeded]);
            }
            _ => return unsupported(format!("a GPU has no atomic `{name}`\nhelp: use `fetch_update`")),
        };
        let old = self.builder.value(op, ty, &[operands, values].concat());
        Ok(self.builder.convert(old, carried))
    }
}
