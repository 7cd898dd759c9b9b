//! run: "200 4000000000" "0 0 0 0 0" => 4294967240 200 0 4294967295 4294967240
//! Casts that widen and change sign.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = input[0] as i8 as u32;
    out[1] = input[0] as u8 as i32 as u32;
    out[2] = (input[1] as i64 >> 32) as u32;
    out[3] = (input[1] as i32 as u64 >> 32) as u32;
    out[4] = input[0] as i8 as i32 as u32;
}
