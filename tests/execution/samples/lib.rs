//! Small shaders, each with its own entry point and its expected result.
#![no_std]

pub mod exact;
pub mod ordinary;
