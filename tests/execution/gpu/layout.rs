//! Rust layouts with padding that WGSL's own rules would not leave.
#![no_std]
use spirv_std::glam::Vec3A;
use spirv_std::spirv;

#[repr(C, align(16))]
#[derive(Clone, Copy)]
pub struct Item {
    pub x: u32,
    pub y: u32,
}

#[repr(C)]
pub struct Light {
    pub position: Vec3A,
    pub power: f32,
}

#[spirv(compute(threads(1)))]
pub fn stride(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] items: &[Item],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32; 2],
) {
    *out = [items[1].x, items.len() as u32];
}

#[spirv(compute(threads(1)))]
pub fn light(
    #[spirv(uniform, descriptor_set = 0, binding = 0)] light: &Light,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut f32,
) {
    *out = light.power;
}
