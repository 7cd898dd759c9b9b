//! run: "2 3 10 20" => 2 3 20 10
//! swap on a buffer.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    let (a, b) = (data[0] as usize, data[1] as usize);
    data.swap(a, b);
}
