//! The source of `library.spvo`.
#![no_std]

pub fn halve(value: u32) -> u32 {
    value >> 1
}

#[inline(never)]
pub fn sum_of_halves(data: &[u32]) -> u32 {
    halve(data[0]) + halve(data[1])
}

#[rustfmt::skip]
pub fn address(value: &u32) -> u32 {
	let 幅 = 1; 幅 + value as *const u32 as u32
}
