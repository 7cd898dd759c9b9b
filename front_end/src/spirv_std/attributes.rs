//! Reads `#[spirv(...)]`, and reports each use of it that is unknown, misplaced or repeated.

use super::names;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use rustc_ast::{LitKind, MetaItemInner};
use rustc_hir::def::DefKind;
use rustc_hir::{self as hir, HirId, Node};
use rustc_middle::ty::TyCtxt;
use rustc_span::def_id::{DefId, LocalDefId};
use rustc_span::{Span, Symbol};

/// A struct that stands for one of SPIR-V's own types.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Marked {
    AccelerationStructure,
    CooperativeMatrix,
    Image,
    Matrix,
    RayQuery,
    RuntimeArray,
    SampledImage,
    Sampler,
    TypedBuffer,
    Vector,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub stage: ExecutionModel,
    pub modes: Vec<(ExecutionMode, Vec<u32>)>,
    pub name: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Attribute {
    Type(Marked),
    Entry(Entry),
    Class(StorageClass),
    Decoration(Decoration, Option<u32>),
    SpecConstant {
        id: u32,
        default: u32,
    },
    /// Marks a function of `ByteAddressableBuffer` whose own body does the job here.
    BufferAccess,
    /// It has no effect any longer.
    Block,
}

type Parsed<T> = Result<T, (Span, String)>;

impl Attribute {
    /// An item may have one attribute of each category.
    fn category(&self) -> String {
        match self {
            Self::Type(_) => "type".into(),
            Self::Entry(_) => "entry point".into(),
            Self::Class(_) => "storage class".into(),
            Self::Decoration(decoration, _) => format!("`{decoration:?}`"),
            Self::SpecConstant { .. } => "`spec_constant`".into(),
            Self::BufferAccess => "buffer intrinsic".into(),
            Self::Block => "`block`".into(),
        }
    }
}

fn parse_all(attributes: &[hir::Attribute]) -> Vec<Parsed<(Span, Attribute)>> {
    let mut parsed = Vec::new();
    for attribute in attributes {
        let hir::Attribute::Unparsed(item) = attribute else { continue };
        let path: Vec<_> = item.path.segments.iter().map(Symbol::as_str).collect();
        match (&path[..], attribute.meta_item_list()) {
            (["rust_gpu", "vector", "v1"], _) => parsed.push(Ok((attribute.span(), Attribute::Type(Marked::Vector)))),
            (["rust_gpu", spelling], Some(words)) if names::SPELLINGS.contains(spelling) => {
                parsed.extend(words.iter().map(|word| Ok((word.span(), parse(word)?))));
            }
            (["rust_gpu", spelling], None) if names::SPELLINGS.contains(spelling) => {
                parsed.push(Err((attribute.span(), "`#[spirv(...)]` needs an argument".into())));
            }
            (["rust_gpu", ..], _) => {
                let known = "this compiler knows those of `spirv-std` 0.9, 0.10 and 0.11";
                parsed.push(Err((attribute.span(), format!("unknown attribute `{}`: {known}", path.join("::")))));
            }
            _ => {}
        }
    }
    parsed
}

fn name_of(word: &MetaItemInner) -> Parsed<Symbol> {
    word.name().ok_or_else(|| (word.span(), "an argument of `#[spirv(...)]` must start with a single word".into()))
}

fn integer(span: Span, literal: Option<&rustc_ast::MetaItemLit>) -> Parsed<u32> {
    match literal.map(|literal| literal.kind) {
        Some(LitKind::Int(value, _)) => u32::try_from(value.get()).ok(),
        _ => None,
    }
    .ok_or_else(|| (span, "expected a value that is a `u32` literal".into()))
}

fn value_of(word: &MetaItemInner) -> Parsed<u32> {
    integer(word.span(), word.meta_item().and_then(|item| item.name_value_literal()))
}

