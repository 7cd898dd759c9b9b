//! Pointers that wrapping arithmetic has taken out of their variables while they are kept in an array.
#![no_std]

use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let (first, second) = ([10, 11, 12], [20, 21, 22]);
    for (index, &distance) in data.iter().enumerate() {
        let distance = distance as isize;
        let strays = [first.as_ptr(), second.as_ptr(), data.as_ptr()].map(|start| start.wrapping_offset(distance));
        // SAFETY: it is back at the second element.
        out[index] = unsafe { *strays[index % 3].wrapping_offset(1 - distance) };
    }
}
