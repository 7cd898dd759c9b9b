//! run: "2" "0" => 5
//! A static table, indexed at run time.
use spirv_std::spirv;

static PRIMES: [u32; 4] = [2, 3, 5, 7];

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = PRIMES[input[0] as usize];
}