fn parse(word: &MetaItemInner) -> Parsed<Attribute> {
    let numbered = |decoration| Ok(Attribute::Decoration(decoration, Some(value_of(word)?)));
    let name = name_of(word)?;
    Ok(match name.as_str() {
        "binding" => numbered(Decoration::Binding)?,
        "descriptor_set" => numbered(Decoration::DescriptorSet)?,
        "input_attachment_index" => numbered(Decoration::InputAttachmentIndex)?,
        "location" => numbered(Decoration::Location)?,
        "flat" => Attribute::Decoration(Decoration::Flat, None),
        "invariant" => Attribute::Decoration(Decoration::Invariant, None),
        "per_primitive_ext" => Attribute::Decoration(Decoration::PerPrimitiveEXT, None),
        "spec_constant" => parse_spec_constant(word)?,
        "acceleration_structure" => Attribute::Type(Marked::AccelerationStructure),
        "cooperative_matrix" => Attribute::Type(Marked::CooperativeMatrix),
        "generic_image_type" => Attribute::Type(Marked::Image),
        "matrix" => Attribute::Type(Marked::Matrix),
        "ray_query" => Attribute::Type(Marked::RayQuery),
        "runtime_array" => Attribute::Type(Marked::RuntimeArray),
        "sampled_image" => Attribute::Type(Marked::SampledImage),
        "sampler" => Attribute::Type(Marked::Sampler),
        "typed_buffer" => Attribute::Type(Marked::TypedBuffer),
        "vector" => Attribute::Type(Marked::Vector),
        "buffer_load_intrinsic" | "buffer_store_intrinsic" => Attribute::BufferAccess,
        "block" => Attribute::Block,
        name => match (names::stage(name), names::storage_class(name), names::built_in(name)) {
            (Some(stage), ..) => Attribute::Entry(parse_entry(word, stage)?),
            (_, Some(class), _) => Attribute::Class(class),
            (.., Some(built_in)) => Attribute::Decoration(Decoration::BuiltIn, Some(built_in as u32)),
            _ => return Err((word.span(), format!("unknown argument `{name}` of `#[spirv(...)]`"))),
        },
    })
}

fn parse_spec_constant(word: &MetaItemInner) -> Parsed<Attribute> {
    let (mut id, mut default) = (None, None);
    for argument in word.meta_item_list().unwrap_or_default() {
        let slot = match name_of(argument)?.as_str() {
            "id" => &mut id,
            "default" => &mut default,
            other => return Err((argument.span(), format!("unknown argument `{other}`: expected `id` or `default`"))),
        };
        if slot.replace(value_of(argument)?).is_some() {
            return Err((argument.span(), "this argument is given twice".into()));
        }
    }
    let id = id.ok_or_else(|| (word.span(), "expected `spec_constant(id = ...)`".to_owned()))?;
    Ok(Attribute::SpecConstant { id, default: default.unwrap_or(0) })
}

fn parse_entry(word: &MetaItemInner, stage: ExecutionModel) -> Parsed<Entry> {
    use ExecutionMode::{LocalSize, OriginLowerLeft, OriginUpperLeft};
    use ExecutionModel::{Fragment, GLCompute, MeshEXT, MeshNV, TaskEXT, TaskNV};
    let mut entry = Entry { stage, modes: Vec::new(), name: None };
    for argument in word.meta_item_list().unwrap_or_default() {
        let (name, span) = (name_of(argument)?, argument.span());
        if name.as_str() == "entry_point_name" {
            entry.name = Some(argument.value_str().ok_or_else(|| (span, "expected a string".to_owned()))?);
            continue;
        }
        let mode =
            names::mode(name.as_str()).ok_or_else(|| (span, format!("unknown argument `{name}` of this stage")))?;
        let operands = match (mode, rspirv::dr::Operand::ExecutionMode(mode).additional_operands().len()) {
            (LocalSize, _) => match argument.meta_item_list() {
                Some(sizes @ [_, ..]) if sizes.len() <= 3 => {
                    let sizes = sizes.iter().map(|size| integer(size.span(), size.lit()));
                    sizes.chain([Ok(1), Ok(1)]).take(3).collect::<Parsed<_>>()?
                }
                _ => return Err((span, "`threads(x, y, z)` takes one to three sizes".into())),
            },
            (_, 0) => Vec::new(),
            (_, 1) => vec![value_of(argument)?],
            _ => return Err((span, format!("the argument `{name}` is not supported"))),
        };
        if mode == LocalSize && entry.modes.iter().any(|(other, _)| *other == mode) {
            return Err((span, "`threads` is given twice".into()));
        }
        entry.modes.push((mode, operands));
    }
    let has = |mode| entry.modes.iter().any(|(other, _)| *other == mode);
    match stage {
        Fragment if !has(OriginLowerLeft) && !has(OriginUpperLeft) => entry.modes.push((OriginUpperLeft, Vec::new())),
        GLCompute | MeshEXT | MeshNV | TaskEXT | TaskNV if !has(LocalSize) => {
            return Err((word.span(), "this stage needs the argument `threads(x, y, z)`".into()));
        }
        _ => {}
    }
    Ok(entry)
}

