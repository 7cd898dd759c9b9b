//! Constants, from the bytes that rustc evaluated. One that has an address is a read-only variable.

use crate::context::{Context, Layout, Result, unsupported};
use crate::module::{Kind, Type, Value};
use rspirv::spirv::{Decoration, Op, StorageClass};
use rustc_abi::{FieldsShape, Size, Variants};
use rustc_middle::mir::interpret::{AllocId, Allocation, GlobalAlloc, Scalar, alloc_range};
use rustc_middle::ty::{self, ExistentialTraitRef, Instance, Ty};
use rustc_span::def_id::DefId;

/// An instruction has at most 65,535 words, so a longer table is an array of rows.
const MAX_ELEMENTS: u32 = 60_000;
const ROW_WORDS: u32 = 4096;

/// Bytes to read, and the Rust type of them all if it is known, which tells what their pointers point to.
#[derive(Clone, Copy)]
pub struct Source<'tcx> {
    pub allocation: &'tcx Allocation,
    pub layout: Option<(u32, Layout<'tcx>)>,
    /// A variable's initial value has zeros where a value has undefined parts.
    pub is_initial: bool,
}

impl<'tcx> Context<'tcx> {
    pub fn scalar_constant(&mut self, scalar: Scalar, layout: Layout<'tcx>) -> Result<Value> {
        let ty = self.carrier(layout)?;
        let value = match scalar {
            Scalar::Int(int) => return Ok(self.module.scalar(ty, int.to_bits_unchecked())),
            Scalar::Ptr(pointer, _) => {
                let (provenance, offset) = pointer.prov_and_relative_offset();
                self.address_of(provenance.alloc_id(), offset.bytes() as u32, self.pointee_at(layout, 0))?
            }
        };
        if value.ty == ty { Ok(value) } else { pointer_as_integer() }
    }

    pub fn function_address(&mut self, instance: Instance<'tcx>) -> Result<Value> {
        let (function, ty) = (self.function(instance)?, self.module.address());
        let address = self.module.constant(Op::ConstantFunctionPointerINTEL, ty, &[function]);
        self.addressed_functions.insert(address.id, function);
        Ok(address)
    }

    /// `pointee` is a guess at what lies there. A good one spares the linker from seeing it as words.
    pub fn address_of(&mut self, id: AllocId, offset: u32, pointee: Option<Ty<'tcx>>) -> Result<Value> {
        let (tcx, address) = (self.tcx, self.module.address());
        let (allocation, pointee, symbol) = match tcx.global_alloc(id) {
            GlobalAlloc::Function { instance } => return self.function_address(instance),
            GlobalAlloc::TypeId { .. } => return Ok(self.module.scalar(address, offset.into())),
            GlobalAlloc::VTable(ty, bounds) => {
                let principal = bounds.principal().map(|bound| tcx.instantiate_bound_regions_with_erased(bound));
                return self.vtable(ty, principal, offset);
            }
            GlobalAlloc::Memory(allocation) => (allocation.inner(), pointee.filter(|_| offset == 0), None),
            GlobalAlloc::Static(item) => {
                let is_nested = matches!(tcx.def_kind(item), rustc_hir::def::DefKind::Static { nested: true, .. });
                let ty = (!is_nested).then(|| Instance::mono(tcx, item).ty(tcx, self.typing_env()));
                (self.static_contents(item)?, ty.or(pointee), Some(tcx.def_path_hash(item)))
            }
        };
        if allocation.len() == 0 {
            return Ok(self.module.scalar(address, (allocation.align.bytes() + u64::from(offset)).into()));
        }
        let variable = match self.allocations.get(&id) {
            Some(&Some(variable)) => variable,
            Some(None) => return unsupported("a static that refers to itself is not supported\nhelp: refer by index"),
            None => {
                self.allocations.insert(id, None);
                let contents = self.contents(allocation, pointee).inspect_err(|_| _ = self.allocations.remove(&id))?;
                let variable = self.module.variable(contents.ty, StorageClass::Private, Some(contents));
                self.module.decorate(variable.id, Decoration::NonWritable, &[]);
                // The linker joins equal constants, but two statics have different addresses.
                symbol.iter().for_each(|hash| self.module.note(variable.id, &format!("S{}", hash.0.to_hex())));
                self.allocations.insert(id, Some(variable));
                variable
            }
        };
        let (bytes, offset) = (self.module.bytes(None), self.module.word(offset));
        let operands = [Op::UntypedAccessChainKHR as u32, bytes.0, variable.id, offset.id];
        Ok(self.module.constant(Op::SpecConstantOp, address, &operands))
    }

    pub fn vtable(&mut self, ty: Ty<'tcx>, principal: Option<ExistentialTraitRef<'tcx>>, offset: u32) -> Result<Value> {
        let id = self.tcx.vtable_allocation((ty, principal));
        let (is_new, address) = (!self.allocations.contains_key(&id), self.address_of(id, offset, None)?);
        if let (true, Some(Some(variable))) = (is_new, self.allocations.get(&id)) {
            // Only its start is ever pointed to, so the offset of a load tells which methods it can give.
            self.module.decorate(variable.id, Decoration::Restrict, &[]);
        }
        Ok(address)
    }

