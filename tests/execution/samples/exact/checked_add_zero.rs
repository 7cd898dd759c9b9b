//! run: "0" "0" => 1
//! 5.checked_add(0) on i32.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = 5i32.checked_add(input[0] as i32).is_some() as u32;
}
