//! Stands for a script that needs a whole host toolchain.
fn main() {
    assert!(std::env::var_os("CARGO_MAKEFLAGS").is_some(), "under Bazel, an annotation skips this script");
}
