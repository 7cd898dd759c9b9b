#![no_std]
use spirv_std::spirv;

pub fn kept(x: u32) -> u32 {
    kept_private(x) + 1
}

#[inline(never)]
fn kept_private(x: u32) -> u32 {
    x * 0x1234_5678
}

#[allow(dead_code)]
#[inline(never)]
fn dead_private(x: u32) -> u32 {
    x * 0x0bad_c0de
}

pub mod a {
    pub mod b {
        #[spirv_std::spirv(compute(threads(1)))]
        pub fn entry() {}
    }
}

#[spirv(compute(threads(1)))]
pub fn from_library() {}
