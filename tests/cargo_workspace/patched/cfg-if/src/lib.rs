#![no_std]

pub const IS_THE_PATCH: bool = true;
