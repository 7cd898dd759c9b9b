//! A small shader. The benchmark edits `GAIN`.
#![no_std]

use glam::{UVec3, Vec3, Vec4};
use spirv_std::spirv;

const GAIN: f32 = 1.0;

#[spirv(compute(threads(64)))]
pub fn light(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] normals: &[Vec4],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] brightness: &mut [f32],
) {
    let index = id.x as usize;
    let facing = normals[index].truncate().normalize().dot(Vec3::new(0.6, 0.8, 0.0));
    brightness[index] = facing.max(0.0) * GAIN;
}
