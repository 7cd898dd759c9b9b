//! run: "1077936128" "0" => 3
//! cast of a word to a float.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = bytemuck::cast::<u32, f32>(input[0]) as u32;
}
