//! What `spirv-std` expects of a compiler, a file for each part of its interface.

pub mod assembly;
mod assembly_syntax;
mod assembly_types;
pub mod attributes;
pub mod entry_points;
mod interface_rules;
mod names;
mod types;
