//! The right side of an assignment.

use super::Body;
use super::place::Place;
use crate::context::{Layout, Result, unsupported};
use crate::module::Value;
use rspirv::spirv::Op;
use rustc_abi::{FIRST_VARIANT, FieldIdx};
use rustc_index::IndexSlice;
use rustc_middle::mir::{self, AggregateKind, Operand, Rvalue};

/// A longer array is filled by a loop, and written element by element.
const MAX_LISTED_ELEMENTS: usize = 64;

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn assignment(&mut self, path: mir::Place<'tcx>, value: &Rvalue<'tcx>) -> Result<()> {
        if let Rvalue::Use(Operand::Constant(constant)) = value
            && self.alias_constant(path, constant)?
        {
            return Ok(());
        }
        let layout = |body: &Self| body.layout_of(path.ty(body.mir, body.tcx).ty);
        let value = match value {
            Rvalue::Use(operand) | Rvalue::WrapUnsafeBinder(operand, _) => self.operand(operand)?.0,
            Rvalue::CopyForDeref(from) => self.read(from.as_ref())?.0,
            Rvalue::Ref(_, _, target) | Rvalue::RawPtr(_, target) => self.reference(*target, layout(self)?)?,
            Rvalue::Cast(kind, operand, _) => self.cast(*kind, operand, layout(self)?)?,
            Rvalue::BinaryOp(operator, operands) => {
                let (left, right) = (self.operand(&operands.0)?, self.operand(&operands.1)?);
                self.binary(*operator, left, right, layout(self)?)?
            }
            Rvalue::UnaryOp(operator, operand) => {
                let operand = self.operand(operand)?;
                self.unary(*operator, operand)?
            }
            Rvalue::Discriminant(of) => {
                let place = self.place(of.as_ref())?;
                self.discriminant(place, layout(self)?)?
            }
            Rvalue::Aggregate(kind, fields) => self.aggregate(kind, fields, layout(self)?)?,
            Rvalue::Repeat(element, _) => self.repeated(element, layout(self)?)?,
            Rvalue::ThreadLocalRef(_) => return unsupported("thread-local statics are not supported"),
        };
        self.assign(path, value)
    }

    fn reference(&mut self, target: mir::Place<'tcx>, layout: Layout<'tcx>) -> Result<Value> {
        if target.projection[..] == [mir::ProjectionElem::Deref] {
            let pointer = self.read(target.local.into())?.0;
            if pointer.ty == self.builder.cx.carrier(layout)? {
                return Ok(pointer);
            }
        }
        let place = self.place(target.as_ref())?;
        let (address, metadata) = (self.address(place)?, self.in_memory(place)?.metadata);
        self.join_pointer(address, metadata, layout)
    }

    fn aggregate(
        &mut self,
        kind: &AggregateKind<'tcx>,
        fields: &IndexSlice<FieldIdx, Operand<'tcx>>,
        layout: Layout<'tcx>,
    ) -> Result<Value> {
        let values: Vec<_> = fields.iter().map(|field| Ok(self.operand(field)?.0)).collect::<Result<_>>()?;
        let ty = self.builder.cx.carrier(layout)?;
        let (variant, only_field) = match *kind {
            _ if layout.is_zst() => return Ok(self.builder.cx.module.nothing()),
            _ if layout.is_uninhabited() => return Ok(self.builder.cx.module.undefined(ty)),
            AggregateKind::RawPtr(..) => return self.join_pointer(values[0], Some(values[1]), layout),
            AggregateKind::Array(_) if self.builder.cx.fits_an_instruction(ty) => {
                return Ok(self.builder.construct(ty, &values));
            }
            AggregateKind::Adt(_, variant, _, _, only_field) => (variant, only_field),
            _ => (FIRST_VARIANT, None),
        };
        let is_enum = layout.ty.is_enum();
        let of_variant = if is_enum { layout.for_variant(&self.builder.cx.layouts, variant) } else { layout };
        if of_variant.is_uninhabited() {
            return Ok(self.builder.cx.module.undefined(ty));
        }
        if Self::is_plain(layout) {
            return self.assemble(layout, &values);
        }
        let place = self.new_place(layout)?;
        for (index, value) in values.into_iter().enumerate() {
            let field = self.field(Place { layout: of_variant, ..place }, only_field.map_or(index, FieldIdx::index))?;
            self.write(field, value)?;
        }
        self.set_discriminant(place, variant)?;
        self.load(place)
    }

    fn repeated(&mut self, element: &Operand<'tcx>, layout: Layout<'tcx>) -> Result<Value> {
        let ((element, _), ty) = (self.operand(element)?, self.builder.cx.carrier(layout)?);
        let (module, count) = (&mut self.builder.cx.module, layout.fields.count());
        if layout.is_zst() {
            return Ok(module.nothing());
        }
        if element == module.undefined(element.ty) {
            return Ok(module.undefined(ty));
        }
        if count <= MAX_LISTED_ELEMENTS {
            return Ok(self.builder.construct(ty, &vec![element; count]));
        }
        if module.known(element) == Some(0) && self.builder.cx.fits_an_instruction(ty) {
            return Ok(self.builder.cx.module.constant(Op::ConstantNull, ty, &[]));
        }
        let place = self.new_place(layout)?;
        let (start, length) = (self.address(place)?, self.builder.cx.module.word(count as u32));
        self.builder.repeat(length, |builder, index| {
            let address = builder.element(start, index, (layout.size.bytes() / count as u64) as u32, count as u32);
            builder.store(address, element);
        });
        self.load(place)
    }
}
