//! What happens to a program between `load` and `output`, in a folder for each phase. Each file opens with
//! what its pass needs, removes and keeps. This one holds what the phases share.

pub mod check;
mod copy_loops;
pub mod legalize;
pub mod lower;
pub mod memory;
pub mod simplify;
mod spill;
pub mod structurize;
#[cfg(test)]
mod tests;
pub mod tune;
mod workgroup_loops;

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Function;
use crate::limits;

/// Debug builds and tests run the verifier between passes.
fn verify_in_debug(function: &Function) {
    if cfg!(any(test, debug_assertions))
        && let Err(fault) = crate::ir::verify(function)
    {
        panic!("a pass broke the function: {fault}");
    }
}

/// Counts the instructions that copying functions adds.
#[derive(Clone, Default)]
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
