//! One entry point for each mistake. A test finds a line by the word in its comment.
#![no_std]
#![feature(asm_experimental_arch)]
extern crate alloc;

use core::arch::asm;
use spirv_std::arch::Derivative;
use spirv_std::glam::{Mat4, Vec4};
use spirv_std::spirv;

#[spirv(compute(threads(1)))]
pub fn faultless(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    data[0] = 1;
}

fn slope(height: f32) -> f32 {
    height.dfdx() // derivative
}

#[spirv(vertex)]
pub fn wrong_stage(height: f32, #[spirv(position)] position: &mut Vec4) {
    *position = Vec4::splat(slope(height)); // calls-slope
}

#[spirv(vertex)]
pub fn overlap(
    #[spirv(location = 0)] transform: Mat4,
    #[spirv(location = 2)] corner: Vec4,
    #[spirv(position)] position: &mut Vec4,
) {
    *position = transform * corner;
}

fn precise(a: u32, b: u32) -> u32 {
    (a as f64 / b as f64) as u32 // widens
}

#[spirv(compute(threads(1)))]
pub fn capability(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    data[0] = precise(data[0], data[1]); // calls-precise
}

/// Only the validator knows that this instruction takes floats.
fn ill_typed(value: &mut u32) {
    unsafe { asm!("%a = OpLoad _ {0}\n%b = OpFNegate typeof*{0} %a\nOpStore {0} %b", in(reg) value) }; // negates
}

#[spirv(compute(threads(1)))]
pub fn invalid(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    ill_typed(&mut data[0]); // calls-ill-typed
}

/// The elements of an array in a uniform buffer must be 16 bytes apart.
#[spirv(compute(threads(1)))]
pub fn bad_layout(
    #[spirv(uniform, descriptor_set = 0, binding = 0)] table: &[u32; 4],
    #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] data: &mut [u32],
) {
    data[0] = table[2]; // reads-table
}

#[spirv(compute(threads(1)))]
pub fn two_classes<'a>(
    #[spirv(workgroup)] shared: &mut &'a u32,
    #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &'a [u32],
) {
    *shared = &data[0]; // keeps
}

fn descend(data: &mut [u32], depth: usize) {
    if depth > 0 {
        descend(data, depth - 1);
        spirv_std::arch::workgroup_memory_barrier_with_group_sync(); // waits
        data[depth] += data[depth - 1];
    }
}

#[spirv(compute(threads(4)))]
pub fn recursive_barrier(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    descend(data, data[0] as usize); // calls-descend
}

#[spirv(compute(threads(1)))]
pub fn allocates(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {
    let odd: alloc::vec::Vec<_> = data.iter().copied().filter(|number| number % 2 == 1).collect(); // collects
    data[0] = odd[data[1] as usize];
}
