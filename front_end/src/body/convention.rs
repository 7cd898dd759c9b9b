//! How arguments are passed. Everything goes by value, and a value without bytes not at all.

use super::{Builder, Typed};
use crate::context::{Context, Layout, Result, unsupported};
use crate::module::{Kind, Module, Type, Value};
use crate::types::Flavor;
use rustc_abi::ExternAbi;
use rustc_middle::ty::{self, FnSig};

/// A value that holds addresses is passed in up to this many parts, so that the linker can follow each address.
const MAX_PARTS: usize = 24;

#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    Rust,
    /// For `extern "C"`, which another compiler may define or call: declared types, and typed pointers for references.
    Foreign,
}

fn holds_address(module: &Module, ty: Type) -> bool {
    module.holds(ty, &|kind| *kind == Kind::Address)
}

/// The members that a value is passed as, or none if it is passed whole.
fn split(module: &Module, ty: Type) -> Vec<Type> {
    let is_short = !matches!(module.kind(ty), Kind::Array { count, .. } if *count > Some(MAX_PARTS as u32));
    let members = if is_short && holds_address(module, ty) { module.members(ty) } else { Vec::new() };
    members.into_iter().map(|member| member.ty).collect()
}

fn parts(module: &Module, ty: Type) -> Vec<Type> {
    let members = split(module, ty);
    if members.is_empty() { vec![ty] } else { members.into_iter().flat_map(|member| parts(module, member)).collect() }
}

fn is_passed_in_parts(module: &Module, ty: Type) -> bool {
    parts(module, ty).len() <= MAX_PARTS
}

impl Convention {
    pub fn of(abi: ExternAbi) -> Self {
        if matches!(abi, ExternAbi::C { .. }) { Self::Foreign } else { Self::Rust }
    }

    pub fn flavor(self) -> Flavor {
        if self == Self::Rust { Flavor::Carried } else { Flavor::Declared }
    }

    /// What a typed pointer for this parameter points to.
    fn pointee<'tcx>(self, cx: &mut Context<'tcx>, layout: Layout<'tcx>) -> Result<Option<Type>> {
        let (Self::Foreign, &ty::Ref(_, pointee, _)) = (self, layout.ty.kind()) else { return Ok(None) };
        let pointee = cx.layout_of(pointee)?;
        (pointee.is_sized() && !pointee.is_zst()).then(|| cx.type_of(pointee, Flavor::Declared)).transpose()
    }

    fn parameters<'tcx>(self, cx: &mut Context<'tcx>, layout: Layout<'tcx>) -> Result<Vec<Type>> {
        if layout.is_unsized() {
            return unsupported(format!("`{}` has no size, so it cannot be passed by value", layout.ty));
        }
        let ty = cx.type_of(layout, self.flavor())?;
        Ok(match self.pointee(cx, layout)? {
            Some(pointee) => vec![cx.module.ty(Kind::Pointer(pointee))],
            None if layout.is_zst() => Vec::new(),
            None if is_passed_in_parts(&cx.module, ty) => parts(&cx.module, ty),
            None => vec![ty],
        })
    }

    /// The types of the result and of the parameters.
    pub fn signature<'tcx>(self, cx: &mut Context<'tcx>, signature: FnSig<'tcx>) -> Result<(Type, Vec<Type>)> {
        let mut inputs = signature.inputs().to_vec();
        if signature.abi == ExternAbi::RustCall {
            let spread = inputs.pop().map(|tuple| tuple.tuple_fields());
            inputs.extend(spread.into_iter().flatten());
        }
        let mut parameters = Vec::new();
        for input in inputs {
            parameters.extend(self.parameters(cx, cx.layout_of(input)?)?);
        }
        Ok((cx.type_of(cx.layout_of(signature.output())?, self.flavor())?, parameters))
    }

    pub fn pass<'tcx>(self, builder: &mut Builder<'_, 'tcx>, arguments: &[Typed<'tcx>]) -> Result<Vec<Value>> {
        let mut passed = Vec::new();
        for &(value, layout) in arguments.iter().filter(|(_, layout)| !layout.is_zst()) {
            if let Some(pointee) = self.pointee(builder.cx, layout)? {
                passed.push(builder.view(value, pointee));
                continue;
            }
            let ty = builder.cx.type_of(layout, self.flavor())?;
            let mut worklist = vec![builder.convert(value, ty)];
            let in_parts = is_passed_in_parts(&builder.cx.module, ty);
            while let Some(value) = worklist.pop() {
                match in_parts && !split(&builder.cx.module, value.ty).is_empty() {
                    true => worklist.extend(builder.parts(value).into_iter().rev()),
                    false => passed.push(value),
                }
            }
        }
        Ok(passed)
    }

    /// Declares the parameters for one argument, and gives its value.
    pub fn receive<'tcx>(self, builder: &mut Builder<'_, 'tcx>, layout: Layout<'tcx>) -> Result<Value> {
        fn gather(builder: &mut Builder, ty: Type) -> Value {
            let members: Vec<_> =
                split(&builder.cx.module, ty).into_iter().map(|member| gather(builder, member)).collect();
            if members.is_empty() { builder.parameter(ty) } else { builder.construct(ty, &members) }
        }
        let (ty, carried) = (builder.cx.type_of(layout, self.flavor())?, builder.cx.carrier(layout)?);
        let value = match self.parameters(builder.cx, layout)?[..] {
            [] => builder.cx.module.nothing(),
            [pointer] if matches!(builder.cx.module.kind(pointer), Kind::Pointer(_)) => {
                let pointer = builder.parameter(pointer);
                builder.field(pointer, 0)
            }
            [whole] if whole == ty => builder.parameter(ty),
            _ => gather(builder, ty),
        };
        Ok(builder.convert(value, carried))
    }
}
