//! What a parameter of an entry point means, and which of them Vulkan rules out.

use super::attributes::{self, Attribute};
use crate::context::{Context, Layout, Unsupported};
use crate::module::{Kind, Module, Type};
use rspirv::spirv::{BuiltIn, Decoration, Dim, ExecutionModel as Stage, Op, StorageClass as Class};
use rustc_middle::ty::{self, Ty};
use rustc_span::{Span, Symbol};

/// A mistake, and where it is if that is not the parameter's type.
pub struct Problem(pub Option<Span>, pub String);

impl From<Unsupported> for Problem {
    fn from(Unsupported(reason): Unsupported) -> Self {
        Self(None, reason)
    }
}

fn require(holds: bool, at: Option<Span>, message: impl Into<String>) -> Result<(), Problem> {
    if holds { Ok(()) } else { Err(Problem(at, message.into())) }
}

pub struct Parameter<'tcx> {
    pub layout: Layout<'tcx>,
    /// What the variable holds: the parameter's type, or what it refers to.
    pub contents: Layout<'tcx>,
    pub is_reference: bool,
    pub is_writable: bool,
    pub name: Option<Symbol>,
    pub attributes: Vec<(Span, Attribute)>,
    span: Span,
}

/// What an array of descriptors is an array of.
fn descriptor(module: &Module, ty: Type) -> &Kind {
    if let &Kind::Array { element, .. } = module.kind(ty) { module.kind(element) } else { module.kind(ty) }
}

impl<'tcx> Parameter<'tcx> {
    pub fn new(
        cx: &Context<'tcx>,
        ty: Ty<'tcx>,
        span: Span,
        name: Option<Symbol>,
        attributes: Vec<(Span, Attribute)>,
    ) -> Result<Self, Problem> {
        let (contents, is_writable) = match *ty.kind() {
            ty::Ref(_, pointee, mutability) => {
                (pointee, mutability.is_mut() || !pointee.is_freeze(cx.tcx, cx.typing_env()))
            }
            _ => (ty, false),
        };
        let (layout, contents) = (cx.layout_of(ty)?, cx.layout_of(contents)?);
        Ok(Self { layout, contents, is_reference: ty.is_ref(), is_writable, name, attributes, span })
    }

    fn decoration(&self, wanted: Decoration) -> Option<Span> {
        let is_it = |attribute: &Attribute| matches!(*attribute, Attribute::Decoration(own, _) if own == wanted);
        self.attributes.iter().find(|(_, attribute)| is_it(attribute)).map(|(span, _)| *span)
    }

    /// Its first id and its default.
    pub fn spec_constant(&self) -> Result<Option<(u32, u32)>, Problem> {
        for (span, attribute) in &self.attributes {
            if let &Attribute::SpecConstant { id, default } = attribute {
                let ty = self.layout.ty;
                let element = if let &ty::Array(element, _) = ty.kind() { element } else { ty };
                let is_word = *element.kind() == ty::Uint(ty::UintTy::U32) && !self.layout.is_zst();
                require(is_word, None, format!("a `spec_constant` must be `u32` or `[u32; N]`, not `{ty}`"))?;
                require(self.attributes.len() == 1, Some(*span), "a `spec_constant` can have no other attribute")?;
                return Ok(Some((id, default)));
            }
        }
        Ok(None)
    }

    pub fn storage_class(&self, cx: &mut Context<'tcx>) -> Result<Class, Problem> {
        use Op::{TypeAccelerationStructureKHR, TypeImage, TypeSampledImage, TypeSampler};
        let (carried, ty) = (cx.carrier(self.contents)?, self.contents.ty);
        let is_handle = matches!(
            descriptor(&cx.module, carried),
            Kind::Opaque(TypeImage | TypeSampler | TypeSampledImage | TypeAccelerationStructureKHR, _)
        );
        let named = self.attributes.iter().find_map(|(span, attribute)| match *attribute {
            Attribute::Class(class) => Some((*span, class)),
            _ => None,
        });
        let needs_reference = is_handle || named.is_some();
        require(self.is_reference || !needs_reference, None, format!("this parameter must be a reference: `&{ty}`"))?;
        let class = match named {
            Some((span, Class::UniformConstant)) if is_handle => {
                cx.tcx.dcx().span_warn(span, "this storage class is redundant, since the type implies it");
                Class::UniformConstant
            }
            Some((span, class)) if is_handle => {
                let message =
                    format!("the storage class of `{ty}` is `UniformConstant`, not `{class:?}`: leave it out");
                return Err(Problem(Some(span), message));
            }
            Some((_, class)) => class,
            None if is_handle => Class::UniformConstant,
            None if !self.is_reference => Class::Input,
            None if self.layout.ty.is_mutable_ptr() => Class::Output,
            None => return Err(Problem(None, format!("expected `{ty}` for an input, or `&mut {ty}` for an output"))),
        };
        let is_read_only = matches!(class, Class::UniformConstant | Class::Uniform | Class::PushConstant);
        let message = format!("this reference can write, but the storage class `{class:?}` is read-only");
        require(!(is_read_only && self.is_writable), None, message).map(|()| class)
    }

