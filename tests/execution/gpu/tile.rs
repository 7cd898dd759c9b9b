#![no_std]
use spirv_std::{arch, spirv};

/// The usual tile: a slice is read, and then the workgroup waits.
#[spirv(compute(threads(4)))]
pub fn tile(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(workgroup)] shared: &mut [u32; 4],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32],
) {
    shared[i as usize % 4] = data[i as usize];
    arch::workgroup_memory_barrier_with_group_sync();
    data[i as usize] = shared[3 - i as usize % 4];
}

/// The last invocation panics between the barriers of a loop whose trips depend on the workgroup. Its writes stop, and
/// the others go on.
#[spirv(compute(threads(4)))]
pub fn survivors(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(workgroup_id)] group: spirv_std::glam::UVec3,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] steps: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] data: &mut [u32],
) {
    let i = i as usize;
    for trip in group.x..steps[0] {
        data[i] += 1;
        // For the last invocation, only the panic ends this.
        let mut at = i;
        while steps[at + 1] < 9 - trip {
            at += 1;
        }
        arch::workgroup_memory_barrier_with_group_sync();
        data[i] += 10;
    }
}

/// A subgroup operation on a value that a loop left.
#[spirv(compute(threads(4)))]
pub fn left(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32; 4],
) {
    let mut x = data[i as usize % 4];
    while x > 9 {
        x /= 2;
    }
    data[i as usize % 4] = arch::subgroup_i_add(x);
}

/// Loops over a row of workgroup memory, whose counts the driver cannot know. The second tests after its access.
#[spirv(compute(threads(4)))]
pub fn rows(
    #[spirv(local_invocation_index)] i: u32,
    #[spirv(workgroup)] shared: &mut [[u32; 8]; 4],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [[u32; 2]; 4],
) {
    let (row, [first, second]) = (&mut shared[i as usize % 4], &mut data[i as usize % 4]);
    *row = [1, 2, 3, 4, 5, 6, 7, 8];
    *first = (0..(*first as usize).min(8)).fold(0, |digits, at| digits * 10 + row[at]);
    let (count, mut next, mut digits) = (*second as usize, 0, 0);
    *second = loop {
        next += 1;
        // SAFETY: the counts are from 1 to 8.
        digits = digits * 10 + unsafe { row.get_unchecked(next - 1) };
        if next >= count {
            break digits;
        }
    };
}
