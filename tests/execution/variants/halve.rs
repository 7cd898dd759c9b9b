//! What `mean.spvasm` imports.
#![no_std]

#[unsafe(no_mangle)]
pub extern "C" fn halve(whole: f32) -> f32 {
    whole / 2.0
}
