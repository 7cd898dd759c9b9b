//! run: "4" "0 0 0" => 11 1 7
//! EmbarkStudios/rust-gpu 1089: constants that hold references.
use spirv_std::spirv;
struct Limits {
    low: &'static u32,
    high: &'static u32,
}
const LIMITS: Limits = Limits { low: &2, high: &9 };
#[inline(never)]
fn through(x: &&u32) -> u32 {
    **x
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = through(&&7) + input[0];
    out[1] = (Some(&input[0]) == Some(&4)) as u32;
    out[2] = *LIMITS.high - *LIMITS.low;
}
