//! Entry points with every kind of thing that reflection describes.
#![no_std]
use spirv_std::glam::{UVec2, UVec3, Vec2, Vec3, Vec4};
use spirv_std::image::SampledImage;
use spirv_std::{Image, RuntimeArray, Sampler, TypedBuffer, spirv};

/// Rust reorders these fields.
pub struct Particle {
    pub age: u32,
    pub position: Vec4,
    pub history: [Vec2; 3],
}

#[repr(C)]
pub struct Forces {
    pub gravity: Vec4,
    pub drag: f32,
    pub steps: i32,
}

#[spirv(compute(threads(8, 4, 2)))]
pub fn simulate(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(spec_constant(id = 7, default = 60))] lifetime: u32,
    #[spirv(push_constant)] shift: &UVec2,
    #[spirv(uniform, descriptor_set = 0, binding = 0)] forces: &Forces,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] before: &[Particle],
    #[spirv(storage_buffer, descriptor_set = 1, binding = 0)] after: &mut [Particle],
    #[spirv(storage_buffer, descriptor_set = 1, binding = 3)] tables: &RuntimeArray<TypedBuffer<[u32]>>,
    #[spirv(descriptor_set = 2, binding = 0)] trail: &Image!(2D, format = rgba8, sampled = false),
) {
    let index = (id.x + shift.x) as usize;
    after[index].position = before[index].position + forces.gravity * forces.drag;
    after[index].age = lifetime + unsafe { tables.index(1)[0] };
    unsafe { trail.write(*shift, forces.gravity) };
}

#[spirv(vertex)]
pub fn place(corner: Vec3, uv: Vec2, #[spirv(position)] position: &mut Vec4, texel: &mut Vec2, layer: &mut u32) {
    *position = corner.extend(1.0);
    *texel = uv;
    *layer = 1;
}

#[spirv(fragment)]
pub fn paint(
    texel: Vec2,
    #[spirv(flat)] layer: u32,
    #[spirv(descriptor_set = 0, binding = 4)] albedo: &Image!(2D, type = f32, sampled),
    #[spirv(descriptor_set = 0, binding = 5)] sampler: &Sampler,
    #[spirv(descriptor_set = 0, binding = 6)] sky: &SampledImage<Image!(cube, type = f32, sampled)>,
    #[spirv(location = 2)] color: &mut Vec4,
) {
    *color = albedo.sample(*sampler, texel) + sky.sample(texel.extend(layer as f32));
}
