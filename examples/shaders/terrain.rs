//! A compute shader that fills a height map.
#![no_std]

use glam::{UVec3, Vec3Swizzles};
use spirv_std::spirv;

#[repr(C)]
pub struct Map {
    pub width: u32,
    pub octaves: u32,
    pub scale: f32,
}

#[spirv(compute(threads(8, 8)))]
pub fn raise(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(uniform, descriptor_set = 0, binding = 0)] map: &Map,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] heights: &mut [f32],
) {
    if id.x < map.width {
        heights[(id.y * map.width + id.x) as usize] = scenery::fractal(id.xy().as_vec2() * map.scale, map.octaves);
    }
}
