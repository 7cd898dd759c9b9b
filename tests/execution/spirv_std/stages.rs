//! The graphics stages, with their built-ins and instructions.

use spirv_std::arch::*;
use spirv_std::glam::{UVec2, UVec3, Vec2, Vec3, Vec4};
use spirv_std::memory::Scope;
use spirv_std::spirv;

#[spirv(vertex)]
pub fn vertex(
    #[spirv(vertex_index)] index: i32,
    #[spirv(instance_index)] instance: i32,
    #[spirv(base_vertex)] base_vertex: i32,
    #[spirv(base_instance)] base_instance: i32,
    #[spirv(draw_index)] draw: i32,
    #[spirv(view_index)] view: i32,
    #[spirv(position, invariant)] position: &mut Vec4,
    #[spirv(point_size)] size: &mut f32,
    #[spirv(clip_distance)] clip: &mut [f32; 2],
    #[spirv(cull_distance)] cull: &mut [f32; 1],
) {
    let sum = (index + instance + base_vertex + base_instance + draw + view) as f32;
    (*position, *size, *clip, *cull) = (Vec4::splat(sum), 1.0, [sum; 2], [1.0]);
}

#[spirv(tessellation_control(output_vertices = 3))]
pub fn control(
    #[spirv(invocation_id)] id: i32,
    #[spirv(patch_vertices)] count: i32,
    #[spirv(tess_level_outer)] outer: &mut [f32; 4],
    #[spirv(tess_level_inner)] inner: &mut [f32; 2],
) {
    (*outer, *inner) = ([count as f32; 4], [id as f32; 2]);
}

#[spirv(tessellation_evaluation(triangles, spacing_equal, vertex_order_cw))]
pub fn evaluation(#[spirv(tess_coord)] at: Vec3, #[spirv(position)] position: &mut Vec4) {
    *position = at.extend(1.0);
}

#[spirv(geometry(input_points, output_points, output_vertices = 1, invocations = 1))]
pub fn geometry(#[spirv(layer)] layer: &mut i32, #[spirv(viewport_index)] viewport: &mut i32) {
    (*layer, *viewport) = (1, 2);
    unsafe {
        emit_vertex();
        end_primitive();
    }
}

#[spirv(geometry(input_points, output_points, output_vertices = 1, invocations = 1))]
pub fn streams() {
    unsafe {
        emit_stream_vertex::<1>();
        end_stream_primitive::<1>();
    }
}

#[spirv(task_ext(threads(1)))]
pub fn task(#[spirv(task_payload_workgroup_ext)] payload: &mut UVec2, #[spirv(num_workgroups)] groups: UVec3) {
    *payload = groups.truncate();
    unsafe { emit_mesh_tasks_ext_payload(1, 1, 1, payload) }
}

#[spirv(task_ext(threads(1)))]
pub fn bare_task() {
    unsafe { emit_mesh_tasks_ext(1, 2, 3) }
}

#[spirv(mesh_ext(threads(1), output_vertices = 3, output_primitives_ext = 1, output_triangles_ext))]
pub fn mesh(
    #[spirv(task_payload_workgroup_ext)] payload: &UVec2,
    #[spirv(position)] positions: &mut [Vec4; 3],
    #[spirv(primitive_triangle_indices_ext)] indices: &mut [UVec3; 1],
    #[spirv(per_primitive_ext)] tags: &mut [u32; 1],
) {
    unsafe { set_mesh_outputs_ext(3, 1) };
    (positions[0], positions[1], positions[2]) = (Vec4::X, Vec4::Y, Vec4::W);
    (indices[0], tags[0]) = (UVec3::new(0, 1, 2), payload.y);
}

#[spirv(fragment(depth_replacing))]
pub fn fragment(
    #[spirv(frag_coord)] at: Vec4,
    #[spirv(point_coord)] point: Vec2,
    #[spirv(front_facing)] is_front: bool,
    #[spirv(sample_id, flat)] sample: i32,
    #[spirv(sample_position)] sample_position: Vec2,
    #[spirv(sample_mask)] mask: &mut [u32; 1],
    #[spirv(frag_depth)] depth: &mut f32,
    color: &mut Vec4,
) {
    if !is_front {
        demote_to_helper_invocation();
    }
    *color = at.dfdx() + at.dfdx_fine() + at.dfdx_coarse() + at.dfdy() + at.dfdy_fine() + at.dfdy_coarse();
    *depth = at.x.fwidth() + point.fwidth_fine().x + sample_position.fwidth_coarse().y;
    if is_helper_invocation() {
        kill();
    }
    const SUBGROUP: u32 = Scope::Subgroup as u32;
    *mask = [read_clock_khr::<SUBGROUP>() as u32 ^ read_clock_uvec2_khr::<SUBGROUP>().y ^ sample as u32];
}
