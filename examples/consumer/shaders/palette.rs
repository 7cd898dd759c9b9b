#![no_std]
use glam::{Vec3, vec3};

/// From dusk blue at 0 to orange at 1.
pub fn dusk(position: f32) -> Vec3 {
    vec3(0.1, 0.1, 0.4).lerp(vec3(1.0, 0.5, 0.1), position.clamp(0.0, 1.0))
}
