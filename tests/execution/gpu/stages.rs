//! Stages whose capability the error has to name.
#![no_std]
use spirv_std::spirv;

#[spirv(ray_generation)]
pub fn rays(#[spirv(launch_id)] _id: spirv_std::glam::UVec3) {}

#[spirv(mesh_ext(threads(1), output_vertices = 3, output_primitives_ext = 1, output_triangles_ext))]
pub fn mesh() {}

#[spirv(tessellation_control(output_vertices = 3))]
pub fn patches(#[spirv(invocation_id)] _id: i32) {}
