//! More bounds checks in a row than lavapipe can nest.
#![no_std]
use spirv_std::spirv;

macro_rules! four_times {
    ($($statement:tt)*) => { $($statement)* $($statement)* $($statement)* $($statement)* };
}

#[spirv(compute(threads(1)))]
pub fn guards(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] count: &mut u32,
) {
    four_times! { four_times! { four_times! { four_times! { *count += data[*count as usize] | 1; } } } }
}
