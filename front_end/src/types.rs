//! The SPIR-V type that stands for a Rust layout.
//!
//! A type only carries bytes: it has a part for every byte that some value of the Rust type uses, at Rust's offset.
//! So an enum or a union is a struct of slots that cover all its variants, and the linker makes sense of the overlap.

use crate::context::{Context, Layout, Result, unsupported};
use crate::module::{Kind, Member, Type};
use rustc_abi::{BackendRepr, FieldsShape, Primitive, Variants};
use rustc_middle::ty;
use rustc_span::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Flavor {
    /// What code computes with. Integers have no sign, and a matrix is a struct.
    Carried,
    /// What the host, another stage, another compiler or `asm!` sees.
    Declared,
}

/// An array up to this long is taken apart where variants overlap it. A longer one makes the whole type words.
const MAX_SPLIT_ELEMENTS: u32 = 64;

impl<'tcx> Context<'tcx> {
    pub fn carrier(&mut self, layout: Layout<'tcx>) -> Result<Type> {
        self.type_of(layout, Flavor::Carried)
    }

    pub fn type_of(&mut self, layout: Layout<'tcx>, flavor: Flavor) -> Result<Type> {
        if let Some(&ty) = self.types.get(&(layout.ty, flavor)) {
            return Ok(ty);
        }
        let ty = self.new_type(layout, flavor)?;
        self.types.insert((layout.ty, flavor), ty);
        Ok(ty)
    }

    pub fn primitive(&mut self, primitive: Primitive, flavor: Flavor) -> Type {
        let width = primitive.size(&self.tcx).bits() as u32;
        match primitive {
            Primitive::Pointer(_) => self.module.address(),
            Primitive::Float(_) if width < 128 => self.module.ty(Kind::Float(width)),
            Primitive::Int(_, true) if flavor == Flavor::Declared && width < 128 => {
                self.module.ty(Kind::Int { width, signed: true })
            }
            _ => self.module.unsigned(width),
        }
    }

    /// The only field with bytes, where the type is nothing but that field.
    pub fn wrapped_field(&self, layout: Layout<'tcx>) -> Option<Layout<'tcx>> {
        let is_thin = match layout.fields {
            FieldsShape::Union(_) => true,
            FieldsShape::Arbitrary { .. } => {
                matches!(layout.backend_repr, BackendRepr::Scalar(_) | BackendRepr::ScalarPair(..))
            }
            _ => false,
        };
        (is_thin && matches!(layout.variants, Variants::Single { .. })).then_some(())?;
        let mut fields = self.fields(layout).filter(|(_, field, _)| !field.is_zst());
        match (fields.next(), fields.next()) {
            (Some((_, field, 0)), None) if field.size == layout.size => Some(field),
            _ => None,
        }
    }

    /// Each field's index, layout and offset, by increasing offset.
    pub fn fields(&self, layout: Layout<'tcx>) -> impl Iterator<Item = (usize, Layout<'tcx>, u32)> + use<'tcx> {
        let cx = self.layouts;
        let order = layout.layout.0.0.fields.index_by_increasing_offset();
        order.map(move |index| (index, layout.field(&cx, index), layout.fields.offset(index).bytes() as u32))
    }

    fn new_type(&mut self, layout: Layout<'tcx>, flavor: Flavor) -> Result<Type> {
        if let Some(ty) = self.marked_type(layout, flavor)? {
            return Ok(ty);
        }
        if layout.is_zst() {
            return Ok(self.module.void());
        }
        if let Some(field) = self.wrapped_field(layout) {
            return self.type_of(field, flavor);
        }
        match (&layout.fields, &layout.variants, layout.backend_repr) {
            _ if layout.ty.is_bool() => Ok(self.module.bool()),
            (.., BackendRepr::Scalar(scalar)) => Ok(self.primitive(scalar.primitive(), flavor)),
            (&FieldsShape::Array { stride, count }, ..) => {
                let element = self.type_of(layout.field(&self.layouts, 0), flavor)?;
                Ok(self.array_of(element, layout.is_sized().then_some(count as u32), stride.bytes() as u32))
            }
            _ if matches!(layout.ty.kind(), ty::Dynamic(..) | ty::Foreign(_)) => {
                unsupported(format!("`{}` has no size, so it cannot be a value", layout.ty))
            }
            (FieldsShape::Union(_), ..) | (_, Variants::Multiple { .. }, _) => self.overlaid(layout, flavor),
            _ => self.structure(layout, flavor),
        }
    }

    pub fn array_of(&mut self, element: Type, count: Option<u32>, stride: u32) -> Type {
        let is_descriptor = matches!(self.module.kind(element), Kind::Opaque(..) | Kind::Block(_));
        self.module.ty(Kind::Array { element, count, stride: (!is_descriptor).then_some(stride) })
    }

    fn name_of(&self, layout: Layout<'tcx>) -> Option<Symbol> {
        // Only what the interface can hold needs a name, and printing one is slow.
        let is_plain = matches!(layout.ty.kind(), ty::Adt(..) | ty::Tuple(_));
        is_plain.then(|| Symbol::intern(&layout.ty.to_string()))
    }

