//! run: "16909060" "0 0" => 4 1
//! A word's bytes copied into part of a byte slice.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut bytes = [0u8; 8];
    bytes[2..6].copy_from_slice(&input[0].to_le_bytes());
    out[0] = bytes[2] as u32;
    out[1] = bytes[5] as u32;
}
