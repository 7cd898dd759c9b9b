//! run: "3 1 4 2" "0" => 16
//! core::array::from_fn.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let squares: [u32; 3] = core::array::from_fn(|k| input[k] * input[k]);
    out[0] = squares[input[3] as usize];
}
