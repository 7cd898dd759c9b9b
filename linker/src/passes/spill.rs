//! Moves values into variables, so that edges can change freely. `promote` then rebuilds SSA form.

use crate::ir::{BlockId, Function, Inst, InstId, Op, Operand, Pool, operands, rewrite};
use rustc_hash::{FxHashMap, FxHashSet};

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

pub fn values_used_elsewhere(function: &Function) -> FxHashSet<InstId> {
    let homes = function.homes();
    let uses =
        function.body().flat_map(|user| function[user].args.iter().filter_map(move |arg| Some((user, arg.local()?))));
    uses.filter(|&(user, used)| homes[user] != homes[used]).map(|(_, used)| used).collect()
}

/// Gives each use of these values a load of its own, from the value's variable.
pub fn reload_at_uses(pool: &mut Pool, function: &mut Function, variables: &FxHashMap<InstId, InstId>) {
    function.spill_bindings(pool, variables);
    let mut at_ends = FxHashMap::<BlockId, Vec<InstId>>::default();
    rewrite(pool, function, |builder, id| {
        for position in 0..builder.function[id].args.len() {
            let used = builder.function[id].args[position].local();
            let Some((&value, &variable)) = used.and_then(|used| variables.get_key_value(&used)) else { continue };
            let Inst { ty, loc, .. } = builder.function[value];
            let load = builder.function.insts.push(Inst::new(Op::Load, ty, operands![variable], loc));
            let user = &mut builder.function[id];
            user.args[position] = load.into();
            match user.args.get(position + 1) {
                Some(&Operand::Block(from)) if user.op == Op::Phi => at_ends.entry(from).or_default().push(load),
                _ => builder.place(load),
            }
        }
        builder.place(id);
    });
    for (block, loads) in at_ends {
        let insts = &mut function[block].insts;
        insts.splice(insts.len() - 1..insts.len() - 1, loads);
    }
}
