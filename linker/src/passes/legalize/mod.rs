//! Replaces what Rust has and logical SPIR-V lacks: free pointers, narrow integers, layouts outside buffers, panics.

mod barriers;
mod counts;
mod layouts;
mod libraries;
mod narrow_memory;
mod panics;
mod pointers;
mod reconvergence;
mod sharing;
mod widen;

pub use barriers::outlive_panics;
pub use counts::count_to_equality;
pub use layouts::erase_layouts;
pub use libraries::fit_libraries;
pub use panics::{discard_panic_messages, pass_up_panics, return_from_panics};
pub use pointers::{Log, infer_storage_classes, lacking_non_uniform, localize_pointers, mark_non_uniform, specialize};
pub use reconvergence::{RECONVERGENCE_EXTENSION, keep_together};
pub use sharing::share_accesses;
pub use widen::widen_integers;
pub(super) use {panics::return_of_nothing, pointers::rederive};
#[cfg(test)]
pub(super) use {pointers::resolve_choices, widen::Room, widen::widen_to_32_bits};
