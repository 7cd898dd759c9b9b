#![no_std]
use spirv_std::glam::UVec2;
use spirv_std::memory::Scope;
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn wide(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut f64) {
    *out += 1.0;
}

#[spirv(compute(threads(1)))]
pub fn clock(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut UVec2) {
    *out = spirv_std::arch::read_clock_uvec2_khr::<{ Scope::Subgroup as u32 }>();
}
