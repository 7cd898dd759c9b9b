//! Arithmetic on 8-bit and 16-bit integers, on a target that allows neither.
//! Expected: valid; with `data` = [200, 100, 3], `out` has what Rust defines for each line.
//! Signed values are widened to a signed type first: the front end extends by the sign of the target type.
#![no_std]
use spirv_std::spirv;

#[inline(never)]
fn sign_class(value: i8) -> u32 {
    match value {
        -56 => 1,
        100 => 2,
        _ => 3,
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let (big, half, few) = (data[0] as u8, data[1] as u8, data[2] as u8);
    let (negative, wide) = (big as i8, (data[0] * 200) as i16);
    out[0] = big.wrapping_add(half) as u32;
    out[1] = half.wrapping_sub(big) as u32;
    out[2] = big.wrapping_mul(few) as u32;
    out[3] = (big << few) as u32;
    out[4] = !big as u32;
    out[5] = (negative >> few) as i32 as u32;
    out[6] = (negative / few as i8) as i32 as u32;
    out[7] = (negative % few as i8) as i32 as u32;
    out[8] = u32::from(negative < half as i8) + 2 * u32::from(big < half);
    out[9] = negative as i16 as u16 as u32;
    out[10] = (negative as f32 + 100.0) as u32;
    out[11] = 10 * sign_class(negative) + sign_class(half as i8);
    out[12] = (wide >> 4) as i32 as u32;
    out[13] = wide.wrapping_neg() as u8 as u32;
    out[14] = [big, half, few][few as usize - 2] as u32;
}
