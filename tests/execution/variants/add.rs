//! One definition of `combine`.
#![no_std]

#[unsafe(no_mangle)]
pub extern "C" fn combine(a: f32, b: f32) -> f32 {
    a + b
}