    pub fn check(&self, cx: &Context<'tcx>, stage: Stage, class: Class, ty: Type) -> Result<(), Problem> {
        self.check_size(cx, class, ty)?;
        let (module, built_in) = (&cx.module, attributes::built_in(&self.attributes));
        let connects_stages = matches!(class, Class::Input | Class::Output);
        let may_hold_bool = class == Class::Workgroup || connects_stages && built_in.is_some();
        let holds_bool = module.holds(ty, &|kind| *kind == Kind::Bool);
        require(may_hold_bool || !holds_bool, None, "this parameter cannot hold a `bool`: use a `u32`")?;
        let is_index = built_in == Some(BuiltIn::LocalInvocationIndex);
        require(!is_index || self.contents.ty == cx.tcx.types.u32, None, "`local_invocation_index` must be a `u32`")?;

        let only = |decoration, holds: bool, message: &str| match self.decoration(decoration) {
            Some(span) => require(holds, Some(span), message),
            None => Ok(()),
        };
        let is_bound = self.decoration(Decoration::Binding).or(self.decoration(Decoration::DescriptorSet)).is_some();
        only(Decoration::Location, connects_stages && !is_bound, "only an input or an output has a `location`")?;
        only(Decoration::Invariant, class == Class::Output, "only an output can be `invariant`")?;
        only(
            Decoration::PerPrimitiveEXT,
            matches!((stage, class), (Stage::Fragment, Class::Input) | (Stage::MeshEXT | Stage::MeshNV, Class::Output)),
            "only a mesh shader's output or a fragment shader's input can be `per_primitive_ext`",
        )?;
        let is_outermost = matches!((stage, class), (Stage::Vertex, Class::Input) | (Stage::Fragment, Class::Output));
        only(Decoration::Flat, connects_stages && !is_outermost, "only what passes between stages can be `flat`")?;
        let needs_flat = (stage, class) == (Stage::Fragment, Class::Input)
            && module.holds(ty, &|kind| matches!(kind, Kind::Int { .. } | Kind::Float(64)));
        let message = "an input of a fragment shader that holds integers or `f64` must be `#[spirv(flat)]`";
        require(!needs_flat || self.decoration(Decoration::Flat).is_some(), None, message)?;

        let is_attachment = matches!(descriptor(module, ty), Kind::Opaque(Op::TypeImage, image) if image[1] == Dim::DimSubpassData as u32);
        only(Decoration::InputAttachmentIndex, is_attachment, "only a subpass image has an `input_attachment_index`")?;
        let has_index = self.decoration(Decoration::InputAttachmentIndex).is_some();
        require(has_index || !is_attachment, None, "a subpass image needs `#[spirv(input_attachment_index = ...)]`")
    }

    fn check_size(&self, cx: &Context<'tcx>, class: Class, ty: Type) -> Result<(), Problem> {
        let is_runtime_array = matches!(cx.module.kind(ty), Kind::Array { count: None, .. });
        let has_descriptors = matches!(descriptor(&cx.module, ty), Kind::Opaque(..) | Kind::Block(_));
        let is_buffer = matches!(class, Class::Uniform | Class::StorageBuffer | Class::PushConstant);
        match (self.contents.is_sized(), is_runtime_array) {
            (true, false) => Ok(()),
            (false, false) => Err(Problem(None, "of the types without a size, only a slice can be a parameter".into())),
            (false, true) if has_descriptors => Err(Problem(None, "for descriptors, use `&RuntimeArray<T>`".into())),
            (true, true) if is_buffer && !has_descriptors => {
                cx.tcx.dcx().span_warn(self.span, "use `&[T]`, which knows its length, in place of `&RuntimeArray<T>`");
                Ok(())
            }
            _ => require(is_buffer || has_descriptors, None, format!("the storage class `{class:?}` needs a size")),
        }
    }

    pub fn location_count(&self, module: &Module, stage: Stage, class: Class, ty: Type) -> Result<u32, Problem> {
        let has_element_per_vertex = match (stage, class) {
            (Stage::TessellationControl | Stage::Geometry, Class::Input) => true,
            (Stage::MeshEXT | Stage::MeshNV, Class::Output) => true,
            (Stage::Fragment, Class::Input) => self.decoration(Decoration::PerPrimitiveEXT).is_some(),
            _ => false,
        };
        let ty = match *module.kind(ty) {
            Kind::Array { element, .. } if has_element_per_vertex => element,
            _ => ty,
        };
        let message = || format!("`{}` cannot be an input or an output, and has no `binding`", self.contents.ty);
        locations(module, ty).ok_or_else(|| Problem(None, message()))
    }
}

fn locations(module: &Module, ty: Type) -> Option<u32> {
    match *module.kind(ty) {
        Kind::Int { .. } | Kind::Float(_) => Some(1),
        Kind::Vector(..) => Some(module.width(ty).div_ceil(128)),
        Kind::Matrix(element, count) | Kind::Array { element, count: Some(count), .. } => {
            locations(module, element)?.checked_mul(count)
        }
        Kind::Struct { ref members, .. } => members.iter().map(|member| locations(module, member.ty)).sum(),
        _ => None,
    }
}
