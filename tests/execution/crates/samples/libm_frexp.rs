//! run: "12" "0 0" => 4 40
//! frexpf and modff.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = input[0] as f32;
    out[0] = libm::frexpf(x).1 as u32;
    out[1] = (libm::modff(x / 5.0).0 * 100.0 + 0.5) as u32;
}
