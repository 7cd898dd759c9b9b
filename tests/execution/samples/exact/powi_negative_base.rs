//! run: "3 2" "0" => 9
use spirv_std::spirv;

use spirv_std::num_traits::Float;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] i: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] o: &mut [u32],
) {
    o[0] = (-(i[0] as f32)).powi(i[1] as i32) as u32;
}
