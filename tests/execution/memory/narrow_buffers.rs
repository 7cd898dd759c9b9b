//! Bytes and halves that come straight from buffers and workgroup memory, on the values that drivers get wrong.
#![no_std]

use spirv_std::arch::{unsigned_max, unsigned_min, workgroup_memory_barrier_with_group_sync};
use spirv_std::spirv;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Sample {
    half: i16,
    bytes: [i8; 2],
}

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [Sample],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [i32; 8],
    #[spirv(workgroup)] staged: &mut [Sample; 2],
) {
    *staged = [data[0], data[1]];
    workgroup_memory_barrier_with_group_sync();
    let (least, small) = (data[0], staged[data[1].bytes[0] as usize]);
    *out = [
        least.half.wrapping_neg().into(),
        least.half.saturating_abs().into(),
        least.bytes[0].saturating_neg().into(),
        staged[0].bytes[0].wrapping_abs().into(),
        least.half.overflowing_neg().1.into(),
        (staged[0].half.wrapping_mul(-1) < 0).into(),
        unsigned_min(least.bytes[1] as u8, 254).into(),
        unsigned_max(small.half as u16, 40000).into(),
    ];
    data[1] = Sample { half: least.half.wrapping_neg(), bytes: small.bytes.map(i8::wrapping_neg) };
}
