//! Entry points that panic on some inputs.
#![no_std]

use spirv_std::glam::Vec4;
use spirv_std::spirv;

#[inline(never)]
fn look_up(table: &[u32], index: u32) -> u32 {
    table[index as usize]
}

#[spirv(compute(threads(4)))]
pub fn follow(
    #[spirv(local_invocation_index)] lane: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] table: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[lane as usize] = look_up(table, table[lane as usize]);
}

#[spirv(vertex)]
pub fn cover(#[spirv(vertex_index)] index: u32, #[spirv(position)] position: &mut Vec4) {
    *position = Vec4::new((index & 1) as f32 * 4.0 - 1.0, (index & 2) as f32 * 2.0 - 1.0, 0.0, 1.0);
}

#[spirv(fragment)]
pub fn refuse(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] table: &[u32], color: &mut Vec4) {
    assert!(table[0] == 0, "the table is 100% wrong");
    *color = Vec4::ONE;
}
