//! Every ray tracing stage, and a ray query.
#![no_std]
#![feature(asm_experimental_arch)]
use spirv_std::glam::{UVec3, Vec2, Vec3};
use spirv_std::ray_tracing::{AccelerationStructure, RayFlags, RayQuery};
use spirv_std::{arch, ray_query, spirv};

#[inline(never)]
fn trace(scene: &AccelerationStructure, origin: Vec3, light: &mut Vec3) {
    unsafe { scene.trace_ray(RayFlags::NONE, 0xff, 0, 1, 0, origin, 0.001, Vec3::Z, 100.0, light) };
}

#[spirv(ray_generation)]
pub fn generate(
    #[spirv(launch_id)] id: UVec3,
    #[spirv(descriptor_set = 0, binding = 0)] scene: &AccelerationStructure,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [f32],
    #[spirv(ray_payload)] light: &mut Vec3,
) {
    trace(scene, id.as_vec3(), light);
    out[id.x as usize] = light.length();
}

#[spirv(intersection)]
pub fn intersect(#[spirv(object_ray_origin)] origin: Vec3, #[spirv(hit_attribute)] surface: &mut Vec2) {
    *surface = origin.truncate();
    unsafe { arch::report_intersection(origin.z, 0) };
}

#[spirv(any_hit)]
pub fn filter(#[spirv(hit_attribute)] surface: &Vec2) {
    if surface.x < 0.0 {
        unsafe { arch::ignore_intersection() };
    }
    if surface.y < 0.0 {
        unsafe { arch::terminate_ray() };
    }
}

#[spirv(closest_hit)]
pub fn shade(#[spirv(hit_attribute)] surface: &Vec2, #[spirv(incoming_ray_payload)] light: &mut Vec3) {
    *light = surface.extend(1.0);
}

#[spirv(miss)]
pub fn sky(#[spirv(world_ray_direction)] direction: Vec3, #[spirv(incoming_ray_payload)] light: &mut Vec3) {
    *light = direction.abs();
}

#[spirv(callable)]
pub fn double(#[spirv(incoming_callable_data)] value: &mut f32) {
    *value *= 2.0;
}

#[spirv(compute(threads(1)))]
pub fn query(
    #[spirv(descriptor_set = 0, binding = 0)] scene: &AccelerationStructure,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [f32],
) {
    unsafe {
        ray_query!(let mut ray);
        ray.initialize(scene, RayFlags::NONE, 0xff, Vec3::ZERO, 0.001, Vec3::Z, 100.0);
        while ray.proceed() {
            ray.confirm_intersection();
        }
        out[0] = ray.get_committed_intersection_t();
    }
}
