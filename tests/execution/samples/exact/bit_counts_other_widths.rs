//! run: "20" "0 0 0 0 0 0 0" => 2 34 59 27 11 3 27
//! Bit counts of integers that are not 32 bits wide.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = input[0];
    out[0] = (x as u64).count_ones();
    out[1] = ((x as u64) << 32).trailing_zeros();
    out[2] = (x as u64).leading_zeros();
    out[3] = ((x as u64) << 32).leading_zeros();
    out[4] = (x as u16).leading_zeros();
    out[5] = (x as u8).leading_zeros();
    out[6] = x.leading_zeros();
}
