//! One entry point for each feature of compute shaders.
#![no_std]
#![feature(asm_experimental_arch)]
use spirv_std::arch;
use spirv_std::glam::{UVec2, UVec3, Vec3Swizzles, Vec4};
use spirv_std::image::SampledImage;
use spirv_std::memory::{Scope, Semantics};
use spirv_std::{Image, RuntimeArray, Sampler, TypedBuffer, spirv};

const QUEUE: u32 = Scope::QueueFamily as u32;
const WORKGROUP: u32 = Scope::Workgroup as u32;
const RELAXED: u32 = Semantics::NONE.bits();

#[inline(never)]
fn add<const SCOPE: u32>(counter: &mut u32, amount: u32) {
    unsafe { arch::atomic_i_add::<u32, SCOPE, RELAXED>(counter, amount) };
}

#[spirv(compute(threads(32)))]
pub fn atomics(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
) {
    add::<QUEUE>(&mut out[(id.x % 2) as usize], id.x);
    unsafe { arch::atomic_u_max::<u32, QUEUE, RELAXED>(&mut out[2], id.x) };
}

#[spirv(compute(threads(32)))]
pub fn workgroup_memory(
    #[spirv(local_invocation_index)] thread: u32,
    #[spirv(workgroup_id)] group: UVec3,
    #[spirv(workgroup)] total: &mut u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
) {
    if thread == 0 {
        *total = 1000 * group.x;
    }
    arch::workgroup_memory_barrier_with_group_sync();
    add::<WORKGROUP>(total, thread);
    arch::workgroup_memory_barrier_with_group_sync();
    if thread == 31 {
        out[group.x as usize] = *total;
    }
}

/// The result does not depend on the size of a subgroup, if that is at least 2.
#[spirv(compute(threads(64)))]
pub fn subgroups(
    #[spirv(local_invocation_index)] thread: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
) {
    let sum = arch::subgroup_i_add(thread);
    let neighbour = arch::subgroup_shuffle_xor(thread, 1);
    if arch::subgroup_elect() {
        add::<QUEUE>(&mut out[0], sum);
    }
    add::<QUEUE>(&mut out[1], u32::from(neighbour == thread ^ 1));
}

#[spirv(compute(threads(1)))]
pub fn spec_constants(
    #[spirv(spec_constant(id = 3, default = 7))] factor: u32,
    #[spirv(spec_constant(id = 90))] offset: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
) {
    out[0] = 10 * factor + offset;
}

#[repr(C)]
pub struct Line {
    pub slope: f32,
    pub start: i32,
}

#[spirv(compute(threads(3)))]
pub fn push_constants(
    #[spirv(local_invocation_index)] thread: u32,
    #[spirv(push_constant)] line: &Line,
    #[spirv(storage_buffer, descriptor_set = 2, binding = 5)] out: &mut [f32],
) {
    out[thread as usize] = line.start as f32 + line.slope * thread as f32;
}

#[spirv(compute(threads(1)))]
pub fn descriptor_array(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] buffers: &mut RuntimeArray<TypedBuffer<[u32]>>,
) {
    for index in 1..3 {
        let before = unsafe { buffers.index(index - 1) };
        let carried = before[before.len() - 1];
        unsafe { buffers.index_mut(index)[0] += carried };
    }
}

#[spirv(compute(threads(1)))]
pub fn assembly(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32]) {
    let mut reversed = 0;
    unsafe {
        core::arch::asm!(
            "%value = OpLoad _ {source}",
            "%reversed = OpBitReverse typeof*{source} %value",
            "OpStore {target} %reversed",
            source = in(reg) &out[0],
            target = in(reg) &mut reversed,
        );
    }
    out[1] = reversed;
}

/// One reference stands for a local, workgroup memory or a buffer.
#[spirv(compute(threads(3)))]
pub fn storage_classes(
    #[spirv(local_invocation_index)] thread: u32,
    #[spirv(workgroup)] shared: &mut u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
) {
    let mut local = 10;
    if thread == 1 {
        *shared = 20;
    }
    let chosen = match thread {
        0 => &mut local,
        1 => shared,
        _ => &mut out[3],
    };
    *chosen += 1;
    out[thread as usize] = *chosen + 100 * local;
}

type Canvas = Image!(2D, format = rgba8, sampled = false);
type Texture = Image!(2D, type = f32, sampled);

#[inline(never)]
fn put(canvas: &Canvas, at: UVec2, color: Vec4) {
    unsafe { canvas.write(at, color) };
}

/// Red is mirrored, and green is upside down, each read in another way.
#[spirv(compute(threads(4, 4)))]
pub fn images(
    #[spirv(global_invocation_id)] id: UVec3,
    #[spirv(descriptor_set = 0, binding = 0)] texture: &Texture,
    #[spirv(descriptor_set = 0, binding = 1)] sampler: &Sampler,
    #[spirv(descriptor_set = 0, binding = 2)] combined: &SampledImage<Texture>,
    #[spirv(descriptor_set = 0, binding = 3)] canvas: &Canvas,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 4)] out: &mut [[f32; 3]],
) {
    let centre = |x: u32, y: u32| (UVec2::new(x, y).as_vec2() + 0.5) / 4.0;
    let red = texture.sample_by_lod(*sampler, centre(3 - id.x, id.y), 0.0).x;
    let green = combined.sample_by_lod(centre(id.x, 3 - id.y), 0.0).y;
    let blue = texture.fetch(id.xy()).z;
    put(canvas, id.xy(), Vec4::new(red, green, blue, 1.0));
    out[(4 * id.y + id.x) as usize] = [red * 255.0, green * 255.0, blue * 255.0];
}
