//! What compiled shaders call where a GPU's instruction does not follow Rust's rules, or where it has none.
//! The front end imports each function as `__spirv_NAME`.
#![no_std]
#![feature(asm_experimental_arch, core_intrinsics)]
#![allow(internal_features)]

mod exact;
mod gamma;
mod transcendental;

/// # Safety
/// Both pointers must have `count` bytes behind them.
#[unsafe(export_name = "__spirv_compare_bytes")]
pub unsafe fn compare_bytes(left: *const u8, right: *const u8, count: usize) -> i32 {
    let (mut index, mut difference) = (0, 0);
    while index < count && difference == 0 {
        difference = unsafe { i32::from(*left.add(index)) - i32::from(*right.add(index)) };
        index += 1;
    }
    difference
}
