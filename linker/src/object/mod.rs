//! Objects: what is kept of one crate between compiling it and linking it.

mod format;
mod index;
mod input;
pub mod sources;
pub mod variables;
mod write;

pub use format::Identity;
pub use index::symbol_hash;
pub use input::{Input, embedded_sources};
pub use write::write;
