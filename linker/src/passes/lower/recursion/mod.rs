//! Turns each cycle of calls into one function with a loop, and with a stack if some call has to come back.
//!
//! `cycles` finds the cycles. In each of their functions, `cuts` ends a block at every call into the cycle and tells
//! the tail calls from the others, with what `escapes` knows of addresses. `frame` moves what has to outlive a call
//! into variables, of which `merge` makes arrays as it joins the functions. No code is copied more than once.
//!
//! Needs direct calls, and untyped addresses wherever a reference is passed around a cycle. Keeps reducible control
//! flow reducible, and the signature of every function that is called from outside its cycle.

mod cuts;
mod cycles;
mod escapes;
mod frame;
mod merge;

use crate::diagnostic::{Callers, Diagnostic, Errors};
use crate::ir::{Convergent, FunctionId, InstId, Operand, Program};
use cuts::Cuts;
use escapes::Captures;
use index_vec::index_vec;
use merge::Member;
use rustc_hash::{FxHashMap, FxHashSet};

/// At most `depth_limit` calls of one cycle's functions may be under way at once. A tail call takes its caller's place.
/// Returns warnings.
pub fn remove_recursion(program: &mut Program, depth_limit: u32) -> Errors {
    let groups = cycles::groups(program);
    let is_cycle = |program: &Program, group: &[FunctionId]| {
        group.len() > 1 || program.functions[group[0]].calls().any(|(_, callee)| callee == group[0])
    };
    let Some(last) = groups.iter().rposition(|group| is_cycle(program, group)) else { return Errors::default() };
    let warnings = lost_convergence(program, groups.iter().filter(|group| is_cycle(program, group)));
    let mut is_entered = index_vec![false; program.functions.len()];
    program.entry_points.iter().for_each(|entry| is_entered[entry.function] = true);
    for group in &groups {
        let inside: FxHashSet<_> = group.iter().copied().collect();
        let callees = group.iter().flat_map(|&id| program.functions[id].calls()).map(|(_, callee)| callee);
        callees.filter(|callee| !inside.contains(callee)).for_each(|callee| is_entered[callee] = true);
    }

    let mut captures = Captures::default();
    for group in &groups[..=last] {
        if !is_cycle(program, group) {
            captures.add(&program.pool, group[0], &program.functions[group[0]]);
            continue;
        }
        let entries: Vec<_> = group.iter().copied().filter(|&id| is_entered[id]).collect();
        let mut fixed = fixed_parameters(program, group, &entries);
        let inside: FxHashSet<_> = group.iter().copied().collect();
        let prepare = |&id: &FunctionId| {
            let fixed = fixed.remove(&id).unwrap_or_default();
            program.edit(id, |pool, function, _| {
                // The source's loops do not outlast this.
                function.remove_anchors(pool);
                let (cuts, escapes) = Cuts::new(pool, function, &inside, &captures);
                let frame = frame::gather(pool, function, &cuts, &escapes, |param| fixed.contains_key(&param));
                Member { id, function: function.clone(), cuts, frame, fixed }
            })
        };
        let members: Vec<_> = group.iter().map(prepare).collect();
        merge::merge(program, &members, &entries, depth_limit);
    }
    warnings
}

/// In the loop, invocations meet that would be at different depths, and others miss each other. One warning a cycle.
fn lost_convergence<'a>(program: &Program, cycles: impl Iterator<Item = &'a Vec<FunctionId>>) -> Errors {
    let (convergent, mut callers) = (Convergent::new(program, &program.live_functions()), None);
    let warn = |cycle: &Vec<FunctionId>| {
        let inside: FxHashSet<_> = cycle.iter().copied().collect();
        let mut insts = cycle.iter().flat_map(|&id| program.functions[id].body().map(move |inst| (id, inst)));
        let (id, inst) = insts.find(|&(id, inst)| {
            let inst = &program.functions[id][inst];
            inst.callee().is_none_or(|callee| !inside.contains(&callee)) && convergent.holds_of(&program.pool, inst)
        })?;
        let warning = Diagnostic::warning("a barrier, subgroup operation or derivative is inside recursion")
            .note("its result is right only if the invocations that share it all make the same recursive calls")
            .help("write the recursion as a loop, or move the operation out of it");
        Some(callers.get_or_insert_with(|| Callers::new(program, &program.entry_points)).locate_inst(warning, id, inst))
    };
    Errors(cycles.filter_map(warn).collect())
}

/// The parameters that always have the value of one that the cycle was entered with, and the position of that one.
/// They need no place on the stack, and a reference among them still points into one known variable.
fn fixed_parameters(
    program: &Program,
    group: &[FunctionId],
    entries: &[FunctionId],
) -> FxHashMap<FunctionId, FxHashMap<InstId, usize>> {
    let &[entry] = entries else { return FxHashMap::default() };
    let mut fixed: FxHashMap<_, Option<FxHashMap<_, _>>> = group.iter().map(|&id| (id, None)).collect();
    fixed.insert(entry, Some(program.functions[entry].params.iter().copied().zip(0..).collect()));
    let mut worklist = vec![entry];
    while let Some(id) = worklist.pop() {
        let (caller, own) = (&program.functions[id], fixed[&id].clone().unwrap_or_default());
        for (call, callee) in caller.calls() {
            let Some(known) = fixed.get_mut(&callee) else { continue };
            let passed = program.functions[callee].params.iter().zip(&caller[call].args[1..]);
            let origin = |(&param, argument): (_, &Operand)| Some((param, *own.get(&argument.local()?)?));
            let mut agreed: FxHashMap<_, _> = passed.filter_map(origin).collect();
            agreed.retain(|param, position| known.as_ref().is_none_or(|known| known.get(param) == Some(position)));
            if known.as_ref() != Some(&agreed) {
                *known = Some(agreed);
                worklist.push(callee);
            }
        }
    }
    fixed.into_iter().map(|(id, known)| (id, known.unwrap_or_default())).collect()
}
