//! run: "3 1 4" => 6 2 8
//! iter_mut.
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    for x in data.iter_mut() {
        *x *= 2;
    }
}
