//! Runs SPIR-V on Vulkan and checks the results: the program behind `shader_test`.
//!
//! [`gpu`] runs modules from any compiler on resources given by number, and times them. [`case`]
//! builds on it, finding resources by name in a manifest and comparing what comes back.

pub mod case;
pub mod gpu;
pub mod picture;
pub mod values;
