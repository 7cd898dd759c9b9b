//! Inlines all that one function calls.

use super::inline::inline_calls;
use super::simplify;
use crate::diagnostic::Result;
use crate::ir::{FunctionId, Program};
use crate::passes::Growth;

pub fn flatten(program: &mut Program, id: FunctionId, growth: &mut Growth) -> Result<()> {
    program.edit(id, |pool, function, functions| {
        while function.calls().next().is_some() {
            let added = function.calls().map(|(_, callee)| functions[callee].insts.len());
            growth.add(added.sum(), function.display_name(pool))?;
            inline_calls(pool, function, &|callee| Some(&functions[callee]), false);
        }
        simplify(pool, function);
        Ok(())
    })
}
