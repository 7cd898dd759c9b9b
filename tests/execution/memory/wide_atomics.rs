//! 64-bit atomic operations on a buffer.
#![no_std]

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI64, AtomicU64};
use spirv_std::spirv;

#[repr(C)]
pub struct Totals {
    sum: AtomicU64,
    least: AtomicI64,
}

#[spirv(compute(threads(16)))]
pub fn main(
    #[spirv(local_invocation_index)] lane: u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] totals: &Totals,
) {
    totals.sum.fetch_add(u64::from(lane) << 32 | 1, Relaxed);
    totals.least.fetch_min(-i64::from(lane) << 32, Relaxed);
}
