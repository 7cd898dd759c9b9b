#![no_std]
use spirv_std::spirv;

static mut COUNT: u32 = 0;

#[inline(never)]
fn counted(value: &u32) -> u32 {
    unsafe { COUNT + value }
}

#[spirv(compute(threads(1)))]
pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut u32) {
    *out = counted(out);
}
