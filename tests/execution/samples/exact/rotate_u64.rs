//! run: "1" "0" => 2147483648
//! 1u64.rotate_right(1).
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = ((input[0] as u64).rotate_right(1) >> 32) as u32;
}
