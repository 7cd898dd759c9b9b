//! Replaces what Rust has and logical SPIR-V lacks: free pointers, narrow integers, layouts outside buffers, panics.

mod layouts;
mod panics;
mod pointers;
mod widen;

pub use layouts::erase_layouts;
pub use panics::{discard_panic_messages, pass_up_panics, return_from_panics};
pub use pointers::{Log, infer_storage_classes, localize_pointers, specialize};
pub use widen::widen_integers;
pub(super) use {panics::return_of_nothing, pointers::rederive};
#[cfg(test)]
pub(super) use {pointers::resolve_choices, widen::widen_to_32_bits};
