//! run: "3 1 4" "0 0 0" => 3 1 4
//! copy_from_slice between buffers.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out.copy_from_slice(input);
}
