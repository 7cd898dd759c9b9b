//! run: "3 6" "0" => 14
//! enumerate over a range.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for (k, x) in (input[0]..input[1]).enumerate() {
        out[0] += k as u32 * x;
    }
}
