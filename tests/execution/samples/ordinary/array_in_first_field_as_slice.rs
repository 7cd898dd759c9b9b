//! run: "1 2" "0" => 2
use spirv_std::spirv;

fn last(s: &[u32]) -> u32 {
    s[s.len() - 1]
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] i: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] o: &mut [u32],
) {
    let rows = [[i[0], i[1]], [3, 4]];
    o[0] = last(&rows[0]); // `&rows[1]` links
}
