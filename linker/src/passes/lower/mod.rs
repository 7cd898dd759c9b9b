//! Replaces what Rust has and no shader does: function pointers, recursion, and integers that are too wide.

mod indirect_calls;
mod integers;
mod recursion;
#[cfg(test)]
mod tests;

pub use indirect_calls::resolve_indirect_calls;
pub use integers::split_integers;
pub use recursion::remove_recursion;
