#![no_std]
use glam::{Vec2, Vec4};
use spirv_std::spirv;

#[spirv(fragment)]
pub fn gradient(uv: Vec2, color: &mut Vec4) {
    *color = palette::dusk(uv.y).extend(1.0);
}
