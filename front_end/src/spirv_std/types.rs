//! The structs that `spirv-std` and `glam` mark as SPIR-V's own types.

use super::attributes::{self, Marked};
use crate::context::{Context, Layout, Result, unsupported};
use crate::module::{Kind, Type};
use crate::types::Flavor;
use rspirv::spirv::{Op, Scope};
use rustc_middle::ty::{self, GenericArgsRef};

impl<'tcx> Context<'tcx> {
    pub fn marking(&self, layout: Layout<'tcx>) -> Option<(Marked, GenericArgsRef<'tcx>)> {
        let &ty::Adt(adt, arguments) = layout.ty.kind() else { return None };
        Some((attributes::marked_type(self.tcx, adt.did())?, arguments))
    }

    /// What a marked type such as `RuntimeArray<T>` holds.
    pub fn first_argument(&self, arguments: GenericArgsRef<'tcx>) -> Result<Layout<'tcx>> {
        arguments
            .types()
            .next()
            .map_or_else(|| unsupported("this type needs a type parameter"), |ty| self.layout_of(ty))
    }

    pub fn marked_type(&mut self, layout: Layout<'tcx>, flavor: Flavor) -> Result<Option<Type>> {
        let Some((marked, arguments)) = self.marking(layout) else { return Ok(None) };
        let numbers = arguments.consts().filter_map(|number| number.try_to_leaf());
        let numbers: Vec<_> = numbers.map(|number| number.to_bits_unchecked() as u32).collect();
        let opaque = |op, operands: &[u32]| Kind::Opaque(op, operands.into());
        let inner = |cx: &mut Self| cx.type_of(cx.first_argument(arguments)?, Flavor::Declared);
        let kind = match (marked, &numbers[..]) {
            (Marked::Sampler, _) => opaque(Op::TypeSampler, &[]),
            (Marked::AccelerationStructure, _) => opaque(Op::TypeAccelerationStructureKHR, &[]),
            (Marked::RayQuery, _) => opaque(Op::TypeRayQueryKHR, &[]),
            (Marked::SampledImage, _) => opaque(Op::TypeSampledImage, &[inner(self)?.0]),
            (Marked::Image, &[dimension, depth, arrayed, multisampled, sampled, format, ..]) => {
                opaque(Op::TypeImage, &[inner(self)?.0, dimension, depth, arrayed, multisampled, sampled, format])
            }
            (Marked::CooperativeMatrix, &[usage, rows, columns]) => {
                let [scope, rows, columns, usage] =
                    [Scope::Subgroup as u32, rows, columns, usage].map(|number| self.module.word(number).id);
                opaque(Op::TypeCooperativeMatrixKHR, &[inner(self)?.0, scope, rows, columns, usage])
            }
            (Marked::Image | Marked::CooperativeMatrix, _) => return unsupported("this type lacks its parameters"),
            (Marked::TypedBuffer, _) => Kind::Block(inner(self)?),
            (Marked::RuntimeArray, _) => {
                let (element, stride) = (inner(self)?, self.first_argument(arguments)?.size.bytes() as u32);
                return Ok(Some(self.array_of(element, None, stride)));
            }
            (Marked::Vector | Marked::Matrix, _) => {
                let (element, count) = self.repeated_field(layout, marked, flavor)?;
                match (marked, flavor) {
                    (Marked::Vector, _) => Kind::Vector(element, count),
                    (_, Flavor::Declared) => Kind::Matrix(element, count),
                    (_, Flavor::Carried) => return Ok(None),
                }
            }
        };
        Ok(Some(self.module.ty(kind)))
    }

    fn repeated_field(&mut self, layout: Layout<'tcx>, marked: Marked, flavor: Flavor) -> Result<(Type, u32)> {
        let fields: Vec<_> = self.fields(layout).collect();
        let (what, parts) =
            if marked == Marked::Vector { ("vector", "numbers or `bool`s") } else { ("matrix", "vectors") };
        let is_regular = |(position, &(index, field, offset)): (usize, &(usize, Layout<'tcx>, u32))| {
            index == position && field.ty == fields[0].1.ty && u64::from(offset) == position as u64 * field.size.bytes()
        };
        if (2..=4).contains(&fields.len()) && fields.iter().enumerate().all(is_regular) {
            let element = self.type_of(fields[0].1, flavor)?;
            if let (Marked::Vector, Kind::Bool | Kind::Int { .. } | Kind::Float(_))
            | (Marked::Matrix, Kind::Vector(..)) = (marked, self.module.kind(element))
            {
                return Ok((element, fields.len() as u32));
            }
        }
        unsupported(format!(
            "the {what} `{}` must have two to four fields of one type, in order, all {parts}",
            layout.ty
        ))
    }
}
