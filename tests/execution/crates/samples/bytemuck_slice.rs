//! run: "1077936128 1082130432" "0" => 12
//! cast_slice of a buffer.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let reals: &[f32] = bytemuck::cast_slice(input);
    out[0] = (reals[0] * reals[1]) as u32;
}
