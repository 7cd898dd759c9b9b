//! Barriers after calls that can panic, in straight code and in a loop.
#![no_std]
use spirv_std::arch::workgroup_memory_barrier_with_group_sync as barrier;
use spirv_std::spirv;

const THREADS: usize = 64;

#[inline(never)]
fn fetch(data: &[u32], index: usize) -> u32 {
    data[index]
}

#[inline(never)]
fn fold_in(shared: &mut [u32; THREADS], thread: usize, stride: usize) {
    if thread < stride {
        shared[thread] += shared[thread + stride];
    }
}

/// Every thread ends with the sum of `data`, plus the element that its opposite fetched.
#[spirv(compute(threads(64)))]
pub fn main(
    #[spirv(local_invocation_index)] thread: u32,
    #[spirv(workgroup)] shared: &mut [u32; THREADS],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let thread = thread as usize;
    shared[thread] = fetch(data, thread);
    barrier();
    let opposite = shared[THREADS - 1 - thread];
    let mut stride = THREADS / 2;
    while stride > 0 {
        barrier();
        fold_in(shared, thread, stride);
        stride /= 2;
    }
    barrier();
    out[thread] = shared[0] + opposite;
}
