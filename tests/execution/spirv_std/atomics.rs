//! Atomics and barriers.

use spirv_std::arch::*;
use spirv_std::memory::{Scope, Semantics};
use spirv_std::spirv;

const GROUP: u32 = Scope::Workgroup as u32;
const QUEUE: u32 = Scope::QueueFamily as u32;
const RELAXED: u32 = Semantics::NONE.bits();
const ORDERED: u32 = Semantics::ACQUIRE_RELEASE.bits() | Semantics::WORKGROUP_MEMORY.bits();

#[repr(C)]
pub struct Cells {
    unsigned: u32,
    signed: i32,
    float: f32,
}

#[spirv(compute(threads(1)))]
pub fn in_a_buffer(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] cells: &mut Cells,
) {
    let (mut verdict, Cells { unsigned, signed, float }) = (1, cells);
    unsafe {
        atomic_store::<_, QUEUE, RELAXED>(unsigned, 5);
        check!(verdict, atomic_exchange::<_, QUEUE, RELAXED>(unsigned, 7) == 5);
        check!(verdict, atomic_compare_exchange::<_, QUEUE, RELAXED, RELAXED>(unsigned, 1, 6) == 7);
        check!(verdict, atomic_compare_exchange::<_, QUEUE, RELAXED, RELAXED>(unsigned, 9, 7) == 7);
        check!(verdict, atomic_i_increment::<_, QUEUE, RELAXED>(unsigned) == 9);
        check!(verdict, atomic_i_add::<_, QUEUE, RELAXED>(unsigned, 5) == 10);
        check!(verdict, atomic_i_decrement::<_, QUEUE, RELAXED>(unsigned) == 15);
        check!(verdict, atomic_i_sub::<_, QUEUE, RELAXED>(unsigned, 2) == 14);
        check!(verdict, atomic_u_min::<_, QUEUE, RELAXED>(unsigned, u32::MAX) == 12);
        check!(verdict, atomic_u_max::<_, QUEUE, RELAXED>(unsigned, u32::MAX) == 12);
        check!(verdict, atomic_and::<_, QUEUE, RELAXED>(unsigned, 6) == u32::MAX);
        check!(verdict, atomic_or::<_, QUEUE, RELAXED>(unsigned, 3) == 6);
        check!(verdict, atomic_xor::<_, QUEUE, RELAXED>(unsigned, 9) == 7);
        check!(verdict, atomic_load::<_, QUEUE, RELAXED>(unsigned) == 14);
        atomic_store::<_, QUEUE, RELAXED>(signed, 4);
        check!(verdict, atomic_s_min::<_, QUEUE, RELAXED>(signed, -3) == 4);
        check!(verdict, atomic_s_max::<_, QUEUE, RELAXED>(signed, 2) == -3);
        check!(verdict, atomic_load::<_, QUEUE, RELAXED>(signed) == 2);
        atomic_store::<_, QUEUE, RELAXED>(float, 1.5);
        check!(verdict, atomic_exchange::<_, QUEUE, RELAXED>(float, 2.5) == 1.5);
    }
    out[0] = verdict;
}

#[spirv(compute(threads(1)))]
pub fn on_floats(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] cells: &mut [f32]) {
    unsafe {
        cells[1] = atomic_f_add::<_, QUEUE, RELAXED>(&mut cells[0], 1.5);
        cells[2] = atomic_f_min::<_, QUEUE, RELAXED>(&mut cells[0], -1.0);
        cells[3] = atomic_f_max::<_, QUEUE, RELAXED>(&mut cells[0], 8.0);
    }
}

#[spirv(compute(threads(32)))]
pub fn in_a_workgroup(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] out: &mut [u32],
    #[spirv(local_invocation_index)] lane: u32,
    #[spirv(workgroup)] sums: &mut [u32; 2],
) {
    if lane == 0 {
        *sums = [0; 2];
    }
    workgroup_memory_barrier_with_group_sync();
    unsafe { atomic_i_add::<_, GROUP, RELAXED>(&mut sums[lane as usize % 2], lane) };
    memory_barrier::<GROUP, ORDERED>();
    control_barrier::<GROUP, GROUP, ORDERED>();
    workgroup_memory_barrier();
    device_memory_barrier();
    device_memory_barrier_with_group_sync();
    all_memory_barrier();
    all_memory_barrier_with_group_sync();
    let mut verdict = 1;
    check!(verdict, *sums == [240, 256]);
    out[lane as usize] = verdict;
}
