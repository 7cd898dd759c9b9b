//! Casts and coercions, and the sizes of what has no fixed one.

use super::floats::check_float;
use super::place::{Home, Place};
use super::{Body, Typed};
use crate::context::{Layout, Result, unsupported};
use crate::module::Value;
use rspirv::spirv::{GlslStd450Op, Op};
use rustc_middle::mir::{self, CastKind};
use rustc_middle::ty::adjustment::PointerCoercion;
use rustc_middle::ty::{self, ClosureKind, Instance, Ty};

/// Where a vtable keeps what, in bytes.
pub const VTABLE_SIZE: u32 = 4;
pub const VTABLE_ALIGN: u32 = 8;

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn cast(&mut self, kind: CastKind, operand: &mir::Operand<'tcx>, to: Layout<'tcx>) -> Result<Value> {
        let ((value, from), ty) = (self.operand(operand)?, self.builder.cx.carrier(to)?);
        let (tcx, width) = (self.tcx, self.builder.cx.module.width(ty));
        if matches!(kind, CastKind::FloatToInt | CastKind::IntToFloat | CastKind::FloatToFloat) {
            check_float(from).and(check_float(to))?;
        }
        let builder = &mut self.builder;
        Ok(match (kind, *from.ty.kind()) {
            (CastKind::IntToInt, _) => builder.resize(value, width, from.ty.is_signed()),
            (CastKind::FloatToInt, _) => builder.saturating_cast(value, width, to.ty.is_signed()),
            (CastKind::IntToFloat, _) => {
                let widened = builder.resize(value, builder.width(value).max(32), from.ty.is_signed());
                let widened = builder.joined(widened);
                builder.value(if from.ty.is_signed() { Op::ConvertSToF } else { Op::ConvertUToF }, ty, &[widened.id])
            }
            (CastKind::FloatToFloat, _) if value.ty != ty => builder.value(Op::FConvert, ty, &[value.id]),
            (CastKind::PointerExposeProvenance, _) => {
                let address = self.split_pointer(value).0;
                let number = self.builder.bits_of(address);
                self.builder.resize(number, width, false)
            }
            (CastKind::PointerWithExposedProvenance, _) => {
                let number = builder.resize(value, 32, from.ty.is_signed());
                builder.convert(number, ty)
            }
            (CastKind::PtrToPtr, _) if value.ty != ty => self.split_pointer(value).0,
            (CastKind::PointerCoercion(PointerCoercion::ReifyFnPointer(_), _), ty::FnDef(item, arguments)) => {
                match Instance::resolve_for_fn_ptr(tcx, builder.cx.typing_env(), item, arguments) {
                    Some(instance) => builder.cx.function_address(instance)?,
                    None => return unsupported("this function cannot be resolved"),
                }
            }
            (CastKind::PointerCoercion(PointerCoercion::ClosureFnPointer(_), _), ty::Closure(item, arguments)) => {
                builder.cx.function_address(Instance::resolve_closure(tcx, item, arguments, ClosureKind::FnOnce))?
            }
            (CastKind::PointerCoercion(PointerCoercion::Unsize, _), _) => self.unsize((value, from), to)?,
            _ if from.size != to.size || to.is_uninhabited() => builder.cx.module.undefined(ty),
            _ => builder.convert(value, ty),
        })
    }

    fn unsize(&mut self, (value, from): Typed<'tcx>, to: Layout<'tcx>) -> Result<Value> {
        let (Some(source), Some(target)) = (pointee(from.ty), pointee(to.ty)) else {
            // A smart pointer: its one pointer field changes, and the others stay.
            let mut fields = Vec::new();
            for index in 0..from.fields.count() {
                let field = self.field(Place { layout: from, home: Home::Value(value) }, index)?;
                let (value, new) = (self.load(field)?, to.field(&self.builder.cx.layouts, index));
                let stays = field.layout.ty == new.ty || new.is_zst();
                fields.push(if stays { value } else { self.unsize((value, field.layout), new)? });
            }
            return self.assemble(to, &fields);
        };
        let tcx = self.tcx;
        let (mut address, old) = self.split_pointer(value);
        let tails = tcx.struct_lockstep_tails_for_codegen(source, target, self.builder.cx.typing_env());
        let metadata = match (*tails.0.kind(), *tails.1.kind(), old) {
            (ty::Array(element, length), ty::Slice(_), _) => {
                let length = self.builder.cx.module.word(length.try_to_target_usize(tcx).unwrap_or(0) as u32);
                if from.ty.is_ref() && source.is_array() {
                    let stride = self.builder.cx.layout_of(element)?.size.bytes() as u32;
                    address = self.builder.within(address, length, stride);
                }
                length
            }
            (ty::Dynamic(a, _), ty::Dynamic(b, _), Some(vtable)) => {
                let changes = b.principal().is_some() && a.principal_def_id() != b.principal_def_id();
                match changes.then(|| tcx.supertrait_vtable_slot(tails)).flatten() {
                    Some(slot) => self.vtable_entry(vtable, 4 * slot as u32, true),
                    None => vtable,
                }
            }
            (_, ty::Dynamic(bounds, _), _) => {
                let principal = bounds.principal().map(|bound| tcx.instantiate_bound_regions_with_erased(bound));
                self.builder.cx.vtable(tails.0, principal, 0)?
            }
            _ => return unsupported(format!("cannot coerce `{source}` to `{target}`")),
        };
        self.join_pointer(address, Some(metadata), to)
    }

    pub(super) fn vtable_entry(&mut self, vtable: Value, offset: u32, is_address: bool) -> Value {
        let ty = if is_address { vtable.ty } else { self.builder.cx.module.unsigned(32) };
        let entry = self.builder.field(vtable, offset);
        self.builder.load(entry, ty)
    }

    /// The size and alignment of a value, given the metadata of a pointer to it.
    pub(super) fn measure(&mut self, layout: Layout<'tcx>, metadata: Option<Value>) -> (Value, Value) {
        let module = &mut self.builder.cx.module;
        let [size, align] = [layout.size.bytes(), layout.align.abi.bytes()].map(|bytes| module.word(bytes as u32));
        let Some(metadata) = metadata.filter(|_| layout.is_unsized()) else { return (size, align) };
        match layout.ty.kind() {
            ty::Dynamic(..) => {
                [VTABLE_SIZE, VTABLE_ALIGN].map(|entry| self.vtable_entry(metadata, entry, false)).into()
            }
            ty::Slice(_) | ty::Str => {
                let stride = layout.field(&self.builder.cx.layouts, 0).size.bytes();
                (self.builder.with_constant(Op::IMul, metadata, stride.into()), align)
            }
            _ => {
                let last = layout.fields.count() - 1;
                let tail = layout.field(&self.builder.cx.layouts, last);
                let (tail_size, tail_align) = self.measure_tail(tail, metadata, layout);
                let align = self.builder.glsl(GlslStd450Op::UMax, &[align, tail_align]);
                let end = self.builder.with_constant(Op::IAdd, tail_size, layout.fields.offset(last).bytes().into());
                (self.round_up(end, align), align)
            }
        }
    }

    fn measure_tail(&mut self, tail: Layout<'tcx>, metadata: Value, whole: Layout<'tcx>) -> (Value, Value) {
        let (size, align) = self.measure(tail, Some(metadata));
        let packing = whole.ty.ty_adt_def().and_then(|adt| adt.repr().pack);
        let packing = packing.map(|packing| self.builder.cx.module.word(packing.bytes() as u32));
        (size, packing.map_or(align, |packing| self.builder.glsl(GlslStd450Op::UMin, &[align, packing])))
    }

    fn round_up(&mut self, value: Value, align: Value) -> Value {
        let (mask, spare) =
            (self.builder.integer(Op::SNegate, 32, &[align]), self.builder.with_constant(Op::ISub, align, 1));
        let raised = self.builder.arithmetic(Op::IAdd, value, spare);
        self.builder.arithmetic(Op::BitwiseAnd, raised, mask)
    }

    /// The address of a struct's last field, which has no fixed size.
    pub(super) fn tail_address(
        &mut self,
        start: Value,
        offset: u32,
        tail: Layout<'tcx>,
        metadata: Value,
        whole: Layout<'tcx>,
    ) -> Result<Value> {
        let innermost = self.tcx.struct_tail_for_codegen(tail.ty, self.builder.cx.typing_env());
        if offset != 0 && innermost.is_trait() {
            let (align, offset) = (self.measure_tail(tail, metadata, whole).1, self.builder.cx.module.word(offset));
            let offset = self.round_up(offset, align);
            return Ok(self.builder.offset(start, offset, 1));
        }
        let address = self.builder.field(start, offset);
        if !tail.ty.is_slice() {
            return Ok(address);
        }
        let stride = tail.field(&self.builder.cx.layouts, 0).size.bytes() as u32;
        Ok(self.builder.within(address, metadata, stride))
    }
}

fn pointee(ty: Ty<'_>) -> Option<Ty<'_>> {
    match *ty.kind() {
        ty::Ref(_, pointee, _) | ty::RawPtr(pointee, _) => Some(pointee),
        ty::Pat(inner, _) => pointee(inner),
        _ => None,
    }
}
