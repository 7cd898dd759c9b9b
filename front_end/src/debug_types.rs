//! Rust types as a debugger shows them, in the JSON that `docs/formats.md` describes.

use crate::context::{Context, Layout};
use crate::module::Id;
use rustc_abi::{FieldsShape, TagEncoding, Variants};
use rustc_middle::ty::{self, Ty};

/// A description stands alone, so it would otherwise double with each level of nesting.
const MAX_MEMBERS: usize = 256;
const MAX_DEPTH: usize = 12;

struct Description<'a, 'tcx> {
    cx: &'a Context<'tcx>,
    members: usize,
    has_numbers: bool,
}

impl<'tcx> Context<'tcx> {
    /// The string that describes a type, if it has any number to show.
    pub fn debug_type(&mut self, layout: Layout<'tcx>) -> Option<Id> {
        if let Some(&known) = self.debug_types.get(&layout.ty) {
            return known;
        }
        let mut description = Description { cx: self, members: 0, has_numbers: false };
        // The linker follows no address, and printing a type is slow.
        let is_address = layout.ty.is_any_ptr() && layout.fields == FieldsShape::Primitive;
        let text = (!layout.is_zst() && !is_address).then(|| description.of(layout, 0));
        let id = text.filter(|_| description.has_numbers).map(|text| self.module.string(&text));
        self.debug_types.insert(layout.ty, id);
        id
    }
}

impl<'tcx> Description<'_, 'tcx> {
    fn of(&mut self, layout: Layout<'tcx>, depth: usize) -> String {
        if layout.ty.is_primitive() {
            self.has_numbers = true;
            return format!("\"{}\"", layout.ty);
        }
        if let ty::Pat(..) = layout.ty.kind() {
            return self.of(layout.field(&self.cx.layouts, 0), depth);
        }
        if let FieldsShape::Array { stride, count } = layout.fields {
            let element = self.of(layout.field(&self.cx.layouts, 0), depth + 1);
            return format!("[{count},{},{element}]", stride.bytes());
        }
        let mut members = if depth < MAX_DEPTH { self.members_of(layout) } else { Vec::new() };
        members.truncate(MAX_MEMBERS - self.members);
        self.members += members.len();
        let describe = |(name, field, offset)| format!("[{name:?},{offset},{}]", self.of(field, depth + 1));
        let members: Vec<_> = members.into_iter().map(describe).collect();
        format!("[{:?},{},[{}]]", short_name(layout.ty), layout.size.bytes(), members.join(","))
    }

    /// An enum has its tag and the fields of every variant, which overlap.
    fn members_of(&self, layout: Layout<'tcx>) -> Vec<(String, Layout<'tcx>, u32)> {
        let cx = self.cx;
        let fields = |layout: Layout<'tcx>| cx.fields(layout).filter(|(_, field, _)| !field.is_zst());
        match (*layout.ty.kind(), &layout.variants) {
            _ if layout.fields == FieldsShape::Primitive => Vec::new(),
            (ty::Adt(adt, _), &Variants::Single { index }) => {
                let name = |at: usize| adt.variant(index).fields.raw[at].name.to_string();
                fields(layout).map(|(at, field, offset)| (name(at), field, offset)).collect()
            }
            (ty::Adt(adt, _), Variants::Multiple { tag_encoding, .. }) => {
                let tag = if *tag_encoding == TagEncoding::Direct { "discriminant" } else { "niche" };
                let mut members: Vec<_> = fields(layout).map(|(_, field, at)| (tag.into(), field, at)).collect();
                for (index, variant) in adt.variants().iter_enumerated() {
                    let name = |at: usize| format!("{}::{}", variant.name, variant.fields.raw[at].name);
                    let own = fields(layout.for_variant(&cx.layouts, index));
                    members.extend(own.map(|(at, field, offset)| (name(at), field, offset)));
                }
                members
            }
            (ty::Tuple(_) | ty::Closure(..), _) => {
                fields(layout).map(|(at, field, offset)| (at.to_string(), field, offset)).collect()
            }
            (ty::Ref(..) | ty::RawPtr(..), _) => {
                let length = fields(layout).filter(|(_, field, _)| field.ty.is_usize());
                length.map(|(_, field, offset)| ("len".into(), field, offset)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Without paths, as code mostly spells it: `Option<Vec3>`.
fn short_name(ty: Ty<'_>) -> String {
    let mut name = String::new();
    for (position, piece) in ty.to_string().split("::").enumerate() {
        let path_start = name.trim_end_matches(|letter: char| letter.is_alphanumeric() || letter == '_').len();
        if position > 0 && path_start == name.len() {
            name.push_str("::");
        } else {
            name.truncate(path_start);
        }
        name.push_str(piece);
    }
    name
}
