//! Ray queries, and the stages of a ray tracing pipeline.

use spirv_std::arch::{execute_callable, ignore_intersection, report_intersection, terminate_ray};
use spirv_std::glam::{UVec2, UVec3, Vec2, Vec3};
use spirv_std::matrix::Matrix4x3;
use spirv_std::ray_tracing::{AccelerationStructure, RayFlags, RayQuery};
use spirv_std::{RuntimeArray, ray_query, spirv};

pub struct Payload {
    color: Vec3,
    depth: i32,
}

unsafe fn read_candidate(query: &RayQuery) -> f32 {
    let mut sum = 0.0;
    unsafe {
        sum += query.get_candidate_intersection_type() as u32 as f32;
        sum += query.get_candidate_intersection_t();
        sum += query.get_candidate_intersection_instance_custom_index() as f32;
        sum += query.get_candidate_intersection_instance_id() as f32;
        sum += query.get_candidate_intersection_shader_binding_table_record_offset() as f32;
        sum += query.get_candidate_intersection_geometry_index() as f32;
        sum += query.get_candidate_intersection_primitive_index() as f32;
        sum += query.get_candidate_intersection_barycentrics().y;
        sum += f32::from(query.get_candidate_intersection_front_face());
        sum += f32::from(query.get_intersection_candidate_aabb_opaque());
        sum += query.get_candidate_intersection_object_ray_direction().z;
        sum += query.get_candidate_intersection_object_ray_origin().z;
        sum += query.get_candidate_intersection_object_to_world().w_axis.y;
    }
    sum
}

#[spirv(compute(threads(1)))]
pub fn queries(
    #[spirv(descriptor_set = 0, binding = 0)] scenes: &RuntimeArray<AccelerationStructure>,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut f32,
) {
    let mut sum = 0.0;
    unsafe {
        ray_query!(let mut query);
        query.initialize(scenes.index(1), RayFlags::OPAQUE, 0xff, Vec3::ZERO, 0.1, Vec3::Z, 100.0);
        while query.proceed() {
            sum += read_candidate(query);
            if sum > 1.0 { query.confirm_intersection() } else { query.terminate() }
        }
        sum += query.get_committed_intersection_type() as u32 as f32;
        sum += query.get_ray_t_min();
        sum += query.get_ray_flags().bits() as f32;
        sum += query.get_committed_intersection_t();
        sum += query.get_committed_intersection_instance_custom_index() as f32;
        sum += query.get_committed_intersection_instance_id() as f32;
        sum += query.get_committed_intersection_shader_binding_table_record_offset() as f32;
        sum += query.get_committed_intersection_geometry_index() as f32;
        sum += query.get_committed_intersection_primitive_index() as f32;
        sum += query.get_committed_intersection_barycentrics().y;
        sum += f32::from(query.get_committed_intersection_front_face());
        sum += query.get_committed_intersection_object_ray_direction().z;
        sum += query.get_committed_intersection_object_ray_origin().z;
        sum += query.get_world_ray_direction().z;
        sum += query.get_world_ray_origin().z;
        sum += query.get_committed_intersection_object_to_world().w_axis.y;
        #[cfg(feature = "0.10")]
        {
            sum += query.get_intersection_triangle_vertex_positions()[2].x;
        }
    }
    *out = sum;
}

#[spirv(ray_generation)]
pub fn generate(
    #[spirv(launch_id)] id: UVec3,
    #[spirv(launch_size)] size: UVec3,
    #[spirv(descriptor_set = 0, binding = 0)] scene: &AccelerationStructure,
    #[spirv(shader_record_buffer)] address: &UVec2,
    #[spirv(ray_payload)] payload: &mut Payload,
    #[spirv(callable_data)] data: &mut f32,
) {
    let direction = id.as_vec3() / size.as_vec3();
    unsafe {
        scene.trace_ray(RayFlags::NONE, 0xff, 0, 1, 0, Vec3::ZERO, 0.1, direction, 100.0, payload);
        AccelerationStructure::from_vec(*address).trace_ray(
            RayFlags::NONE,
            1,
            0,
            1,
            0,
            Vec3::X,
            0.1,
            direction,
            9.0,
            payload,
        );
        AccelerationStructure::from_u64(address.x.into()).trace_ray(
            RayFlags::NONE,
            1,
            0,
            1,
            0,
            Vec3::Y,
            0.1,
            direction,
            9.0,
            payload,
        );
        *data = payload.color.x;
        execute_callable::<_, 0>(data);
    }
}

#[spirv(intersection)]
pub fn intersect(
    #[spirv(object_ray_origin)] origin: Vec3,
    #[spirv(object_ray_direction)] direction: Vec3,
    #[spirv(ray_tmin)] near: f32,
    #[spirv(ray_tmax)] far: f32,
    #[spirv(hit_attribute)] attribute: &mut Vec2,
) {
    *attribute = Vec2::new(near, far);
    if !unsafe { report_intersection(origin.dot(direction), 0) } {
        attribute.x = 0.0;
    }
}

#[spirv(any_hit)]
pub fn filter(#[spirv(hit_kind)] kind: u32, #[spirv(incoming_ray_flags)] flags: u32) {
    match kind + flags {
        0 => unsafe { ignore_intersection() },
        1 => unsafe { terminate_ray() },
        _ => {}
    }
}

#[spirv(closest_hit)]
pub fn shade(
    #[spirv(object_to_world)] to_world: Matrix4x3,
    #[spirv(world_to_object)] to_object: Matrix4x3,
    #[spirv(world_ray_origin)] origin: Vec3,
    #[spirv(world_ray_direction)] direction: Vec3,
    #[spirv(instance_custom_index)] custom: i32,
    #[spirv(instance_id)] instance: i32,
    #[spirv(ray_geometry_index)] geometry: i32,
    #[spirv(primitive_id)] primitive: i32,
    #[spirv(hit_attribute)] attribute: &Vec2,
    #[spirv(incoming_ray_payload)] payload: &mut Payload,
) {
    let color = to_world.to_affine3a().transform_point3(origin) + to_object.to_mat3() * direction * attribute.x;
    *payload = Payload { color, depth: custom + instance + geometry + primitive };
}

#[spirv(miss)]
pub fn miss(#[spirv(incoming_ray_payload)] payload: &mut Payload) {
    payload.depth -= 1;
}

#[spirv(callable)]
pub fn called(#[spirv(incoming_callable_data)] data: &mut f32) {
    *data *= 2.0;
}
