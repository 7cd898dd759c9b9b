//! run: "16909060" "0 0" => 4 1
//! to_le_bytes.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let bytes = input[0].to_le_bytes();
    out[0] = bytes[0] as u32;
    out[1] = bytes[3] as u32;
}
