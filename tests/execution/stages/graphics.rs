//! Every graphics stage. Each one between `place` and `fill` changes the picture in its own way.
#![no_std]
use spirv_std::arch;
use spirv_std::glam::{UVec3, Vec2, Vec3, Vec4, uvec3, vec2, vec4};
use spirv_std::spirv;

const RED: Vec4 = vec4(1.0, 0.0, 0.0, 1.0);
const GREEN: Vec4 = vec4(0.0, 1.0, 0.0, 1.0);
const BLUE: Vec4 = vec4(0.0, 0.0, 1.0, 1.0);

fn clip(at: Vec2) -> Vec4 {
    vec4(at.x, at.y, 0.0, 1.0)
}

fn halved(at: Vec2) -> Vec2 {
    (at - 1.0) / 2.0
}

#[spirv(vertex)]
pub fn place(at: Vec2, #[spirv(position)] position: &mut Vec4, tint: &mut Vec4, corner: &mut Vec2) {
    *position = clip(at);
    *tint = RED;
    *corner = at;
}

#[spirv(fragment)]
pub fn fill(tint: Vec4, color: &mut Vec4) {
    *color = tint;
}

/// Turns the triangle half way round.
#[spirv(tessellation_control(output_vertices = 3))]
pub fn turn(
    #[spirv(invocation_id)] vertex: u32,
    #[spirv(location = 1)] corners: [Vec2; 32],
    #[spirv(tess_level_outer)] outer: &mut [f32; 4],
    #[spirv(tess_level_inner)] inner: &mut [f32; 2],
    turned: &mut [Vec2; 3],
) {
    turned[vertex as usize] = -corners[vertex as usize];
    *outer = [3.0; 4];
    *inner = [3.0; 2];
}

#[spirv(tessellation_evaluation(triangles, spacing_equal, vertex_order_cw))]
pub fn subdivide(
    #[spirv(tess_coord)] weights: Vec3,
    turned: [Vec2; 32],
    #[spirv(position)] position: &mut Vec4,
    tint: &mut Vec4,
) {
    *position = clip(turned[0] * weights.x + turned[1] * weights.y + turned[2] * weights.z);
    *tint = GREEN;
}

/// Draws the triangle at half size in two opposite corners.
#[spirv(geometry(triangles, invocations = 1, output_triangle_strip, output_vertices = 6))]
pub fn duplicate(#[spirv(location = 1)] corners: [Vec2; 3], #[spirv(position)] position: &mut Vec4, tint: &mut Vec4) {
    for copy in 0..2 {
        for vertex in 0..3 {
            *position = clip(halved(corners[vertex]) * if copy == 0 { 1.0 } else { -1.0 });
            *tint = if copy == 0 { RED } else { BLUE };
            unsafe { arch::emit_vertex() };
        }
        unsafe { arch::end_primitive() };
    }
}

pub struct Payload {
    pub tints: [Vec4; 2],
}

#[spirv(task_ext(threads(1)))]
pub fn launch(#[spirv(task_payload_workgroup_ext)] payload: &mut Payload) {
    payload.tints = [RED, BLUE];
    unsafe { arch::emit_mesh_tasks_ext_payload(2, 1, 1, payload) };
}

/// Each workgroup draws one of `duplicate`'s triangles.
#[spirv(mesh_ext(threads(1), output_vertices = 3, output_primitives_ext = 1, output_triangles_ext))]
pub fn build(
    #[spirv(workgroup_id)] group: UVec3,
    #[spirv(task_payload_workgroup_ext)] payload: &Payload,
    #[spirv(position)] positions: &mut [Vec4; 3],
    #[spirv(primitive_triangle_indices_ext)] triangles: &mut [UVec3; 1],
    tints: &mut [Vec4; 3],
) {
    unsafe { arch::set_mesh_outputs_ext(3, 1) };
    let corners = [vec2(-1.0, -1.0), vec2(1.1, -1.0), vec2(-1.0, 1.1)];
    for vertex in 0..3 {
        positions[vertex] = clip(halved(corners[vertex]) * if group.x == 0 { 1.0 } else { -1.0 });
        tints[vertex] = payload.tints[group.x as usize];
    }
    triangles[0] = uvec3(0, 1, 2);
}

#[inline(never)]
fn discard_if(condition: bool) {
    if condition {
        arch::kill();
    }
}

/// Keeps the same pixels of a full screen as the small triangle covers.
#[spirv(fragment)]
pub fn cut_out(#[spirv(frag_coord)] pixel: Vec4, tint: Vec4, color: &mut Vec4) {
    discard_if(pixel.x + pixel.y > 8.4);
    *color = tint;
}
