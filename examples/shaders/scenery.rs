//! Noise and geometry that the example shaders share.
#![no_std]

use spirv_std::glam::{IVec2, Vec2, vec2};
#[cfg(target_arch = "spirv")]
use spirv_std::num_traits::Float;

/// A corner, in clip space, of one triangle that covers the screen.
pub fn screen_corner(index: u32) -> Vec2 {
    vec2((index & 1) as f32, (index >> 1) as f32) * 4.0 - 1.0
}

/// A number from 0 to 1 for each cell. Integer arithmetic makes it the same on every device.
pub fn random(cell: IVec2) -> f32 {
    let mut bits = (cell.x as u32).wrapping_mul(0x9e37_79b1) ^ (cell.y as u32).wrapping_mul(0x85eb_ca77);
    bits = (bits ^ (bits >> 15)).wrapping_mul(0x2c1b_3c6d);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0x297a_2d39);
    (bits >> 8) as f32 / (1 << 24) as f32
}

/// Blends the random numbers at the four nearest whole coordinates.
pub fn noise(at: Vec2) -> f32 {
    let corner = vec2(at.x.floor(), at.y.floor());
    let cell = corner.as_ivec2();
    let (across, up) = (smoothstep(0.0, 1.0, at.x - corner.x), smoothstep(0.0, 1.0, at.y - corner.y));
    let row = |cell: IVec2| random(cell) * (1.0 - across) + random(cell + IVec2::X) * across;
    row(cell) * (1.0 - up) + row(cell + IVec2::Y) * up
}

/// Noise at several scales, each twice as fine and half as strong as the last.
pub fn fractal(mut at: Vec2, octaves: u32) -> f32 {
    let (mut sum, mut weight) = (0.0, 0.5);
    for _ in 0..octaves {
        sum += weight * noise(at);
        at = at * 2.03 + 17.0;
        weight *= 0.5;
    }
    sum
}

/// Rises smoothly from 0 at `from` to 1 at `to`.
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noise_passes_through_the_random_numbers() {
        assert_eq!(noise(vec2(-3.0, 5.0)), random(IVec2::new(-3, 5)));
    }

    #[test]
    fn noise_is_continuous_across_cells() {
        assert!((noise(vec2(0.9999, 0.5)) - noise(vec2(1.0001, 0.5))).abs() < 1e-3);
    }

    #[test]
    fn the_triangle_covers_clip_space() {
        assert_eq!([0, 1, 2].map(screen_corner), [vec2(-1.0, -1.0), vec2(3.0, -1.0), vec2(-1.0, 3.0)]);
    }
}
