//! run: "3 1 4 2" "0 0 0 0" => 1 2 3 4
//! sort_unstable on a local array.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut local = [input[0], input[1], input[2], input[3]];
    local.sort_unstable();
    for k in 0..4 {
        out[k] = local[k];
    }
}
