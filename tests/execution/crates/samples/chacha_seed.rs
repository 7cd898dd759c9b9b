//! run: "7" "0 0" => 1506529508 958315583
//! ChaCha8 from a seed of bytes.
use rand_core::{RngCore, SeedableRng};
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut rng = rand_chacha::ChaCha8Rng::from_seed([input[0] as u8; 32]);
    out[0] = rng.next_u32();
    out[1] = rng.next_u32();
}
