//! The function that this thread is working on, for the report of a panic.

use super::Text;
use std::cell::Cell;

thread_local! {
    static FUNCTION: Cell<Option<Text>> = const { Cell::new(None) };
}

pub fn enter_function(name: Option<Text>) {
    FUNCTION.set(name);
}

pub fn current_function() -> Option<Text> {
    FUNCTION.get()
}
