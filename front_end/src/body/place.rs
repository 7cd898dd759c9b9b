//! Places, and operands: what a path such as `(*a).b[i]` names, and how to read and write it.

use super::locals::Storage;
use super::{Body, Typed};
use crate::constants::Source;
use crate::context::{Layout, Result, Unsupported, unsupported};
use crate::module::{Kind, Value};
use rspirv::spirv::Op;
use rustc_abi::{FieldsShape, Variants};
use rustc_middle::mir::{self, ConstValue, Local, PlaceRef, ProjectionElem, RuntimeChecks};
use rustc_middle::ty::{self, Ty};

/// A larger constant is read from its variable, so that it exists once.
const MAX_INLINE_CONSTANT_BYTES: u64 = 256;

#[derive(Clone, Copy)]
pub struct Place<'tcx> {
    pub layout: Layout<'tcx>,
    pub home: Home,
}

#[derive(Clone, Copy)]
pub enum Home {
    Value(Value),
    Memory(Memory),
}

#[derive(Clone, Copy)]
pub struct Memory {
    /// A variable or an address.
    pointer: Value,
    offset: u32,
    /// A length or a vtable, if the place has no fixed size.
    pub metadata: Option<Value>,
    /// It lies in a packed struct.
    pub is_unaligned: bool,
}

impl<'tcx> Place<'tcx> {
    pub fn at(pointer: Value, layout: Layout<'tcx>) -> Self {
        Self { layout, home: Home::Memory(Memory { pointer, offset: 0, metadata: None, is_unaligned: false }) }
    }
}

