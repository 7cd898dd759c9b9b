//! How fragments meet what is in the picture already: the depth test, and blending.

use ash::vk::{self, BlendFactor as Factor};
use serde::Deserialize;

use crate::picture::Picture;

/// By default, each fragment replaces a pixel of transparent black.
#[derive(Default)]
pub struct Merge {
    pub background: Option<Picture>,
    pub depth_test: Option<DepthTest>,
    pub blend: Option<Blend>,
}

/// How a fragment's depth must compare with the depth buffer's, which it then replaces.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DepthTest {
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Always,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Blend {
    Alpha,
    Premultiplied,
    Additive,
    Multiply,
}

impl DepthTest {
    /// What the depth buffer starts with.
    pub(super) fn farthest(self) -> f32 {
        if matches!(self, Self::Greater | Self::GreaterEqual) { 0.0 } else { 1.0 }
    }

    pub(super) fn state(self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let state = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true).depth_write_enable(true);
        state.depth_compare_op(match self {
            Self::Less => vk::CompareOp::LESS,
            Self::LessEqual => vk::CompareOp::LESS_OR_EQUAL,
            Self::Greater => vk::CompareOp::GREATER,
            Self::GreaterEqual => vk::CompareOp::GREATER_OR_EQUAL,
            Self::Always => vk::CompareOp::ALWAYS,
        })
    }
}

impl Blend {
    pub(super) fn state(self) -> vk::PipelineColorBlendAttachmentState {
        let (new_color, new_alpha, old) = match self {
            Self::Alpha => (Factor::SRC_ALPHA, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
            Self::Premultiplied => (Factor::ONE, Factor::ONE, Factor::ONE_MINUS_SRC_ALPHA),
            Self::Additive => (Factor::ONE, Factor::ONE, Factor::ONE),
            Self::Multiply => (Factor::DST_COLOR, Factor::DST_ALPHA, Factor::ZERO),
        };
        vk::PipelineColorBlendAttachmentState::default()
            .blend_enable(true)
            .src_color_blend_factor(new_color)
            .src_alpha_blend_factor(new_alpha)
            .dst_color_blend_factor(old)
            .dst_alpha_blend_factor(old)
    }
}
