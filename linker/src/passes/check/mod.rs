//! Errors in reached code that the linker finds itself, each put at its Rust line.

pub mod deferred;
mod stages;

pub use deferred::check_deferred_errors;
pub use stages::check_stages;

use crate::diagnostic::{Callers, Diagnostic, Errors, Result};
use crate::ir::{Function, Inst, Op, Pool, Program, Traits};
use crate::limits;
use crate::object::Input;
use index_vec::index_vec;

/// Keeps the cost of reporting in bounds, since each error carries a chain of calls.
const MAX_ERRORS: usize = 1000;

/// Reports what `fault` finds in each reached instruction.
fn check_insts(program: &Program, mut fault: impl FnMut(&Function, &Inst) -> Option<Diagnostic>) -> Result<()> {
    let callers = Callers::new(program, &program.entry_points);
    let insts = callers.functions.iter().flat_map(|&id| program.functions[id].insts.iter().map(move |inst| (id, inst)));
    let errors =
        insts.filter_map(|(id, inst)| Some(callers.locate(fault(&program.functions[id], inst)?, id, inst.loc)));
    Errors(errors.take(MAX_ERRORS).collect()).into_result()
}

pub fn check_recursion(program: &Program) -> Result<()> {
    let mut finished = index_vec![false; program.functions.len()];
    for id in program.live_functions() {
        if let Some((call, callee)) = program.functions[id].calls().find(|&(_, callee)| !finished[callee]) {
            let error =
                Diagnostic::new(format!("`{}` is recursive, which SPIR-V does not allow", program.name_of(callee)));
            let error = error.help("use a loop, with an array for a stack if it needs one");
            return Err(Callers::new(program, &program.entry_points).locate_inst(error, id, call).into());
        }
        finished[id] = true;
    }
    Ok(())
}

pub fn check_symbols(program: &Program, inputs: &[Input]) -> Result<()> {
    if program.functions.iter().all(Function::is_defined) {
        return Ok(());
    }
    check_insts(program, |_, inst| {
        let callee = Some(&program.functions[inst.callee()?]).filter(|callee| !callee.is_defined())?;
        let symbol = rustc_demangle::demangle(&program.pool[callee.symbol?]);
        let linked: Vec<_> = inputs.iter().map(|input| format!("`{}`", input.metadata.identity.crate_name)).collect();
        let error =
            Diagnostic::new(format!("undefined symbol `{symbol:#}`, needed by {}", inputs[callee.origin].describe()));
        let error = error.note(format!("none of the linked crates exports it: {}", linked.join(", ")));
        Some(error.help("add the library that defines it to `deps`"))
    })
}

/// After legalization, whatever still holds or makes a pointer in any other way has no legal form.
pub fn check_pointers(program: &Program) -> Result<()> {
    let pool = &program.pool;
    let mut reported = None;
    check_insts(program, |function, inst| {
        let is_derived = inst.is_derivation(pool) || matches!(inst.op, Op::Variable | Op::FunctionParameter);
        let stores_pointer = inst.op == Op::Store && pool.has(function.type_of(pool, inst.args[1]), Traits::POINTER);
        let makes_pointer = pool.has(inst.ty, Traits::POINTER) && !is_derived;
        // One such pointer spoils all that is derived from it, so each function reports only its first.
        ((stores_pointer || makes_pointer) && reported.replace(std::ptr::from_ref(function)) != Some(function))
            .then(|| illegal_pointer(pool, function, inst))
    })
}

fn illegal_pointer(pool: &Pool, function: &Function, inst: &Inst) -> Diagnostic {
    let mut memory = inst.args.first().copied();
    while let Some(chain) = memory.and_then(|pointer| pointer.local()).filter(|&id| function[id].is_access_chain()) {
        memory = Some(function[chain].args[0]);
    }
    let error = match memory.and_then(|pointer| pool.storage_class(pointer.global()?)) {
        Some(class) => {
            Diagnostic::new(format!("a reference cannot be kept in memory of the storage class `{class:?}`"))
        }
        None => {
            Diagnostic::new("cannot tell which variable, and so which storage class, this reference points into").note(
                format!("one that is chosen at run time may point into up to {} variables and fields", limits::SHAPES),
            )
        }
    };
    error.help("SPIR-V has no pointers as data: keep an index, or the value itself, in its place")
}
