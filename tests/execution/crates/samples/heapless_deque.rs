//! run: "3 1 4" "0 0" => 3 2
//! heapless::Deque as a queue.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    let mut queue = heapless::Deque::<u32, 4>::new();
    for k in 0..3 {
        let _ = queue.push_back(input[k]);
    }
    out[0] = queue.pop_front().unwrap_or(99);
    out[1] = queue.len() as u32;
}
