#![no_std]
use spirv_std::{TypedBuffer, arch, spirv};

/// Constant indices only, but through a function that is not inlined.
#[spirv(compute(threads(4)))]
pub fn constant_call(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] bufs: &[TypedBuffer<u32>; 2],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32; 4],
) {
    #[inline(never)]
    fn twice(x: &u32) -> u32 {
        *x * 2
    }
    out[0] = twice(&bufs[0]) + twice(&bufs[1]);
}

#[spirv(compute(threads(1)))]
pub fn ordering(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4]) {
    data[0] = (data[1] as u8).wrapping_mul(data[2] as u8) as u32;
}

#[spirv(compute(threads(4)))]
pub fn clustered(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4],
) {
    let x = data[i as usize % 4];
    data[i as usize % 4] = arch::subgroup_i_add(x)
        + unsafe { arch::subgroup_clustered_i_add::<2, _>(x) }
        + arch::subgroup_broadcast_first(x);
}
