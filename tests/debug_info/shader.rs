#![no_std]

use spirv_std::glam::{UVec3, Vec2};
use spirv_std::spirv;

#[derive(Clone, Copy)]
struct Ray {
    origin: Vec2,
    bounces: i32,
}

fn gap(value: u32, next: u32) -> u32 {
    let larger = value.max(next);
    larger - value.min(next)
}

#[inline(never)]
fn halvings(start: u32) -> u32 {
    let mut left = start;
    let mut steps = 0;
    while left > 1 {
        left /= 2;
        steps += 1;
    }
    steps + 100 * start
}

#[spirv(compute(threads(1)))]
pub fn walk(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] values: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] results: &mut [u32],
) {
    let index = id.x as usize;
    let distance = gap(values[index], values[index + 1]);
    results[0] = distance;
    let mut total = 0;
    for &value in values {
        total += halvings(value);
        results[1] = total;
    }
    let mut ray = Ray { origin: Vec2::new(distance as f32, 0.5), bounces: -1 };
    if total > 5000 {
        ray.bounces -= total as i32;
        results[2] = 1;
    } else {
        results[2] = 2;
        ray.origin.y *= distance as f32;
    }
    results[3] = (ray.origin.x + ray.origin.y) as u32 + ray.bounces.unsigned_abs();
    let found = total.checked_sub(distance);
    let total = u64::from(found.unwrap_or(0)) * 0x1_0000_0001;
    results[4] = (total >> 32) as u32 + total as u32;
    let mut counts = [0_u32; 4];
    counts[distance as usize % 4] = 7;
    results[5] = counts[values[2] as usize % 4];
}

fn fetch(values: &[u32], index: usize) -> u32 {
    unsafe { *values.get_unchecked(index) }
}

#[spirv(compute(threads(1)))]
pub fn overrun(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] values: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] results: &mut [u32],
) {
    results[0] = fetch(values, 1000 * values[0] as usize);
}