impl<'tcx> Body<'_, 'tcx> {
    pub fn new_place(&mut self, layout: Layout<'tcx>) -> Result<Place<'tcx>> {
        if layout.is_zst() {
            let address = self.builder.cx.module.address();
            return Ok(Place::at(self.builder.cx.module.scalar(address, layout.align.abi.bytes().into()), layout));
        }
        if layout.is_unsized() {
            return unsupported(format!("`{}` has no size, so it cannot be a local variable", layout.ty));
        }
        let ty = self.builder.cx.carrier(layout)?;
        Ok(Place::at(self.builder.variable(ty), layout))
    }

    fn local(&mut self, local: Local) -> Result<Place<'tcx>> {
        if self.locals[local].is_none() {
            let place = self.new_place(self.layout_of(self.mir.local_decls[local].ty)?)?;
            let memory = self.in_memory(place)?.pointer;
            self.name_memory(local, memory);
            self.locals[local] = Some(place);
        }
        Ok(self.locals[local].expect("it was just made"))
    }

    pub fn place(&mut self, path: PlaceRef<'tcx>) -> Result<Place<'tcx>> {
        let mut place = self.local(path.local)?;
        for &element in path.projection {
            place = self.project(place, element)?;
        }
        Ok(place)
    }

    /// A value is given a variable first.
    pub fn in_memory(&mut self, place: Place<'tcx>) -> Result<Memory> {
        match place.home {
            Home::Memory(memory) => Ok(memory),
            Home::Value(value) => {
                // This may be one variant of an enum, and the variable must hold all of it.
                let whole = self.new_place(self.builder.cx.layout_of(place.layout.ty)?)?;
                self.write(whole, value)?;
                self.in_memory(whole)
            }
        }
    }

    pub fn address(&mut self, place: Place<'tcx>) -> Result<Value> {
        let memory = self.in_memory(place)?;
        Ok(self.builder.field(memory.pointer, memory.offset))
    }

    /// A pointer's address, and its length or vtable.
    pub fn split_pointer(&mut self, pointer: Value) -> (Value, Option<Value>) {
        match self.builder.parts(pointer)[..] {
            [address, metadata] => (address, Some(metadata)),
            _ => (pointer, None),
        }
    }

    /// The metadata of a pointer to `dyn Trait` is a vtable's address.
    pub fn join_pointer(&mut self, address: Value, metadata: Option<Value>, layout: Layout<'tcx>) -> Result<Value> {
        let ty = self.builder.cx.carrier(layout)?;
        Ok(match (metadata, self.builder.cx.module.kind(ty)) {
            (Some(metadata), Kind::Struct { .. }) => self.builder.construct(ty, &[address, metadata]),
            _ => address,
        })
    }

    pub fn dereference(&mut self, (pointer, layout): Typed<'tcx>) -> Result<Place<'tcx>> {
        let pointee = layout.ty.builtin_deref(true).filter(|_| !layout.ty.is_box());
        let layout = self.builder.cx.layout_of(pointee.ok_or_else(|| Unsupported("`Box` is not supported".into()))?)?;
        let (pointer, metadata) = self.split_pointer(pointer);
        Ok(Place { layout, home: Home::Memory(Memory { pointer, offset: 0, metadata, is_unaligned: false }) })
    }

    fn project(&mut self, place: Place<'tcx>, element: mir::PlaceElem<'tcx>) -> Result<Place<'tcx>> {
        match element {
            ProjectionElem::Deref => {
                let pointer = self.load(place)?;
                self.dereference((pointer, place.layout))
            }
            ProjectionElem::Field(index, _) => self.field(place, index.index()),
            ProjectionElem::Downcast(_, variant) => {
                Ok(Place { layout: place.layout.for_variant(&self.builder.cx.layouts, variant), ..place })
            }
            ProjectionElem::Index(index) => {
                let index = self.read(index.into())?.0;
                self.element(place, index)
            }
            ProjectionElem::ConstantIndex { offset, from_end, .. } => {
                let mut index = self.builder.cx.module.word(offset as u32);
                if from_end {
                    let length = self.length(place)?;
                    index = self.builder.arithmetic(Op::ISub, length, index);
                }
                self.element(place, index)
            }
            ProjectionElem::Subslice { from, to, .. } => self.subslice(place, from, to, element),
            ProjectionElem::OpaqueCast(ty) | ProjectionElem::UnwrapUnsafeBinder(ty) => {
                Ok(Place { layout: self.layout_of(ty)?, home: Home::Memory(self.in_memory(place)?) })
            }
        }
    }

    pub fn field(&mut self, place: Place<'tcx>, index: usize) -> Result<Place<'tcx>> {
        let layout = place.layout.field(&self.builder.cx.layouts, index);
        let offset = place.layout.fields.offset(index).bytes() as u32;
        if let Home::Value(whole) = place.home
            && let Some(value) = self.part_of(whole, offset, layout)?
        {
            return Ok(Place { layout, home: Home::Value(value) });
        }
        let mut memory = self.in_memory(place)?;
        memory.is_unaligned |= place.layout.ty.ty_adt_def().is_some_and(|adt| adt.repr().packed());
        match memory.metadata {
            _ if layout.is_sized() => (memory.offset, memory.metadata) = (memory.offset + offset, None),
            None => memory.offset += offset,
            Some(metadata) => {
                let start = self.builder.field(memory.pointer, memory.offset);
                memory.offset = 0;
                memory.pointer = self.tail_address(start, offset, layout, metadata, place.layout)?;
            }
        }
        Ok(Place { layout, home: Home::Memory(memory) })
    }

    /// A field of a value, if its type has a member that is just that field.
    fn part_of(&mut self, whole: Value, offset: u32, layout: Layout<'tcx>) -> Result<Option<Value>> {
        let ty = self.builder.cx.carrier(layout)?;
        if layout.is_zst() {
            return Ok(Some(self.builder.cx.module.nothing()));
        }
        if (offset, ty) == (0, whole.ty) {
            return Ok(Some(whole));
        }
        if let Kind::Array { .. } = self.builder.kind(whole) {
            return Ok(None);
        }
        let members = self.builder.cx.module.members(whole.ty);
        let position = members.iter().position(|member| (member.offset, member.ty) == (offset, ty));
        Ok(position.map(|position| self.builder.extract(whole, position, ty)))
    }

    fn length(&mut self, place: Place<'tcx>) -> Result<Value> {
        let fixed = self.builder.cx.module.word(place.layout.fields.count() as u32);
        Ok(self.in_memory(place)?.metadata.unwrap_or(fixed))
    }

    pub fn element(&mut self, place: Place<'tcx>, index: Value) -> Result<Place<'tcx>> {
        let layout = place.layout.field(&self.builder.cx.layouts, 0);
        let (mut memory, stride) = (self.in_memory(place)?, layout.size.bytes() as u32);
        match (memory.metadata.take(), self.builder.cx.module.known(index)) {
            (None, Some(index)) => memory.offset = memory.offset.wrapping_add(stride.wrapping_mul(index as u32)),
            (length, _) => {
                let start = self.builder.field(memory.pointer, std::mem::take(&mut memory.offset));
                memory.pointer = match length {
                    Some(_) => self.builder.offset(start, index, stride),
                    None => self.builder.element(start, index, stride, place.layout.fields.count() as u32),
                };
            }
        }
        Ok(Place { layout, home: Home::Memory(memory) })
    }

    fn subslice(&mut self, place: Place<'tcx>, from: u64, to: u64, how: mir::PlaceElem<'tcx>) -> Result<Place<'tcx>> {
        let ty = mir::PlaceTy::from_ty(place.layout.ty).projection_ty(self.tcx, how).ty;
        let (start, length) = (self.builder.cx.module.word(from as u32), self.in_memory(place)?.metadata);
        let first = self.element(place, start)?;
        let mut memory = self.in_memory(first)?;
        memory.metadata = length.map(|length| self.builder.with_constant(Op::ISub, length, (from + to).into()));
        Ok(Place { layout: self.builder.cx.layout_of(ty)?, home: Home::Memory(memory) })
    }

    /// The variable itself, or an address.
    fn pointer(&mut self, memory: Memory) -> Value {
        if memory.offset == 0 { memory.pointer } else { self.builder.field(memory.pointer, memory.offset) }
    }

    pub fn load(&mut self, place: Place<'tcx>) -> Result<Value> {
        let ty = self.builder.cx.carrier(place.layout)?;
        let pointer = match place.home {
            Home::Value(value) => return Ok(value),
            Home::Memory(_) if place.layout.is_zst() => return Ok(self.builder.cx.module.nothing()),
            Home::Memory(memory) if memory.is_unaligned && place.layout.align.abi.bytes() > 1 => {
                let (aligned, from) = (self.builder.variable(ty), self.pointer(memory));
                self.copy_bytes(from, aligned, place.layout);
                aligned
            }
            Home::Memory(memory) => self.pointer(memory),
        };
        Ok(self.builder.load(pointer, ty))
    }

    pub fn write(&mut self, place: Place<'tcx>, value: Value) -> Result<()> {
        if place.layout.is_zst() {
            return Ok(());
        }
        let memory = self.in_memory(place)?;
        let pointer = self.pointer(memory);
        if memory.is_unaligned && place.layout.align.abi.bytes() > 1 {
            let aligned = self.builder.variable(value.ty);
            self.builder.store(aligned, value);
            self.copy_bytes(aligned, pointer, place.layout);
        } else {
            self.builder.store(pointer, value);
        }
        Ok(())
    }

    pub fn read(&mut self, path: PlaceRef<'tcx>) -> Result<Typed<'tcx>> {
        let place = self.place(path)?;
        Ok((self.load(place)?, place.layout))
    }

    pub fn assign(&mut self, path: mir::Place<'tcx>, value: Value) -> Result<()> {
        path.as_local().into_iter().for_each(|local| self.name_value(local, value));
        if let Some(local) = path.as_local().filter(|&local| self.storage[local] == Storage::Value) {
            let layout = self.layout_of(self.mir.local_decls[local].ty)?;
            self.locals[local] = Some(Place { layout, home: Home::Value(value) });
            return Ok(());
        }
        let place = self.place(path.as_ref())?;
        self.write(place, value)
    }

    /// Lets a local that only ever holds this constant be the constant, so that a table is not copied to be indexed.
    pub fn alias_constant(&mut self, path: mir::Place<'tcx>, constant: &mir::ConstOperand<'tcx>) -> Result<bool> {
        let Some(local) = path.as_local().filter(|&local| self.storage[local] == Storage::ReadOnly) else {
            return Ok(false);
        };
        let (ConstValue::Indirect { alloc_id, offset }, layout) = self.evaluate(constant)? else { return Ok(false) };
        let is_table =
            matches!(layout.fields, FieldsShape::Array { .. }) || layout.size.bytes() > MAX_INLINE_CONSTANT_BYTES;
        if !is_table || !layout.ty.is_freeze(self.tcx, self.builder.cx.typing_env()) {
            return Ok(false);
        }
        let address = self.builder.cx.address_of(alloc_id, offset.bytes() as u32, Some(layout.ty))?;
        self.locals[local] = Some(Place::at(address, layout));
        Ok(true)
    }

    pub fn operand(&mut self, operand: &mir::Operand<'tcx>) -> Result<Typed<'tcx>> {
        match operand {
            mir::Operand::Copy(path) | mir::Operand::Move(path) => self.read(path.as_ref()),
            mir::Operand::Constant(constant) => self.constant(constant),
            mir::Operand::RuntimeChecks(checks) => {
                // The checks of unsafe code compare addresses in ways that separate buffers do not bear out.
                let is_on = *checks != RuntimeChecks::UbChecks && checks.value(self.tcx.sess);
                Ok((self.builder.cx.module.boolean(is_on), self.builder.cx.layout_of(self.tcx.types.bool)?))
            }
        }
    }

    pub fn evaluate(&self, constant: &mir::ConstOperand<'tcx>) -> Result<(ConstValue, Layout<'tcx>)> {
        let known = self.monomorphize(constant.const_);
        match known.eval(self.tcx, self.builder.cx.typing_env(), constant.span) {
            Ok(value) => Ok((value, self.builder.cx.layout_of(known.ty())?)),
            Err(error) => {
                error.emit_note(self.tcx);
                unsupported("a constant has no value")
            }
        }
    }

    fn constant(&mut self, constant: &mir::ConstOperand<'tcx>) -> Result<Typed<'tcx>> {
        let (value, layout) = self.evaluate(constant)?;
        let cx = &mut *self.builder.cx;
        let ty = cx.carrier(layout)?;
        let value = match value {
            _ if layout.is_zst() => cx.module.nothing(),
            ConstValue::ZeroSized => cx.module.undefined(ty),
            ConstValue::Scalar(scalar) => cx.scalar_constant(scalar, layout)?,
            ConstValue::Slice { alloc_id, meta } => {
                let parts = [cx.address_of(alloc_id, 0, layout.ty.builtin_deref(true))?, cx.module.word(meta as u32)];
                self.builder.construct(ty, &parts)
            }
            ConstValue::Indirect { alloc_id, offset } => {
                let (allocation, offset) =
                    (self.tcx.global_alloc(alloc_id).unwrap_memory().inner(), offset.bytes() as u32);
                let source = Source { allocation, layout: Some((offset, layout)), is_initial: false };
                let is_small = layout.size.bytes() <= MAX_INLINE_CONSTANT_BYTES;
                match is_small.then(|| cx.read(source, offset, ty)) {
                    Some(Ok(value)) => value,
                    _ => {
                        let address = cx.address_of(alloc_id, offset, Some(layout.ty))?;
                        self.builder.load(address, ty)
                    }
                }
            }
        };
        Ok((value, layout))
    }

    /// A struct, tuple or closure from its fields, in the order of the source.
    pub fn assemble(&mut self, layout: Layout<'tcx>, fields: &[Value]) -> Result<Value> {
        let ty = self.builder.cx.carrier(layout)?;
        let sized = self.builder.cx.fields(layout).filter(|(_, field, _)| !field.is_zst());
        let parts: Vec<_> = sized.map(|(index, ..)| fields[index]).collect();
        Ok(match parts[..] {
            [] => self.builder.cx.module.nothing(),
            [only] if only.ty == ty => only,
            _ if matches!(self.builder.cx.module.kind(ty), Kind::Struct { .. } | Kind::Vector(..)) => {
                self.builder.construct(ty, &parts)
            }
            _ => return unsupported(format!("a `{}` can only come from the GPU", layout.ty)),
        })
    }

    /// Whether its type has a member for each field that has bytes.
    pub fn is_plain(layout: Layout<'tcx>) -> bool {
        matches!((&layout.fields, &layout.variants), (FieldsShape::Arbitrary { .. }, Variants::Single { .. }))
    }

    pub fn pointee(&self, pointer: Ty<'tcx>) -> Result<Layout<'tcx>> {
        match *pointer.kind() {
            ty::Ref(_, pointee, _) | ty::RawPtr(pointee, _) => self.builder.cx.layout_of(pointee),
            _ => unsupported(format!("`{pointer}` is not a pointer")),
        }
    }
}
