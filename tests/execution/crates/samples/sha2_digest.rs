//! run: "97 98 99" "0 0" => 186 173
//! SHA-256 of "abc" through Digest.
use sha2::{Digest, Sha256};
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let hash = Sha256::digest([input[0] as u8, input[1] as u8, input[2] as u8]);
    out[0] = hash[0] as u32;
    out[1] = hash[31] as u32;
}
