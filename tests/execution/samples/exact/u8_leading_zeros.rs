//! run: "1" "0 0" => 7 15
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] i: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] o: &mut [u32],
) {
    o[0] = (i[0] as u8).leading_zeros();
    o[1] = (i[0] as u16).leading_zeros();
}
