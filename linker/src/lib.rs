//! `spirv-ld`, a linker for SPIR-V compiled from Rust. `docs/linker.md` maps its phases to files, and
//! `layers.rs` says which module may import which.
//!
//! The command line is the interface: [`run`] takes one and returns what to print.

mod allowed;
#[cfg(test)]
#[path = "../tests/support/assemble.rs"]
mod assemble;
mod binary;
mod command;
mod diagnostic;
mod dump;
mod emit;
mod files;
#[cfg(any(test, fuzzing))]
pub mod in_memory;
mod ir;
#[cfg(test)]
mod layers;
mod limits;
mod link;
mod load;
mod make_object;
mod object;
mod options;
mod output;
mod passes;
mod progress;
#[cfg(test)]
mod properties;
mod reflect;
mod report;
mod repro;
mod target;
mod through_spirt;
mod workers;

pub use command::{Outcome, run};
