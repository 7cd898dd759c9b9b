//! Moves values into variables, so that edges can change freely. `promote` then rebuilds SSA form.

use crate::ir::{Function, Inst, InstId, Op, Pool, operands};

/// Turns a phi into a load of a new, undeclared variable, which each predecessor stores last.
pub fn spill_phi(pool: &mut Pool, function: &mut Function, phi: InstId) -> InstId {
    let (ty, loc) = (function[phi].ty, function[phi].loc);
    let variable = function.new_variable(pool, ty, loc);
    for (value, from) in function[phi].incoming().collect::<Vec<_>>() {
        function.insert_before_terminator(from, Inst::new(Op::Store, Pool::VOID, operands![variable, value], loc));
    }
    function[phi].change(Op::Load, operands![variable]);
    variable
}
