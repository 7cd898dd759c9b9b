//! run: "3 1 4 1 5" "0" => 52
//! map and sum over a buffer.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = input.iter().map(|x| x * x).sum();
}
