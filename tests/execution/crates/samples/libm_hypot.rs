//! run: "3" "0" => 5
//! hypotf alone.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = (libm::hypotf(input[0] as f32, 4.0) + 0.5) as u32;
}
