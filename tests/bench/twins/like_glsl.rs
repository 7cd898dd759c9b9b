//! Twins of `kernels.comp`, `cover.vert` and `lighting.frag`.
#![no_std]
use kernel::kernel;
use spirv_std::glam::{UVec3, Vec2, Vec3, Vec4, Vec4Swizzles};
use spirv_std::image::{Image2d, SampledImage};
use spirv_std::num_traits::Float;
use spirv_std::spirv;

const WEIGHTS: [f32; 9] = [0.02, 0.06, 0.12, 0.19, 0.22, 0.19, 0.12, 0.06, 0.02];

kernel!(blur(id, pixels: f32, _words, sizes) {
    let (width, height) = (sizes.width as i32, (sizes.count / sizes.width) as i32);
    let (x, y) = (id as i32 % width, id as i32 / width);
    let mut sum = 0.0;
    for dy in -4..=4 {
        for dx in -4..=4 {
            let at = (y + dy).clamp(0, height - 1) * width + (x + dx).clamp(0, width - 1);
            sum += pixels[at as usize] * WEIGHTS[(dx + 4) as usize] * WEIGHTS[(dy + 4) as usize];
        }
    }
    sum
});

kernel!(n_body(id, bodies: Vec4, _words, sizes) {
    let own = bodies[id % sizes.width as usize].xyz();
    let pull = bodies[..sizes.width as usize].iter().fold(Vec3::ZERO, |pull, body| {
        let towards = body.xyz() - own;
        let squared = towards.length_squared() + 1.0;
        pull + towards * (body.w / (squared * squared))
    });
    pull.length()
});

kernel!(sparse(id, values: f32, columns, sizes) {
    let first = id % (sizes.count as usize - 64);
    let mut sum = 0.0;
    for entry in first..first + 16 + id % 16 {
        sum += values[entry] * values[(columns[entry] % 4096) as usize];
    }
    sum
});

kernel!(dense(id, matrix: f32, _words, sizes) {
    let width = sizes.width as usize;
    let (row, column) = (id / width, id % width);
    (0..width).map(|k| matrix[row * width + k] * matrix[k * width + column]).sum()
});

kernel!(hash(id, _values: f32, words, _sizes) {
    let block = &words[id & !63..][..64];
    let mixed = block.iter().fold(id as u32, |state, word| {
        (state ^ word.wrapping_mul(0xcc9e_2d51).rotate_left(15)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
    });
    (mixed >> 16) as f32
});

kernel!(ray_march(id, _values: f32, _words, sizes) {
    let (x, y) = (id as u32 % sizes.width, id as u32 / sizes.width % 512);
    let direction = Vec3::new(x as f32 / 512.0 - 0.5, y as f32 / 512.0 - 0.5, 1.0).normalize();
    let mut depth = 0.0;
    for _ in 0..48 {
        let point = direction * depth;
        let distance = (point.distance(Vec3::new(0.0, 0.0, 3.0)) - 1.0).min(point.y + 1.5).min(6.0 - point.z);
        if distance < 1e-6 {
            break;
        }
        depth += distance * 0.25;
    }
    depth
});

kernel!(heat(id, cells: f32, _words, sizes) {
    let (width, last) = (sizes.width as usize, sizes.count as usize - 1);
    let neighbours = [id.saturating_sub(1), (id + 1).min(last), id.saturating_sub(width), (id + width).min(last)];
    cells[id] * 0.6 + neighbours.iter().map(|&at| cells[at]).sum::<f32>() * 0.1
});

kernel!(convolve(id, samples: f32, _words, sizes) {
    let window = &samples[id.min(sizes.count as usize - 64)..][..64];
    window.iter().zip(&samples[..64]).map(|(sample, tap)| sample * tap).sum()
});

kernel!(sort(id, keys: f32, _words, _sizes) {
    let mut own: [f32; 16] = core::array::from_fn(|index| keys[(id & !63) + (id + 3 * index) % 64]);
    for next in 1..own.len() {
        let (key, mut hole) = (own[next], next);
        while hole > 0 && own[hole - 1] > key {
            own[hole] = own[hole - 1];
            hole -= 1;
        }
        own[hole] = key;
    }
    own[id % 16]
});

#[spirv(compute(threads(64)))]
pub fn scan(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(local_invocation_index)] lane: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] values: &[f32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 3)] out: &mut [f32],
    #[spirv(workgroup)] sums: &mut [f32; 64],
) {
    let lane = lane as usize;
    sums[lane] = values[id.x as usize];
    for level in 0..6 {
        spirv_std::arch::workgroup_memory_barrier_with_group_sync();
        let earlier = lane.checked_sub(1 << level).map_or(0.0, |at| sums[at]);
        spirv_std::arch::workgroup_memory_barrier_with_group_sync();
        sums[lane] += earlier;
    }
    out[id.x as usize] = sums[lane];
}

kernel!(tree_walk(id, splits: f32, words, _sizes) {
    let mut total = 0.0;
    for tree in 0..8 {
        let (key, mut node) = (((words[id] >> tree) & 1023) as f32 / 512.0 - 1.0, 1);
        while node < 4096 {
            node = 2 * node + usize::from(key > splits[tree * 4096 + node]);
        }
        total += node as f32;
    }
    total
});

kernel!(histogram(id, _values: f32, words, _sizes) {
    let mut bins = [0_u32; 8];
    for word in &words[id & !63..][..64] {
        bins[(word >> (id % 24)) as usize % bins.len()] += 1;
    }
    bins.into_iter().max().unwrap() as f32
});

#[spirv(vertex)]
pub fn cover(#[spirv(vertex_index)] index: u32, #[spirv(position)] position: &mut Vec4, uv: &mut Vec2) {
    *uv = Vec2::new((index << 1 & 2) as f32, (index & 2) as f32);
    *position = (*uv * 2.0 - 1.0).extend(0.0).extend(1.0);
}

#[repr(C)]
pub struct Light {
    position: Vec4,
    colour: Vec4,
}

#[spirv(fragment)]
pub fn lighting(
    uv: Vec2,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] lights: &[Light],
    #[spirv(descriptor_set = 0, binding = 1)] surface: &SampledImage<Image2d>,
    colour: &mut Vec4,
) {
    let texel = surface.sample(uv);
    let (point, normal) = ((uv * 2.0 - 1.0).extend(-1.5), (texel.zw() - 0.5).extend(1.0).normalize());
    let view = -point.normalize();
    let mut lit = Vec3::splat(0.02);
    for light in lights {
        let towards = light.position.xyz() - point;
        let falloff = 1.0 - towards.length_squared() / 6.0;
        if falloff <= 0.0 {
            continue;
        }
        let direction = towards.normalize();
        let highlight = normal.dot((direction + view).normalize()).max(0.0).powf(32.0);
        lit += light.colour.xyz().abs() * (texel.xyz() * normal.dot(direction).max(0.0) + highlight) * falloff;
    }
    *colour = (lit / (lit + 1.0)).powf(1.0 / 2.2).extend(1.0);
}
