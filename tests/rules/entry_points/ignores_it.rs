#![no_std]
pub const UNRELATED: u32 = 1;
