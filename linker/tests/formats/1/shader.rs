//! The source of `shader.spvo`.
#![no_std]
use spirv_std::spirv;

#[spirv(compute(threads(8)))]
pub fn sound(#[spirv(storage_buffer, descriptor_set = 0, binding = 2)] data: &mut [u32]) {
    data[2] = library::sum_of_halves(data);
}

#[spirv(compute(threads(1)))]
pub fn broken(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    data[0] = library::address(&data[1]);
}
