//! Copying, filling and comparing memory. Each works by the pointee's own type where it can, so that the linker
//! need not see the memory as bytes.

use super::{Body, Builder, Typed};
use crate::context::{Layout, Result};
use crate::module::{Kind, Value};
use rspirv::spirv::Op;

/// Up to this size, bytes are copied and values compared without a loop.
const MAX_UNROLLED_BYTES: u64 = 128;

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn copy(
        &mut self,
        (from, pointer): Typed<'tcx>,
        to: Value,
        count: Value,
        may_overlap: bool,
    ) -> Result<()> {
        let element = self.pointee(pointer.ty)?;
        if element.is_zst() {
            return Ok(());
        }
        let (ty, stride) = (self.builder.cx.carrier(element)?, element.size.bytes() as u32);
        // The copy is untyped, so what it calls a `bool` may be any byte.
        let ty = if element.ty.is_bool() { self.builder.cx.module.unsigned(8) } else { ty };
        let goes_down = may_overlap.then(|| {
            let [from, to] = [from, to].map(|address| self.builder.bits_of(address));
            self.builder.compare(Op::ULessThan, from, to)
        });
        self.builder.repeat(count, |builder, mut index| {
            if let Some(goes_down) = goes_down {
                let last = builder.with_constant(Op::ISub, count, 1);
                let mirrored = builder.arithmetic(Op::ISub, last, index);
                index = builder.select(goes_down, mirrored, index);
            }
            let [from, to] = [from, to].map(|start| builder.offset(start, index, stride));
            let value = builder.load(from, ty);
            builder.store(to, value);
        });
        Ok(())
    }

    /// For a value that may be unaligned on either side.
    pub(super) fn copy_bytes(&mut self, from: Value, to: Value, layout: Layout<'tcx>) {
        let (builder, size) = (&mut self.builder, layout.size.bytes());
        let (byte, [from, to]) = (builder.cx.module.unsigned(8), [from, to].map(|pointer| builder.field(pointer, 0)));
        let copy = |builder: &mut Builder, index| {
            let [from, to] = [from, to].map(|start| builder.element(start, index, 1, size as u32));
            let value = builder.load(from, byte);
            builder.store(to, value);
        };
        if size > MAX_UNROLLED_BYTES {
            let count = builder.cx.module.word(size as u32);
            return builder.repeat(count, copy);
        }
        for index in 0..size as u32 {
            let index = builder.cx.module.word(index);
            copy(builder, index);
        }
    }

    pub(super) fn fill(&mut self, (start, pointer): Typed<'tcx>, byte: Value, count: Value) -> Result<()> {
        let element = self.pointee(pointer.ty)?;
        if element.is_zst() {
            return Ok(());
        }
        let (ty, stride) = (self.builder.cx.carrier(element)?, element.size.bytes() as u32);
        let fill_with = |builder: &mut Builder, value, count, stride| {
            builder.repeat(count, |builder, index| {
                let address = builder.offset(start, index, stride);
                builder.store(address, value);
            });
        };
        let by_bytes = |builder: &mut Builder| {
            let bytes = builder.with_constant(Op::IMul, count, stride.into());
            fill_with(builder, byte, bytes, 1);
        };
        if self.builder.cx.module.holds(ty, &|kind| matches!(kind, Kind::Opaque(..) | Kind::Block(_))) {
            by_bytes(&mut self.builder);
            return Ok(());
        }
        let (is_zero, zero) = (
            self.builder.compare_with(Op::IEqual, byte, 0),
            self.builder.cx.module.constant(Op::ConstantNull, ty, &[]),
        );
        self.builder.either(is_zero, |builder| fill_with(builder, zero, count, stride), by_bytes);
        Ok(())
    }

    /// Whether two values without padding have the same bytes.
    pub(super) fn raw_equal(&mut self, (left, pointer): Typed<'tcx>, right: Value) -> Result<Value> {
        let layout = self.pointee(pointer.ty)?;
        let (ty, builder) = (self.builder.cx.carrier(layout)?, &mut self.builder);
        let holds = builder.cx.module.boolean(true);
        match *builder.cx.module.kind(ty) {
            Kind::Void => Ok(holds),
            Kind::Array { element, count: Some(count), stride: Some(stride) }
                if layout.size.bytes() > MAX_UNROLLED_BYTES =>
            {
                let (all, length) = (builder.variable(holds.ty), builder.cx.module.word(count));
                builder.store(all, holds);
                builder.repeat(length, |builder, index| {
                    let [left, right] = [left, right].map(|start| {
                        let address = builder.element(start, index, stride, count);
                        builder.load(address, element)
                    });
                    let (so_far, here) = (builder.load(all, holds.ty), builder.equal(left, right));
                    let both = builder.compare(Op::LogicalAnd, so_far, here);
                    builder.store(all, both);
                });
                Ok(builder.load(all, holds.ty))
            }
            _ => {
                let [left, right] = [left, right].map(|address| builder.load(address, ty));
                Ok(builder.equal(left, right))
            }
        }
    }
}

impl Builder<'_, '_> {
    fn equal(&mut self, left: Value, right: Value) -> Value {
        let pairs: Vec<_> = self.parts(left).into_iter().zip(self.parts(right)).collect();
        if pairs.is_empty() {
            let [left, right] = [left, right].map(|value| self.bits_of(value));
            return self.compare(Op::IEqual, left, right);
        }
        let holds = self.cx.module.boolean(true);
        pairs.into_iter().fold(holds, |all, (left, right)| {
            let here = self.equal(left, right);
            self.compare(Op::LogicalAnd, all, here)
        })
    }
}
