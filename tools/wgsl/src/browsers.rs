//! What wgpu takes, and browsers do not.

use anyhow::{Error, anyhow};
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{Block, Module, Span, Statement};

use crate::{built_ins, innermost_first, uniformity};

/// What WebGPU has, with its optional features.
const WEBGPU: Capabilities = Capabilities::CLIP_DISTANCES
    .union(Capabilities::CUBE_ARRAY_TEXTURES)
    .union(Capabilities::DUAL_SOURCE_BLENDING)
    .union(Capabilities::IMMEDIATES)
    .union(Capabilities::MULTISAMPLED_SHADING)
    .union(Capabilities::PRIMITIVE_INDEX)
    .union(Capabilities::SHADER_FLOAT16)
    .union(Capabilities::SHADER_FLOAT16_IN_FLOAT32)
    .union(Capabilities::SUBGROUP);

/// Dawn's limit on statements within statements. A block is one, so each `if` or loop takes two.
const DEEPEST_STATEMENT: u32 = 127;
const TOO_DEEP: &str = "branches and loops nest more than 62 deep here, where a loop with a condition counts twice";

const NON_UNIFORM: &str = "whether an invocation reaches this barrier depends on what may differ within a workgroup, such as \
    its id, workgroup memory or a `&mut` buffer";

pub struct Objection {
    pub summary: &'static str,
    pub cause: Error,
    /// The most exact comes first.
    pub spans: Vec<Span>,
}

/// The module must be valid for wgpu.
pub fn objection(module: &Module) -> Option<Objection> {
    if let Err(error) = Validator::new(ValidationFlags::all(), WEBGPU).validate(module) {
        let spans = innermost_first(&error);
        let cause = Error::from(error.into_inner()).context("only wgpu's extensions of it can");
        return Some(Objection { summary: "it uses an extension of wgpu's", cause, spans });
    }
    if let Some(spans) = module.functions.iter().find_map(|(_, function)| too_deep(&function.body, 1)) {
        return Some(Objection { summary: "its statements nest too deeply", cause: anyhow!(TOO_DEEP), spans });
    }
    let span = uniformity::non_uniform_barrier(module, &built_ins::shared_inputs(module))?;
    Some(Objection {
        summary: "a barrier is not in uniform control flow",
        cause: anyhow!(NON_UNIFORM),
        spans: vec![span],
    })
}

/// The spans of a statement that is too deep, and of those around it.
fn too_deep(block: &Block, depth: u32) -> Option<Vec<Span>> {
    if depth > DEEPEST_STATEMENT {
        return Some(Vec::new());
    }
    block.span_iter().find_map(|(statement, &span)| {
        let mut spans = match statement {
            // Most of these are written as part of a later statement.
            Statement::Emit(_) => None,
            _ if depth == DEEPEST_STATEMENT => Some(Vec::new()),
            Statement::Block(inner) => too_deep(inner, depth + 1),
            Statement::If { accept, reject, .. } => too_deep(accept, depth + 2).or_else(|| too_deep(reject, depth + 2)),
            Statement::Switch { cases, .. } => cases.iter().find_map(|case| too_deep(&case.body, depth + 3)),
            Statement::Loop { body, continuing, .. } => {
                too_deep(body, depth + 2).or_else(|| too_deep(continuing, depth + 3))
            }
            _ => None,
        }?;
        spans.push(span);
        Some(spans)
    })
}
