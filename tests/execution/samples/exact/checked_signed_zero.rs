//! run: "5 0" "0 0 0 0" => 5 5 0 0
//! Signed checked addition and subtraction of zero.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let (a, zero) = (input[0] as i32, input[1] as i32);
    out[0] = a.checked_add(zero).unwrap_or(99) as u32;
    out[1] = a.checked_sub(zero).unwrap_or(99) as u32;
    out[2] = a.overflowing_add(zero).1 as u32;
    out[3] = a.overflowing_sub(zero).1 as u32;
}
