//! Replaces what Rust has and no shader does: function pointers, recursion, loops with several entries, and
//! integers that are too wide. `signs` spells integer operations as WGSL needs them.

mod indirect_calls;
mod integers;
mod loop_entries;
mod recursion;
mod signs;
#[cfg(test)]
mod tests;

pub use indirect_calls::resolve_indirect_calls;
pub use integers::{split_divisions, split_integers};
pub use loop_entries::unite_loop_entries;
pub use recursion::remove_recursion;
pub use signs::match_signs;
