//! An array used as a slice, a slice chosen between an array and a buffer, and an array of references.
//! Expected: valid; `data` = [1, 20, 300] gives `out` = [15, 321, 300].
#![no_std]
use spirv_std::spirv;

#[inline(never)]
#[allow(clippy::needless_range_loop)]
fn sum(values: &[u32]) -> u32 {
    let mut total = 0;
    for index in 0..values.len() {
        total += values[index];
    }
    total
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let local = [data[0], 2, 4, 8];
    out[0] = sum(&local);
    out[1] = sum(if data[0] == 0 { &local } else { data });
    out[2] = *[&local[3], &data[2], &7][data[0] as usize];
}
