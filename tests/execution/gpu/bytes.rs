#![no_std]
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn bytes(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u8; 4]) {
    data[0] = data[1].wrapping_mul(data[2]);
}

#[spirv(compute(threads(1)))]
pub fn signed(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [i8; 4]) {
    (data[0], data[3]) = (data[1] / (data[2] | 1).max(1), -7);
}
