//! Runs the tests in the files that use nothing of rustc's.
#![allow(dead_code)]

#[path = "src/spirv_std/assembly_syntax.rs"]
mod assembly_syntax;
#[path = "src/spirv_std/names.rs"]
mod names;
