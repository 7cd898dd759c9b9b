//! run: "2 9 30" "0 0" => 30 99
//! get, which gives an Option of a reference.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for k in 0..2 {
        out[k] = match input.get(input[k] as usize) {
            Some(x) => *x,
            None => 99,
        };
    }
}
