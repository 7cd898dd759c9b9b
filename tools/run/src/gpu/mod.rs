//! A small, synchronous layer over Vulkan: upload resources, dispatch or draw, read them back.
//!
//! Modules must be valid and must match the resources given, as Vulkan demands. A driver may crash
//! on any other, unless [`Options::validate`] catches it first.

mod compute;
mod device;
mod memory;
mod merge;
mod render;
mod session;
mod timing;

use std::time::Duration;

pub use ash::vk::{DescriptorType, Format, ShaderStageFlags};
pub use device::{Gpu, Options};
pub use merge::{Blend, DepthTest, Merge};
pub use session::Session;

use crate::picture::Picture;

/// One entry point of a module.
pub struct Shader<'a> {
    pub code: &'a [u32],
    pub entry_point: &'a str,
    pub stage: ShaderStageFlags,
}

/// What a set of shaders reads and writes.
#[derive(Default)]
pub struct Resources {
    pub descriptors: Vec<Descriptor>,
    pub push_constants: Vec<u8>,
    /// Ids and their values' bytes.
    pub spec_constants: Vec<(u32, Vec<u8>)>,
}

pub struct Descriptor {
    pub slot: Slot,
    pub kind: DescriptorType,
    pub contents: Contents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot {
    pub set: u32,
    pub binding: u32,
    /// The index in a descriptor array, and otherwise 0.
    pub element: u32,
}

pub enum Contents {
    Buffer(Vec<u8>),
    /// Two-dimensional, `R8G8B8A8_UNORM`.
    Image(Picture),
    /// Linear, clamped to the edge.
    Sampler,
}

/// A list of triangles, or of three-point patches.
pub struct Draw {
    pub size: [u32; 2],
    pub vertex_count: u32,
    pub attributes: Vec<VertexAttribute>,
    /// The workgroups to launch, where there is a mesh stage.
    pub workgroups: [u32; 3],
}

/// What a draw leaves.
pub struct Frame {
    pub color: Picture,
    /// With a depth test, an `f32` for each pixel, row by row.
    pub depth: Option<Vec<u8>>,
}

pub struct VertexAttribute {
    pub location: u32,
    pub format: Format,
    pub stride: u32,
    pub data: Vec<u8>,
}

/// The middle of some timings, which must not be empty.
pub fn median(mut times: Vec<Duration>) -> Duration {
    times.sort();
    times[times.len() / 2]
}
