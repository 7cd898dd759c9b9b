//! run: "3 4294967294" "0 0" => 0 4294967295
//! saturating_add and saturating_sub.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = input[0].saturating_sub(input[1]);
    out[1] = input[0].saturating_add(input[1]);
}
