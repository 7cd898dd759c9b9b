#![no_std]
use spirv_std::spirv;

#[inline(never)]
fn address(value: &u32) -> u32 {
    value as *const u32 as usize as u32
}

#[spirv(compute(threads(1)))]
pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut u32) {
    *out = address(out);
}
