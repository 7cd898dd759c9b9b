//! The transformations. Each file opens with what its pass needs, removes and keeps.

mod inline;
mod layouts;
mod panics;
mod parameters;
mod pointers;
mod rotate;
mod simplify;
mod spill;
mod structurize;
#[cfg(test)]
mod tests;
mod widen;

pub use inline::{inline_for_legality, inline_single_calls, inline_small};
pub use layouts::erase_layouts;
pub use panics::{discard_panic_messages, pass_up_panics, return_from_panics};
pub use parameters::{propagate_arguments, remove_unused_parameters};
pub use pointers::{Log, infer_storage_classes, localize_pointers, specialize};
pub use rotate::rotate_loops;
pub use simplify::simplify;
pub use structurize::{structurize, warm_up};
pub use widen::widen_integers;

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Function;
use crate::limits;

/// Debug builds and tests run the verifier between passes.
fn check(function: &Function) {
    if cfg!(any(test, debug_assertions))
        && let Err(fault) = crate::ir::verify(function)
    {
        panic!("a pass broke the function: {fault}");
    }
}

/// Counts the instructions that copying functions adds.
#[derive(Default)]
pub struct Growth(usize);

impl Growth {
    fn add(&mut self, insts: usize, within: &str) -> Result<()> {
        self.0 += insts;
        if self.0 <= limits::GROWTH {
            return Ok(());
        }
        let error = Diagnostic::new(format!("the code grows past the limit of {} instructions", limits::GROWTH));
        let error = error.note(format!("the limit was reached in `{within}`"));
        Err(error.help("functions that return references, or take them inside other values, have to be inlined").into())
    }
}
