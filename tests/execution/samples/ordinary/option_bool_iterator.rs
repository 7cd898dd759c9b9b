//! run: "13" "0 0" => 1 3
//! An iterator that yields bools.
use spirv_std::spirv;

struct Bits(u32);

impl Iterator for Bits {
    type Item = bool;
    fn next(&mut self) -> Option<bool> {
        if self.0 == 0 {
            return None;
        }
        let low = self.0 & 1 == 1;
        self.0 >>= 1;
        Some(low)
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    for set in Bits(input[0]) {
        out[set as usize] += 1;
    }
}
