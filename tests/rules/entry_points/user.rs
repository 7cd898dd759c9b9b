#![no_std]
pub use middle::*;

#[spirv_std::spirv(compute(threads(1)))]
pub fn own() {}
