//! run: "3" "0 0" => 5 520
//! hypotf and erff.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = input[0] as f32;
    out[0] = (libm::hypotf(x, 4.0) + 0.5) as u32;
    out[1] = (libm::erff(x / 6.0) * 1000.0) as u32;
}
