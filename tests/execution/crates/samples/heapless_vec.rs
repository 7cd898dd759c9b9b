//! run: "3 1 4" "0 0 0" => 3 4 3
//! heapless::Vec as a stack.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut stack = heapless::Vec::<u32, 8>::new();
    for k in 0..3 {
        let _ = stack.push(input[k]);
    }
    out[0] = stack.len() as u32;
    out[1] = stack.pop().unwrap_or(99);
    out[2] = stack[0];
}
