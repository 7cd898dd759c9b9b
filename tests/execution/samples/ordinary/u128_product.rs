//! run: "4000000000" "0" => 3469446951
//! A 128-bit product.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = input[0] as u128;
    out[0] = ((x * x * x) >> 64) as u32;
}
