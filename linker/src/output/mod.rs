//! What makes a module of a legal program: declaring what it needs, writing, optimising, validating and
//! describing it. `link/finish.rs` calls these in order.

mod declare;
mod draft;
mod explain;
mod locate;
pub mod manifest;
mod names;
mod needs;
pub mod tools;
mod validated;

pub use declare::{consult_validator, declare, declare_debug_info};
pub use draft::{Draft, emit_module};
pub use explain::explain;
pub use manifest::Module;
pub use names::{file_stems, safe_stem};
pub use validated::Validated;
