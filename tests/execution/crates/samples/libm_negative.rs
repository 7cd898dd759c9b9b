//! run: "2" "0 0 0 0" => 99 92 98 103
//! libm on negative numbers and halves.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = input[0] as f32;
    out[0] = (libm::fmodf(-7.0, x + 1.0) + 100.5) as u32;
    out[1] = (libm::powf(-x, 3.0) + 100.5) as u32;
    out[2] = (libm::cbrtf(-4.0 * x) + 100.5) as u32;
    out[3] = (libm::roundf(x + 0.5) + 100.5) as u32;
}
