//! run: "305419896 2596069104" "0 0 0 0 0 0" => 2882400001 591751049 4046813629 3760482476 878082202 3168727058
//! EmbarkStudios/rust-gpu 1062: the rotations of SHA-512, on a value with both halves set.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let x = (input[0] as u64) << 32 | input[1] as u64;
    let turned = [x.rotate_right(28), x.rotate_right(39), x.rotate_left(8)];
    for k in 0..3 {
        out[2 * k] = (turned[k] >> 32) as u32;
        out[2 * k + 1] = turned[k] as u32;
    }
}