    fn static_contents(&self, item: DefId) -> Result<&'tcx Allocation> {
        let name = self.tcx.opt_item_name(item).map_or("_".into(), |name| name.to_string());
        if self.tcx.is_foreign_item(item) {
            return unsupported(format!(
                "the external static `{name}` is not supported\nhelp: pass its value in a buffer"
            ));
        }
        match self.tcx.eval_static_initializer(item).map(|allocation| allocation.inner()) {
            Ok(allocation) if allocation.mutability.is_not() => Ok(allocation),
            Ok(_) => unsupported(format!(
                "the static `{name}` is mutable, and a GPU has no memory that all invocations share but buffers\n\
                 help: pass a `&mut` reference to a storage buffer, to workgroup memory or to a local variable"
            )),
            Err(_) => unsupported(format!("the static `{name}` has no value")),
        }
    }

    fn contents(&mut self, allocation: &'tcx Allocation, guess: Option<Ty<'tcx>>) -> Result<Value> {
        let size = allocation.len() as u32;
        let layout = guess.and_then(|ty| self.sized_to(ty, size));
        let source = Source { allocation, layout: layout.map(|layout| (0, layout)), is_initial: true };
        let typed = layout.and_then(|layout| self.carrier(layout).ok()).filter(|&ty| self.fits_an_instruction(ty));
        if let Some(Ok(value)) = typed.map(|ty| self.read(source, 0, ty)) {
            return Ok(value);
        }
        let has_pointers = !allocation.provenance().ptrs().is_empty();
        let word = if has_pointers { self.module.address() } else { self.module.unsigned(32) };
        let words = size.div_ceil(4);
        let ty = if words <= MAX_ELEMENTS {
            self.module.array(word, words, 4)
        } else {
            let row = self.module.array(word, ROW_WORDS, 4);
            self.module.array(row, words.div_ceil(ROW_WORDS), 4 * ROW_WORDS)
        };
        if !self.fits_an_instruction(ty) {
            return unsupported(format!("a constant passes the limit of {} words", MAX_ELEMENTS * ROW_WORDS));
        }
        self.read(source, 0, ty)
    }

    pub fn fits_an_instruction(&self, ty: Type) -> bool {
        !self.module.holds(ty, &|kind| matches!(kind, Kind::Array { count, .. } if *count > Some(MAX_ELEMENTS)))
    }

    /// The type's layout if it has this size, or that of an array of it which has.
    fn sized_to(&self, ty: Ty<'tcx>, size: u32) -> Option<Layout<'tcx>> {
        let element = if ty.is_slice() || ty.is_str() { ty.sequence_element_type(self.tcx) } else { ty };
        let layout = self.layout_of(element).ok().filter(|layout| layout.is_sized() && !layout.is_zst())?;
        match (u64::from(size) / layout.size.bytes(), u64::from(size) % layout.size.bytes()) {
            (1, 0) if element == ty => Some(layout),
            (count, 0) => self.layout_of(Ty::new_array(self.tcx, element, count)).ok(),
            _ => None,
        }
    }

    /// What the pointer at this offset points to, in the first variant that has one there.
    fn pointee_at(&self, layout: Layout<'tcx>, offset: u32) -> Option<Ty<'tcx>> {
        if let ty::Ref(_, pointee, _) | ty::RawPtr(pointee, _) = *layout.ty.kind() {
            return (offset == 0).then_some(pointee);
        }
        let within = |variant| {
            let holds =
                |(_, field, start): &(_, Layout, u32)| (*start..start + field.size.bytes() as u32).contains(&offset);
            self.fields(variant).filter(holds).find_map(|(_, field, start)| self.pointee_at(field, offset - start))
        };
        match (&layout.fields, &layout.variants) {
            (FieldsShape::Primitive, _) => None,
            (FieldsShape::Array { stride, .. }, _) => {
                self.pointee_at(layout.field(&self.layouts, 0), offset.checked_rem(stride.bytes() as u32)?)
            }
            (_, Variants::Multiple { variants, .. }) => {
                variants.indices().find_map(|variant| within(layout.for_variant(&self.layouts, variant)))
            }
            _ => within(layout),
        }
    }

    pub fn read(&mut self, source: Source<'tcx>, offset: u32, ty: Type) -> Result<Value> {
        let allocation = source.allocation;
        match self.module.kind(ty) {
            Kind::Struct { .. } | Kind::Array { .. } | Kind::Vector(..) => {
                let members = self.module.members(ty).into_iter();
                let parts = members.map(|member| Ok(self.read(source, offset + member.offset, member.ty)?.id));
                let parts: Vec<_> = parts.collect::<Result<_>>()?;
                return Ok(self.module.constant(Op::ConstantComposite, ty, &parts));
            }
            Kind::Bool | Kind::Int { .. } | Kind::Float(_) | Kind::Address => {}
            _ => return Ok(self.module.undefined(ty)),
        }
        let end = allocation.len().min((offset + self.module.width(ty) / 8) as usize);
        let start = end.min(offset as usize);
        let range = alloc_range(Size::from_bytes(start), Size::from_bytes(end - start));
        let is_set = |at: usize| allocation.init_mask().get(Size::from_bytes(at));
        if !source.is_initial && !(start..end).any(is_set) {
            return Ok(self.module.undefined(ty));
        }
        let bytes = allocation.inspect_with_uninit_and_ptr_outside_interpreter(start..end).iter().zip(start..end);
        let bits = bytes.rev().fold(0, |bits, (&byte, at)| bits << 8 | if is_set(at) { u128::from(byte) } else { 0 });
        match allocation.provenance().get_ptr(range.start) {
            Some(provenance) if *self.module.kind(ty) == Kind::Address => {
                let pointee = source.layout.and_then(|(start, layout)| self.pointee_at(layout, offset - start));
                self.address_of(provenance.alloc_id(), bits as u32, pointee)
            }
            _ if allocation.provenance().range_empty(range, &self.tcx) => Ok(self.module.scalar(ty, bits)),
            _ => pointer_as_integer(),
        }
    }
}

fn pointer_as_integer<T>() -> Result<T> {
    unsupported("a constant that keeps a pointer in an integer, or unaligned, is not supported")
}
