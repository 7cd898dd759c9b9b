//! The API of `spirv-std`, for each version of it. A feature adds what came with the version that it names.
#![no_std]
#![feature(asm_experimental_arch)]

/// An entry point that runs leaves 1 in `verdict`, or else the line of a check that failed.
macro_rules! check {
    ($verdict:ident, $condition:expr) => {
        $verdict = if $condition { $verdict } else { line!() }
    };
}

pub mod atomics;
pub mod buffers;
#[cfg(feature = "0.10")]
pub mod cooperative_matrices;
pub mod images;
pub mod numbers;
pub mod rays;
pub mod stages;
pub mod subgroups;
