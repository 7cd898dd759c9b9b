//! Kernels whose time goes on calls, local arrays and control flow, which is where linkers differ.
#![no_std]

use glam::{UVec3, Vec2, Vec3};
use spirv_std::spirv;

fn escape_time(c: Vec2) -> Option<u32> {
    let mut z = Vec2::ZERO;
    for step in 0..128 {
        z = Vec2::new(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
        if z.length_squared() > 4.0 {
            return Some(step);
        }
    }
    None
}

#[spirv(compute(threads(64)))]
pub fn mandelbrot(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[f32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] output: &mut [f32],
) {
    let index = id.x as usize;
    output[index] = escape_time(Vec2::new(input[index], input[index ^ 1])).unwrap_or(128) as f32;
}

fn insertion_sort(values: &mut [f32; 16]) {
    for next in 1..16 {
        let (value, mut hole) = (values[next], next);
        while hole > 0 && values[hole - 1] > value {
            values[hole] = values[hole - 1];
            hole -= 1;
        }
        values[hole] = value;
    }
}

#[spirv(compute(threads(64)))]
pub fn median_filter(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[f32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] output: &mut [f32],
) {
    let index = id.x as usize;
    let mut window = [0.0; 16];
    for offset in 0..16 {
        window[offset] = input[index ^ offset];
    }
    insertion_sort(&mut window);
    output[index] = window[8];
}

struct Hit {
    distance: f32,
    albedo: f32,
}

fn nearest(point: Vec3) -> Hit {
    let ball = (point - Vec3::new(0.0, 0.0, 3.0)).length() - 1.0;
    let floor = point.y + 1.0;
    if ball < floor { Hit { distance: ball, albedo: 0.9 } } else { Hit { distance: floor, albedo: 0.4 } }
}

#[spirv(compute(threads(64)))]
pub fn ray_march(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[f32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] output: &mut [f32],
) {
    let index = id.x as usize;
    let direction = Vec3::new(input[index], input[index ^ 1], 1.0).normalize();
    let (mut travelled, mut light) = (0.0, 0.0);
    for _ in 0..48 {
        let hit = nearest(direction * travelled);
        if hit.distance < 0.001 {
            light = hit.albedo / (1.0 + travelled);
            break;
        }
        travelled += hit.distance;
    }
    output[index] = light;
}

fn hop(table: &[u32], state: &mut u32) -> u32 {
    *state = state.wrapping_mul(747_796_405).wrapping_add(table[(*state >> 22) as usize]);
    *state >> 28
}

fn four_hops(table: &[u32], state: &mut u32) -> u32 {
    hop(table, state) + hop(table, state) + hop(table, state) + hop(table, state)
}

#[spirv(compute(threads(64)))]
pub fn table_walk(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] output: &mut [f32],
) {
    let (mut state, mut sum) = (id.x, 0);
    for _ in 0..4 {
        sum += four_hops(input, &mut state) ^ four_hops(input, &mut state);
    }
    output[id.x as usize] = sum as f32;
}
