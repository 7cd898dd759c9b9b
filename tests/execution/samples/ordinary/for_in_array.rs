//! run: "3 1 4" "0" => 314
//! A for loop over an array by value.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for x in [input[0], input[1], input[2]] {
        out[0] = out[0] * 10 + x;
    }
}
