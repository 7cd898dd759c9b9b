//! Each entry point is valid only under some relaxed rule.
#![no_std]
use spirv_std::glam::Vec3;
use spirv_std::spirv;

#[repr(C)]
pub struct AfterOne {
    before: f32,
    value: Vec3,
}

#[repr(C)]
pub struct AfterTwo {
    first: f32,
    second: f32,
    value: Vec3,
}

#[spirv(fragment)]
pub fn unaligned(#[spirv(uniform, descriptor_set = 0, binding = 0)] data: &AfterOne, out: &mut Vec3) {
    *out = data.value * data.before;
}

#[spirv(fragment)]
pub fn straddling(#[spirv(uniform, descriptor_set = 0, binding = 0)] data: &AfterTwo, out: &mut Vec3) {
    *out = data.value * data.first * data.second;
}

#[spirv(fragment)]
pub fn tight_array(#[spirv(uniform, descriptor_set = 0, binding = 0)] data: &[f32; 4], out: &mut f32) {
    *out = data[2];
}
