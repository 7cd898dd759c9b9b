//! run: "3" "0" => 4
//! A small method that zeroes an array field, which nothing calls.
use spirv_std::spirv;

pub struct Block {
    pub bytes: [u8; 16],
    pub used: u8,
}

impl Block {
    pub fn clear(&mut self) {
        self.bytes = [0; 16];
    }
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
) {
    out[0] = input[0] + 1;
}
