//! Sources that lie outside their package.
#![no_std]

mod answer;

pub use answer::ANSWER;
