//! run: "4660 3 0" "0 0 0 0 0" => 161 33350 2147484230 4660 2147484230
//! EmbarkStudios/rust-gpu 1062: rotations of 8, 16 and 32 bits, zero included.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = (input[0] as u8).rotate_left(input[1]) as u32;
    out[1] = (input[0] as u16).rotate_right(input[1]) as u32;
    out[2] = input[0].rotate_right(input[1]);
    out[3] = input[0].rotate_left(input[2]);
    out[4] = (input[0] as i32).rotate_right(input[1]) as u32;
}
