//! run: "2 5 10 20 30 40" "0 0" => 20 3
//! A part of a buffer, with bounds known at run time.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let part = &input[input[0] as usize..input[1] as usize];
    out[0] = part[1];
    out[1] = part.len() as u32;
}
