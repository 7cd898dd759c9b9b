//! Flat colours at given depths, for depth tests and blending.
#![no_std]

use spirv_std::glam::{Vec3, Vec4};
use spirv_std::spirv;

#[spirv(vertex)]
pub fn place(at: Vec3, tint: Vec4, #[spirv(position)] position: &mut Vec4, shade: &mut Vec4) {
    *position = at.extend(1.0);
    *shade = tint;
}

#[spirv(fragment)]
pub fn fill(#[spirv(flat)] shade: Vec4, color: &mut Vec4) {
    *color = shade;
}
