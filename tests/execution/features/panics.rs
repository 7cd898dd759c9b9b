//! A panic two calls down, for each abort strategy.
#![no_std]
use spirv_std::glam::UVec3;
use spirv_std::spirv;

#[inline(never)]
fn look_up(table: &[u32], index: u32) -> u32 {
    table[index as usize]
}

#[inline(never)]
fn follow(table: &[u32], start: u32) -> u32 {
    look_up(table, look_up(table, start))
}

#[spirv(compute(threads(2)))]
pub fn main(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] table: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[id.x as usize] = 100;
    out[id.x as usize] += follow(table, id.x);
}
