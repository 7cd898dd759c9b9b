//! Valid SPIR-V that WGSL cannot express. A test finds a line by the word in its comment.
#![no_std]
use spirv_std::glam::Vec4;
use spirv_std::{arch, spirv};

#[spirv(compute(threads(1)))]
pub fn clock(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    data[0] += 1;
    data[1] = arch::read_clock_uvec2_khr::<3>().x; // instruction
}

#[spirv(compute(threads(1)))]
pub fn bytes(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u8] /* type */) {
    data[1] = data[0] * data[2];
}

#[spirv(vertex)]
pub fn layered(#[spirv(position)] position: &mut Vec4, #[spirv(layer)] layer: &mut u32) {
    *position = Vec4::ONE;
    *layer = 1; // builtin
}
