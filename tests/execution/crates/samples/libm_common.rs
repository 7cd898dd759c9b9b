//! run: "2" "0 0 0 0 0 0" => 909 7389 693 1414 1107 964
//! Common functions of libm.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = input[0] as f32;
    out[0] = (libm::sinf(x) * 1000.0) as u32;
    out[1] = (libm::expf(x) * 1000.0) as u32;
    out[2] = (libm::logf(x) * 1000.0) as u32;
    out[3] = (libm::sqrtf(x) * 1000.0) as u32;
    out[4] = (libm::atan2f(x, 1.0) * 1000.0) as u32;
    out[5] = (libm::tanhf(x) * 1000.0) as u32;
}
