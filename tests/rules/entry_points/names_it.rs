#![no_std]
pub use library::kept;
