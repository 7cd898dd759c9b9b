//! run: "10 20 30 40 50" "0" => 20
//! EmbarkStudios/rust-gpu 752: a fixed part of a buffer passed to a function.
use spirv_std::spirv;

#[inline(never)]
fn spread(part: &[u32]) -> u32 {
    part[part.len() - 1] - part[0]
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = spread(&input[1..4]);
}
