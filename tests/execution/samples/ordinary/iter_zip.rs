//! run: "3 1 4" "0 0 0" => 4 2 5
//! zip of two buffers.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for (to, from) in out.iter_mut().zip(input) {
        *to = from + 1;
    }
}
