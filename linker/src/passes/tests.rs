//! Runs each file in `tests/passes`.
