#![cfg_attr(gpu, no_std)]

pub const BIAS: u32 = 100;
pub const HAS_STD: bool = cfg!(feature = "std");
pub const PRECISE: bool = cfg!(feature = "precise");

pub fn scale(value: u32) -> u32 {
    value * 3
}

pub const fn same(a: &str, b: &str) -> bool {
    let (mut a, mut b) = (a.as_bytes(), b.as_bytes());
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        (a, b) = (a_rest, b_rest);
    }
    a.is_empty() && b.is_empty()
}
