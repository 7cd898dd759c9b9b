//! run: "1 2 1 2 3" "0 0" => 1 0
//! Comparing arrays.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let a = [input[0], input[1]];
    out[0] = (a == [input[2], input[3]]) as u32;
    out[1] = (a == [input[2], input[4]]) as u32;
}
