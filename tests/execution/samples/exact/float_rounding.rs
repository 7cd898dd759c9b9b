//! run: "5 2" "0 0 0 0 0 0" => 2 3 0 92 104 98
//! Casts, rounding and powers that should match the CPU.
use spirv_std::spirv;

#[allow(unused_imports)]
use spirv_std::num_traits::Float;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let half = input[0] as f32 / 2.0;
    let minus = -(input[1] as f32);
    out[0] = (half + 0.25) as i32 as u32;
    out[1] = half.round() as u32;
    out[2] = minus as u32;
    out[3] = (minus.powi(input[1] as i32 + 1) + 100.5) as u32;
    out[4] = (minus.powf(input[1] as f32) + 100.5) as u32;
    out[5] = ((minus * 4.0).cbrt() + 100.5) as u32;
}
