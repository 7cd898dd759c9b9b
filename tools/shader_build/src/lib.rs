//! Builds shaders with Bazel from a `build.rs`, so that a host that cargo builds never runs stale ones.
//!
//! ```no_run
//! shader_build::Build::new("//shaders:sky").run();
//! ```
//!
//! The host then names each output by its file name: `include_bytes!(env!("sky.spv"))`.

mod bazel;
mod messages;
mod script;
mod sources;

pub use bazel::Bazel;
pub use script::Build;
pub use sources::Sources;

/// An error's text may have many lines.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
