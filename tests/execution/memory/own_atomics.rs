//! Atomic operations on a local variable, and on one that is chosen between a local and a buffer.
#![no_std]

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicI32, AtomicU32, AtomicU64};
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn main(
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &[u32],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32; 5],
) {
    let signed = [AtomicI32::new(-1), AtomicI32::new(4)];
    let old = signed[data[0] as usize].fetch_min(-3, Relaxed);
    out[0] = (old - signed[1].load(Relaxed)) as u32;

    let own = AtomicU32::new(10);
    out[1] = 100;
    // SAFETY: it is aligned, and only used as an atomic from here on.
    let shared = unsafe { AtomicU32::from_ptr(&mut out[1]) };
    for &value in data {
        let chosen = if value % 2 == 0 { &own } else { shared };
        chosen.fetch_add(value, Relaxed);
    }
    out[2] = own.compare_exchange(16, 5, Relaxed, Relaxed).unwrap_or(0);
    out[3] = own.into_inner();

    // On a local, this needs no capability.
    let wide = AtomicU64::new(u32::MAX.into());
    wide.fetch_add(u64::from(data[1]) << 32 | 1, Relaxed);
    out[4] = (wide.load(Relaxed) >> 32) as u32;
}
