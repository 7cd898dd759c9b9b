//! Removes parameters that tell a function nothing. Needs the whole program, without recursion.

use super::simplify;
use crate::ir::{Function, FunctionId, Operand, Program, sweep};
use index_vec::{IndexVec, index_vec};

/// Callees first, so that an argument which only fed a removed parameter goes too. This is what
/// rids `#[track_caller]` functions of their locations, which carry deferred errors.
pub fn remove_unused_parameters(program: &mut Program) {
    // For each function that lost any: which parameters it kept.
    let mut kept: IndexVec<FunctionId, Option<Vec<bool>>> = index_vec![None; program.functions.len()];
    for id in program.live_functions() {
        program.edit(id, |pool, function, _| {
            if !function.is_defined() {
                return;
            }
            let calls: Vec<_> =
                function.calls().filter_map(|(call, callee)| Some((call, kept[callee].as_ref()?))).collect();
            for &(call, keeps) in &calls {
                let mut keeps = [true].iter().chain(keeps);
                function[call].args.retain(|_| keeps.next() == Some(&true));
            }
            match (calls.is_empty(), function.has_variables()) {
                (true, _) => {}
                (false, true) => simplify(pool, function),
                (false, false) => sweep(pool, function),
            }
            kept[id] = drop_unused(function);
            if kept[id].is_some() {
                sweep(pool, function);
            }
        });
    }
}

fn drop_unused(function: &mut Function) -> Option<Vec<bool>> {
    // A swept function's parameters are the first instructions.
    let mut used = vec![false; function.params.len()];
    for value in function.insts.iter().flat_map(|inst| &inst.args).filter_map(|arg| arg.local()) {
        if let Some(used) = used.get_mut(value.index()) {
            *used = true;
        }
    }
    function.params.retain(|param| used[param.index()]);
    used.contains(&false).then_some(used)
}

/// Callers first: where every call passes the same constant, the function uses that instead.
pub fn propagate_arguments(program: &mut Program) {
    let mut agreed: IndexVec<FunctionId, Option<Vec<Option<Operand>>>> = index_vec![None; program.functions.len()];
    for id in program.live_functions().into_iter().rev() {
        program.edit(id, |pool, function, _| {
            let constants = agreed[id].take().filter(|_| function.is_defined()).unwrap_or_default();
            for (position, constant) in
                constants.iter().enumerate().filter_map(|(at, constant)| Some((at, (*constant)?)))
            {
                let param = function.params[position];
                function.params[position] = function.insts.push(function[param].clone());
                function.replace(param, constant);
                function[Function::ENTRY].insts.insert(0, param);
            }
            if constants.iter().any(Option::is_some) {
                simplify(pool, function);
            }
            for (call, callee) in function.calls() {
                let passed = function[call].args[1..].iter().map(|&arg| pool.is_constant(arg).then_some(arg));
                match &mut agreed[callee] {
                    Some(agreed) => agreed
                        .iter_mut()
                        .zip(passed)
                        .for_each(|(agreed, passed)| *agreed = agreed.filter(|_| *agreed == passed)),
                    first => *first = Some(passed.collect()),
                }
            }
        });
    }
    remove_unused_parameters(program);
}
