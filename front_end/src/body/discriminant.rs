//! Reading and setting which variant an enum is, from its tag or its niche.

use super::Body;
use super::place::Place;
use crate::context::{Layout, Result};
use crate::module::{Kind, Value};
use rspirv::spirv::Op;
use rustc_abi::{Primitive, TagEncoding, VariantIdx, Variants};

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn discriminant(&mut self, place: Place<'tcx>, result: Layout<'tcx>) -> Result<Value> {
        let (tcx, ty) = (self.tcx, self.builder.cx.carrier(result)?);
        let of_variant = |variant| place.layout.ty.discriminant_for_variant(tcx, variant).map_or(0, |known| known.val);
        let (primitive, encoding, field) = match place.layout.variants {
            Variants::Empty => return Ok(self.builder.cx.module.undefined(ty)),
            Variants::Single { index } => return Ok(self.builder.cx.module.scalar(ty, of_variant(index))),
            Variants::Multiple { tag, ref tag_encoding, tag_field, .. } => (tag.primitive(), tag_encoding, tag_field),
        };
        let tag = self.field(place, field.index())?;
        let (tag, builder) = (self.load(tag)?, &mut self.builder);
        let &TagEncoding::Niche { untagged_variant, ref niche_variants, niche_start } = encoding else {
            return Ok(builder.resize(tag, builder.cx.module.width(ty), matches!(primitive, Primitive::Int(_, true))));
        };
        // With a niche, a variant's discriminant is its index.
        let [first, last] = [niche_variants.start(), niche_variants.end()].map(|variant| u128::from(variant.as_u32()));
        let (is_niche, in_niche) = if first == last {
            let op = if *builder.kind(tag) == Kind::Address { Op::PtrEqual } else { Op::IEqual };
            (builder.compare_with(op, tag, niche_start), builder.cx.module.scalar(ty, first))
        } else {
            let tag = builder.bits_of(tag);
            let relative = builder.with_constant(Op::ISub, tag, niche_start);
            let widened = builder.resize(relative, builder.cx.module.width(ty), false);
            (
                builder.compare_with(Op::ULessThanEqual, relative, last - first),
                builder.with_constant(Op::IAdd, widened, first),
            )
        };
        let untagged = builder.cx.module.scalar(ty, untagged_variant.as_u32().into());
        Ok(builder.select(is_niche, in_niche, untagged))
    }

    pub(super) fn set_discriminant(&mut self, place: Place<'tcx>, variant: VariantIdx) -> Result<()> {
        let Variants::Multiple { ref tag_encoding, tag_field, .. } = place.layout.variants else { return Ok(()) };
        let bits = match *tag_encoding {
            TagEncoding::Direct => {
                place.layout.ty.discriminant_for_variant(self.tcx, variant).map_or(0, |known| known.val)
            }
            TagEncoding::Niche { untagged_variant, .. } if variant == untagged_variant => return Ok(()),
            TagEncoding::Niche { ref niche_variants, niche_start, .. } => {
                niche_start.wrapping_add(variant.as_u32().wrapping_sub(niche_variants.start().as_u32()).into())
            }
        };
        let tag = self.field(place, tag_field.index())?;
        let ty = self.builder.cx.carrier(tag.layout)?;
        let value = self.builder.cx.module.scalar(ty, bits);
        self.write(tag, value)
    }
}
