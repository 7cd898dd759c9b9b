#![cfg_attr(gpu, no_std)]

pub const ON_GPU: bool = cfg!(gpu);

// Edition 2024 would want `unsafe(no_mangle)`.
#[no_mangle]
pub const fn scale(value: u32) -> u32 {
    value * include!(concat!(env!("OUT_DIR"), "/factor.rs"))
}
