//! Cargo wants a target. Only the dependencies matter.
