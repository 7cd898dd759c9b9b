//! run: "1 2 3" "0 0" => 5 0
//! Types of `alloc` that hold no allocation.
extern crate alloc;

use alloc::borrow::Cow;
use alloc::vec::Vec;
use spirv_std::spirv;

fn after(numbers: &[u32], count: u32) -> Cow<'_, [u32]> {
    numbers.get(count as usize..).map_or(Cow::Owned(Vec::new()), Cow::Borrowed)
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = after(input, input[0]).iter().sum();
    out[1] = after(input, input[1] + input[2]).iter().sum();
}
