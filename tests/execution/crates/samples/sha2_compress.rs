//! run: "1633837952 24" "0 0" => 3128432319 4060091821
//! SHA-256 of "abc" through compress256.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut state = [0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19];
    let mut block = [0u8; 64];
    for k in 0..4 {
        block[k] = (input[0] >> (24 - 8 * k)) as u8;
    }
    block[63] = input[1] as u8;
    sha2::compress256(&mut state, &[block.into()]);
    out[0] = state[0];
    out[1] = state[7];
}
