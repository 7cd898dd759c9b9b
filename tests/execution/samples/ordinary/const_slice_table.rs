//! run: "2" "0 0" => 5 4
//! A const table declared as a slice.
use spirv_std::spirv;

const PRIMES: &[u32] = &[2, 3, 5, 7];

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = PRIMES[input[0] as usize];
    out[1] = PRIMES.len() as u32;
}