/// The well-formed attributes of a node of this crate.
pub fn of_node(tcx: TyCtxt<'_>, node: HirId) -> Vec<(Span, Attribute)> {
    parse_all(tcx.hir_attrs(node)).into_iter().flatten().collect()
}

pub fn marked_type(tcx: TyCtxt<'_>, item: DefId) -> Option<Marked> {
    #[allow(deprecated)]
    let attributes = tcx.get_all_attrs(item);
    let marked = |(_, attribute)| if let Attribute::Type(marked) = attribute { Some(marked) } else { None };
    parse_all(attributes).into_iter().flatten().find_map(marked)
}

pub fn built_in(attributes: &[(Span, Attribute)]) -> Option<BuiltIn> {
    attributes.iter().find_map(|(_, attribute)| match *attribute {
        Attribute::Decoration(Decoration::BuiltIn, number) => BuiltIn::from_u32(number?),
        _ => None,
    })
}

/// Reports every mistake, and returns the entry points, however hidden or inline they are.
pub fn check_crate(tcx: TyCtxt<'_>) -> Vec<(LocalDefId, Entry)> {
    let mut entries = Vec::new();
    for owner in tcx.hir_crate_items(()).owners() {
        for &(local_id, attributes) in tcx.hir_attr_map(owner).map.iter() {
            let node = HirId { owner, local_id };
            let mut categories = Vec::new();
            for parsed in parse_all(attributes) {
                let checked = parsed.and_then(|(span, attribute)| {
                    check_place(tcx, node, &attribute).map_err(|message| (span, message))?;
                    if categories.contains(&attribute.category()) {
                        return Err((span, format!("only one {} attribute is allowed here", attribute.category())));
                    }
                    categories.push(attribute.category());
                    Ok((span, attribute))
                });
                match checked {
                    Ok((_, Attribute::Entry(entry))) => entries.push((owner.def_id, entry)),
                    Ok((span, Attribute::Block)) => tcx.dcx().span_warn(span, "`#[spirv(block)]` has no effect"),
                    Ok(_) => {}
                    Err((span, message)) => _ = tcx.dcx().span_err(span, message),
                }
            }
        }
    }
    tcx.dcx().abort_if_errors();
    entries
}

fn check_place(tcx: TyCtxt<'_>, id: HirId, attribute: &Attribute) -> Result<(), String> {
    use StorageClass::{Function, Generic, Input, Output, Private};
    let node = tcx.hir_node(id);
    let kind = id.as_owner().map(|owner| tcx.def_kind(owner));
    let is_entry = |(_, attribute): &(Span, Attribute)| matches!(attribute, Attribute::Entry(_));
    let (is_placed, place) = match attribute {
        Attribute::Type(_) | Attribute::Block => (kind == Some(DefKind::Struct), "a struct"),
        Attribute::Entry(_) | Attribute::BufferAccess => {
            (matches!(kind, Some(DefKind::Fn | DefKind::AssocFn)) && node.body_id().is_some(), "a function with a body")
        }
        _ => (
            matches!(node, Node::Param(_)) && of_node(tcx, tcx.parent_hir_id(id)).iter().any(is_entry),
            "a parameter of an entry point",
        ),
    };
    match attribute {
        _ if !is_placed => Err(format!("this attribute is only valid on {place}")),
        Attribute::Class(class @ (Input | Output)) => Err(format!("`{class:?}` is the default, and must be left out")),
        Attribute::Class(class @ (Private | Function | Generic)) => {
            Err(format!("the storage class `{class:?}` cannot be part of an entry point's interface"))
        }
        _ => Ok(()),
    }
}
