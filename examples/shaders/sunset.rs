//! A vertex and a fragment shader that paint mountains over a lake.
#![no_std]

use glam::{Vec2, Vec3, Vec4, vec2, vec3};
use scenery::{fractal, noise, screen_corner, smoothstep};
#[cfg(target_arch = "spirv")]
use spirv_std::num_traits::Float;
use spirv_std::spirv;

/// Half the picture's width and height, in the scene's units. The shore is at height 0.
const EXTENT: Vec2 = vec2(1.25, 0.5);
const CENTRE: Vec2 = vec2(0.0, 0.2);
const SUN: Vec2 = vec2(0.36, 0.29);
const RIDGES: u32 = 5;

/// The point of the scene that is shown at a place in clip space.
pub fn scene_point(clip: Vec2) -> Vec2 {
    CENTRE + vec2(clip.x, -clip.y) * EXTENT
}

#[spirv(vertex)]
pub fn cover(#[spirv(vertex_index)] index: u32, #[spirv(position)] position: &mut Vec4, point: &mut Vec2) {
    let corner = screen_corner(index);
    *position = corner.extend(0.0).extend(1.0);
    *point = scene_point(corner);
}

#[spirv(fragment)]
pub fn paint(point: Vec2, color: &mut Vec4) {
    let light = if point.y > 0.0 { landscape(point) } else { lake(point) };
    *color = light.clamp(Vec3::ZERO, Vec3::ONE).extend(1.0);
}

fn glow(point: Vec2, falloff: f32) -> f32 {
    (-falloff * point.distance(SUN)).exp()
}

fn sky(point: Vec2) -> Vec3 {
    let low = vec3(1.0, 0.62, 0.36).lerp(vec3(0.72, 0.33, 0.45), smoothstep(0.1, 0.45, point.y));
    let clear = low.lerp(vec3(0.15, 0.14, 0.38), smoothstep(0.3, 0.8, point.y));
    let cloud = smoothstep(0.5, 0.75, fractal(point * vec2(1.6, 11.0) + vec2(3.0, point.x), 5));
    let lit = vec3(0.5, 0.28, 0.48).lerp(vec3(1.2, 0.75, 0.5), glow(point, 1.2));
    let disc = 1.0 - smoothstep(0.062, 0.068, point.distance(SUN));
    (clear.lerp(lit, 0.8 * cloud) + vec3(0.6, 0.45, 0.2) * glow(point, 4.5)).lerp(vec3(2.0, 1.55, 0.85), disc)
}

/// Ridges from the farthest to the nearest, each darker and with mist at its foot.
fn landscape(point: Vec2) -> Vec3 {
    let mut light = sky(point);
    for ridge in 0..RIDGES {
        let nearness = ridge as f32 / (RIDGES - 1) as f32;
        let valley = 0.55 + 0.6 * smoothstep(0.0, 1.1, (point.x - SUN.x).abs());
        let profile = fractal(vec2(point.x * (2.2 + nearness), 7.3 * ridge as f32), 7);
        let height = (0.2 - 0.24 * nearness + (0.36 - 0.14 * nearness) * profile) * valley;
        let rock = vec3(0.58, 0.32, 0.48).lerp(vec3(0.06, 0.06, 0.17), nearness);
        let mist = smoothstep(0.0, 0.2, height - point.y) * 0.45 * (1.0 - nearness);
        let shade =
            rock.lerp(vec3(0.95, 0.56, 0.48), mist) + vec3(0.5, 0.25, 0.05) * glow(point, 4.0) * (1.0 - nearness);
        light = light.lerp(shade, smoothstep(-0.002, 0.002, height - point.y));
    }
    light
}

fn lake(point: Vec2) -> Vec3 {
    let depth = -point.y;
    let distance = 1.0 / (depth + 0.12);
    let ripple = noise(vec2(point.x * 3.0 * distance, 22.0 * distance)) - 0.5;
    let mirrored = landscape(vec2(point.x + 0.06 * depth * ripple, 1.5 * depth + 0.22 * depth * ripple));
    (mirrored * 0.85).lerp(vec3(0.08, 0.1, 0.26), 0.12 + 1.1 * depth)
}
