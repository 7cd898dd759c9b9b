//! run: "1 5" "0 0" => 1 3
use spirv_std::spirv;

use spirv_std::num_traits::Float;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] i: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] o: &mut [u32],
) {
    o[0] = (i[0] as f32 * 0.5).round() as u32;
    o[1] = (i[1] as f32 * 0.5).round() as u32;
}
