//! run: "2" "0" => 1
use spirv_std::spirv;

#[inline(never)]
fn even(x: u32) -> Option<bool> {
    if x == 0 { None } else { Some(x & 1 == 0) }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] i: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] o: &mut [u32],
) {
    o[0] = even(i[0]).unwrap_or(false) as u32;
}
