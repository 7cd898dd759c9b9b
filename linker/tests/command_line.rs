//! What users see of `spirv-ld` itself. `tests/link` and `tests/execution` in the repository's root
//! test it on compiled Rust.

#[path = "cli/bad_input.rs"]
mod bad_input;
#[path = "cli/formats.rs"]
mod formats;
#[path = "cli/limits.rs"]
mod limits;
#[path = "cli/options.rs"]
mod options;
#[path = "cli/outputs.rs"]
mod outputs;
#[path = "cli/reports.rs"]
mod reports;
mod support;
#[path = "cli/symbols.rs"]
mod symbols;
