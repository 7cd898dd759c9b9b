//! Replaces what Rust has and no shader does: function pointers, recursion, and integers that are too wide.

mod indirect_calls;

pub use indirect_calls::resolve_indirect_calls;
