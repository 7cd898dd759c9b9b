//! run: "2 9" "0" => 9
//! `mem::zeroed` of a struct.
use spirv_std::spirv;

#[derive(Clone, Copy)]
struct Tally {
    bins: [u32; 4],
    total: u32,
    weight: f32,
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut tally: Tally = unsafe { core::mem::zeroed() };
    tally.bins[input[0] as usize] += input[1];
    out[0] = tally.bins[2] + tally.total + tally.weight as u32;
}
