//! run: "1077936128 1082130432" "0" => 12
//! cast of an array.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let reals: [f32; 2] = bytemuck::cast([input[0], input[1]]);
    out[0] = (reals[0] * reals[1]) as u32;
}
