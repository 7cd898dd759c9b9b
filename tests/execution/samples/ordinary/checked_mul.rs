//! run: "3 4294967294" "0 0" => 99 9
//! checked_mul.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = input[0].checked_mul(input[1]).unwrap_or(99);
    out[1] = input[0].checked_mul(input[0]).unwrap_or(99);
}
