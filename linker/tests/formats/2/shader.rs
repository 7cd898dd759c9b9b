#![no_std]

fn half(value: u32) -> u32 {
    value >> 1
}

fn square(value: u32) -> u32 {
    ((value as u128 * value as u128) >> 7) as u32
}

#[rust_gpu::spirv_v0_10(compute(threads(1)))]
pub fn main(#[rust_gpu::spirv_v0_10(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4]) {
    let step: fn(u32) -> u32 = if data[0] == 0 { half } else { square };
    data[1] = step(data[2]);
}