    fn structure(&mut self, layout: Layout<'tcx>, flavor: Flavor) -> Result<Type> {
        let is_pair = matches!(layout.backend_repr, BackendRepr::ScalarPair(..));
        let mut members = Vec::new();
        for (index, field, offset) in self.fields(layout).filter(|(_, field, _)| !field.is_zst()) {
            let name = match (layout.ty.kind(), &layout.variants) {
                (ty::Adt(adt, _), &Variants::Single { index: variant }) => {
                    Some(adt.variant(variant).fields.raw[index].name)
                }
                (ty::Tuple(_), _) if !is_pair => Some(Symbol::intern(&index.to_string())),
                _ => None,
            };
            members.push(Member { ty: self.type_of(field, flavor)?, offset, name });
        }
        Ok(self.struct_of(layout, members))
    }

    fn struct_of(&mut self, layout: Layout<'tcx>, mut members: Vec<Member>) -> Type {
        let is_address = |kind: &Kind| *kind == Kind::Address;
        // A function pointer may be called with other pointer types than it was declared with.
        let is_internal = members.iter().any(|member| self.module.holds(member.ty, &is_address));
        members.iter_mut().filter(|_| is_internal).for_each(|member| member.name = None);
        let name = if is_internal { None } else { self.name_of(layout) };
        self.module.ty(Kind::Struct { members: members.into(), name })
    }

    fn overlaid(&mut self, layout: Layout<'tcx>, flavor: Flavor) -> Result<Type> {
        let variants = match &layout.variants {
            Variants::Multiple { variants, .. } => {
                variants.indices().map(|at| layout.for_variant(&self.layouts, at)).collect()
            }
            _ => Vec::new(),
        };
        let mut parts = Vec::new();
        for variant in [layout].into_iter().chain(variants) {
            for (_, field, offset) in self.fields(variant).filter(|(_, field, _)| !field.is_zst()) {
                parts.push((offset, offset + field.size.bytes() as u32, self.type_of(field, flavor)?));
            }
        }
        let Some(members) = self.slots(parts) else {
            let unit = layout.align.abi.bytes().min(4) as u32;
            let element = self.module.unsigned(8 * unit);
            return Ok(self.module.array(element, layout.size.bytes() as u32 / unit, unit));
        };
        Ok(self.struct_of(layout, members))
    }

    /// Members that cover these ranges and do not overlap. A part that overlaps no other stays whole.
    fn slots(&mut self, mut parts: Vec<(u32, u32, Type)>) -> Option<Vec<Member>> {
        loop {
            parts.sort_by_key(|&(start, end, ty)| (start, end, ty.0));
            parts.dedup();
            let (mut next, mut reach, mut split) = (Vec::new(), 0, false);
            for (position, &(start, end, ty)) in parts.iter().enumerate() {
                let overlaps = start < reach || parts.get(position + 1).is_some_and(|other| other.0 < end);
                reach = reach.max(end);
                match self.module.kind(ty) {
                    Kind::Array { count, .. } if overlaps && *count > Some(MAX_SPLIT_ELEMENTS) => return None,
                    Kind::Array { .. } | Kind::Struct { .. } | Kind::Vector(..) if overlaps => {
                        split = true;
                        let members = self.module.members(ty).into_iter();
                        let range =
                            |part: Member| (start + part.offset, start + part.offset + self.extent(part.ty), part.ty);
                        next.extend(members.map(range));
                    }
                    _ => next.push((start, end, ty)),
                }
            }
            parts = next;
            if !split {
                return Some(self.cut_at_boundaries(&parts));
            }
        }
    }

    fn extent(&self, ty: Type) -> u32 {
        match *self.module.kind(ty) {
            Kind::Array { element, count: Some(count), stride } => {
                (count - 1) * stride.unwrap_or(4) + self.extent(element)
            }
            Kind::Struct { ref members, .. } => members.last().map_or(0, |last| last.offset + self.extent(last.ty)),
            _ => self.module.width(ty) / 8,
        }
    }

    /// No slot joins bytes that one variant uses with bytes that it leaves undefined.
    fn cut_at_boundaries(&mut self, parts: &[(u32, u32, Type)]) -> Vec<Member> {
        let mut cuts: Vec<_> = parts.iter().flat_map(|&(start, end, _)| [start, end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let mut members = Vec::new();
        for &[mut offset, end] in cuts.array_windows() {
            let here: Vec<_> = parts.iter().filter(|part| part.0 <= offset && end <= part.1).collect();
            let whole = || here.iter().filter(|part| (part.0, part.1) == (offset, end)).map(|part| part.2);
            let address = whole().find(|&ty| *self.module.kind(ty) == Kind::Address);
            if let Some(ty) = address.or(whole().next().filter(|_| here.len() == 1)) {
                members.push(Member { ty, offset, name: None });
                continue;
            }
            while offset < end && !here.is_empty() {
                let size = [4, 2].into_iter().find(|size| offset % size == 0 && offset + size <= end).unwrap_or(1);
                members.push(Member { ty: self.module.unsigned(8 * size), offset, name: None });
                offset += size;
            }
        }
        members
    }
}
