//! One crate, linked in many ways.
#![no_std]
use spirv_std::spirv;

unsafe extern "C" {
    /// Some other library of the binary defines this.
    safe fn combine(a: f32, b: f32) -> f32;
}

#[spirv(compute(threads(1)))]
pub fn blend(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [f32]) {
    data[0] = combine(data[0], data[1]);
}

#[inline(never)]
fn fraction(value: u32, parts: u32, is_wide: bool) -> u32 {
    if is_wide { ((value as u64 * parts as u64) >> 16) as u32 } else { value.wrapping_mul(parts) >> 16 }
}

/// Multiplies by `data[1]` 65,536ths, with or without room for the product.
#[spirv(compute(threads(1)))]
pub fn scale(
    #[spirv(spec_constant(id = 1, default = 1))] wide: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32],
) {
    data[0] = fraction(data[0], data[1], wide != 0);
}
