//! `for` loops over inclusive ranges of integers.
//!
//! `RangeInclusive::next` stops its counter at the end and sets a flag, so the loop does not look counted to a driver.
//! Nothing but the loop sees the iterator of a `for`, so here the counter goes on, and the flag is set only where the
//! counter would wrap around. For most ranges the linker then proves that it is never set.

use super::place::Place;
use super::{Body, Typed};
use crate::context::{Layout, Result};
use crate::module::Value;
use rspirv::spirv::Op;
use rustc_abi::VariantIdx;
use rustc_hir::LangItem;
use rustc_middle::ty::{self, Ty};
use rustc_span::{DesugaringKind, sym};

/// The fields of `RangeInclusive`.
const START: usize = 0;
const END: usize = 1;
const EXHAUSTED: usize = 2;
const SOME: VariantIdx = VariantIdx::from_u32(1);

impl<'tcx> Body<'_, 'tcx> {
    /// Translates a call if it takes the next trip of such a loop, forwards or through `rev`.
    pub(super) fn step_of_range(
        &mut self,
        function: Ty<'tcx>,
        arguments: &[Typed<'tcx>],
        result: Layout<'tcx>,
    ) -> Result<Option<Value>> {
        let (tcx, is_loop) = (self.tcx, self.builder.span().is_desugaring(DesugaringKind::ForLoop));
        let (&ty::FnDef(item, _), &[iterator], true) = (function.kind(), arguments, is_loop) else { return Ok(None) };
        if !tcx.is_lang_item(item, LangItem::IteratorNext) {
            return Ok(None);
        }
        let mut range = self.dereference(iterator)?;
        let is_rev = |adt: ty::AdtDef| {
            tcx.crate_name(adt.did().krate) == sym::core && tcx.item_name(adt.did()).as_str() == "Rev"
        };
        let goes_down = range.layout.ty.ty_adt_def().is_some_and(is_rev);
        if goes_down {
            range = self.field(range, 0)?;
        }
        match *range.layout.ty.kind() {
            ty::Adt(adt, parameters)
                if tcx.is_lang_item(adt.did(), LangItem::RangeInclusiveStruct)
                    && parameters.type_at(0).is_integral() =>
            {
                self.advance(range, goes_down, result).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn advance(&mut self, range: Place<'tcx>, goes_down: bool, result: Layout<'tcx>) -> Result<Value> {
        let [moving, fixed] = if goes_down { [END, START] } else { [START, END] };
        let (counter, bound, flag) =
            (self.field(range, moving)?, self.field(range, fixed)?, self.field(range, EXHAUSTED)?);
        let (value, last, is_over) = (self.load(counter)?, self.load(bound)?, self.load(flag)?);
        let (signed, builder) = (counter.layout.ty.is_signed(), &mut self.builder);
        let [low, high] = if goes_down { [last, value] } else { [value, last] };
        let is_inside = builder.compare(if signed { Op::SLessThanEqual } else { Op::ULessThanEqual }, low, high);
        let is_going = builder.value(Op::LogicalNot, is_over.ty, &[is_over.id]);
        let has_next = builder.compare(Op::LogicalAnd, is_going, is_inside);

        let greatest = u128::MAX >> (128 - builder.width(value) + u32::from(signed));
        let edge = if goes_down { !greatest } else { greatest };
        let (ends_at_edge, is_last) =
            (builder.compare_with(Op::IEqual, last, edge), builder.compare(Op::IEqual, value, last));
        let wraps = builder.compare(Op::LogicalAnd, ends_at_edge, is_last);
        let next = builder.with_constant(if goes_down { Op::ISub } else { Op::IAdd }, value, 1);
        self.write(counter, next).and(self.write(flag, wraps))?;

        let option = self.new_place(result)?;
        let [some, none, join] = [(); 3].map(|()| self.builder.label());
        self.builder.branch_if(has_next, some, none);
        for (label, variant) in [(some, SOME), (none, rustc_abi::FIRST_VARIANT)] {
            self.builder.start(label);
            if variant == SOME {
                let payload =
                    self.field(Place { layout: result.for_variant(&self.builder.cx.layouts, SOME), ..option }, 0)?;
                self.write(payload, value)?;
            }
            self.set_discriminant(option, variant)?;
            self.builder.branch(join);
        }
        self.builder.start(join);
        self.load(option)
    }
}
