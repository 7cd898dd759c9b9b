//! What WGSL cannot express. A comment marks the line that each error must show.
#![no_std]
use spirv_std::{arch, spirv};

#[spirv(compute(threads(4)))]
pub fn parted(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4],
) {
    if data[i as usize % 4] == 0 {
        arch::workgroup_memory_barrier_with_group_sync();
        data[0] = 1; // parted
    }
}

#[spirv(compute(threads(1)))]
pub fn double(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [f64; 2]) {
    data[0] *= data[1]; // double
}

#[repr(C, align(16))]
pub struct Wide(u32, u32);

#[repr(C)]
pub struct Narrow(u32, u32);

/// The two become one type, which cannot have both sizes.
#[spirv(compute(threads(1)))]
pub fn spaced(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] wide: &[Wide; 2],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] narrow: &mut [Narrow; 2],
) {
    narrow[1].0 = wide[1].1; // spaced
}
