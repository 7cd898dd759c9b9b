//! Finds the Rust line for an error about some part of a module.

use crate::diagnostic::{Callers, Diagnostic};
use crate::emit::{Origin, Reach};
use crate::ir::{EntryPoint, Inst, Op, Program};
use rustc_hash::FxHashSet;

/// Puts an error at its origin. For a global, that is the first instruction that depends on it.
pub fn locate(program: &Program, reach: &Reach, error: Diagnostic, origin: Origin) -> Diagnostic {
    let callers = Callers::new(program, &reach.entry_points);
    let function = match origin {
        Origin::Inst(function, inst) => return callers.locate_inst(error, function, inst),
        Origin::Function(function) => function,
        Origin::EntryPoint(index) => reach.entry_points[index].function,
        Origin::Global(global) => {
            let mut dependents = FxHashSet::from_iter([global]);
            for &id in &reach.globals {
                if program.pool[id].dependencies().any(|part| dependents.contains(&part)) {
                    dependents.insert(id);
                }
            }
            let uses = |inst: &&Inst| {
                let mut globals = inst.args.iter().filter_map(|arg| arg.global()).chain([inst.ty]);
                !matches!(inst.op, Op::Variable | Op::FunctionParameter) && globals.any(|id| dependents.contains(&id))
            };
            for &function in &callers.functions {
                if let Some(user) = program.functions[function].insts.iter().find(uses) {
                    return callers.locate(error, function, user.loc);
                }
            }
            let declares = |entry: &&EntryPoint| entry.interface.iter().any(|id| dependents.contains(id));
            reach.entry_points.iter().find(declares).unwrap_or(&reach.entry_points[0]).function
        }
    };
    callers.locate(error, function, program.functions[function].loc)
}
