//! run: "7 1" "0" => 0
//! Zeroing the first row of a nested array.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut grid = [[input[0]; 2]; 2];
    grid[0] = [0; 2];
    out[0] = grid[0][input[1] as usize];
}
