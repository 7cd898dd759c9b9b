//! Removes parameters that tell a function nothing. Needs the whole program. A function whose address is
//! taken keeps its signature.

use super::simplify;
use crate::ir::{Function, FunctionId, Operand, Pool, Program, sweep};
use index_vec::{IndexVec, index_vec};

/// For each function that lost any parameters: which it kept.
type Kept = IndexVec<FunctionId, Option<Vec<bool>>>;

/// Callees first, so that an argument which only fed a removed parameter goes too. This is what
/// rids `#[track_caller]` functions of their locations, which carry deferred errors.
pub fn remove_unused_parameters(program: &mut Program) {
    let live = program.live_functions();
    let is_taken = program.taken_addresses(&live);
    let mut kept: Kept = index_vec![None; program.functions.len()];
    let mut is_done = index_vec![false; program.functions.len()];
    let mut closing_cycles = Vec::new();
    for id in live {
        program.edit(id, |pool, function, _| {
            if function.calls().any(|(_, callee)| !is_done[callee]) {
                closing_cycles.push(id);
            }
            if function.is_defined() {
                drop_arguments(pool, function, &kept);
                kept[id] = if is_taken[id] { None } else { drop_unused(function) };
            }
            if kept[id].is_some() {
                sweep(pool, function);
            }
        });
        is_done[id] = true;
    }
    for id in closing_cycles {
        program.edit(id, |pool, function, _| drop_arguments(pool, function, &kept));
    }
}

fn drop_arguments(pool: &mut Pool, function: &mut Function, kept: &Kept) {
    let calls = function.calls().filter_map(|(call, callee)| Some((call, kept[callee].as_ref()?)));
    let calls: Vec<_> = calls.filter(|&(call, keeps)| function[call].args.len() > keeps.len()).collect();
    for &(call, keeps) in &calls {
        let mut keeps = [true].iter().chain(keeps);
        function[call].args.retain(|_| keeps.next() == Some(&true));
    }
    match (calls.is_empty(), function.has_variables()) {
        (true, _) => {}
        (false, true) => simplify(pool, function),
        (false, false) => sweep(pool, function),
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
    let live = program.live_functions();
    // Not all calls of these are seen before they are.
    let mut is_open = program.taken_addresses(&live);
    let mut is_earlier = index_vec![false; program.functions.len()];
    for &id in &live {
        program.functions[id].calls().for_each(|(_, callee)| is_open[callee] |= !is_earlier[callee]);
        is_earlier[id] = true;
    }
    for id in live.into_iter().rev() {
        program.edit(id, |pool, function, _| {
            let constants = agreed[id].take().filter(|_| function.is_defined() && !is_open[id]).unwrap_or_default();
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
