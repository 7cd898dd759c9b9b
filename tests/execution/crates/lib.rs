//! Cargo reads only the dependencies of this package. Bazel compiles it with them.
#![no_std]

pub mod samples;
