//! Splits phis and selects of structs and arrays into one per member, so that folding can see an
//! enum's tag, and so that no aggregate carries a pointer across a branch.

use crate::ir::{Function, Inst, InstId, Op, Operands, Pool, Traits, operands, rewrite};
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

/// Taking apart a value that is needed whole anyway pays only while it is this small.
const MAX_MEMBERS_IF_USED_WHOLE: u32 = 3;

/// Returns whether anything was split.
pub fn split_phis(pool: &mut Pool, function: &mut Function) -> bool {
    let mut worklist = worth_splitting(pool, function);
    if worklist.is_empty() {
        return false;
    }
    let mut parts: FxHashMap<InstId, Vec<InstId>> = FxHashMap::default();
    while let Some(id) = worklist.pop() {
        if parts.contains_key(&id) || function[id].op == Op::Select {
            parts.entry(id).or_default();
            continue;
        }
        let Inst { ty, loc, .. } = function[id];
        let incoming: Vec<_> = function[id].incoming().collect();
        let feeding = incoming.iter().filter_map(|(value, _)| value.local());
        worklist.extend(feeding.filter(|&other| function[other].is_plain(Op::Phi) && function[other].ty == ty));
        let split = pool.members(ty).into_iter().map(|(index, member)| {
            let mut args = Operands::new();
            for &(value, from) in &incoming {
                let extract = Inst::new(Op::CompositeExtract, member, operands![value, index], loc);
                args.extend(operands![function.insert_before_terminator(from, extract), from]);
            }
            function.insts.push(Inst::new(Op::Phi, member, args, loc))
        });
        parts.insert(id, split.collect());
    }

    let mut after_phis = Vec::new();
    rewrite(pool, function, |builder, id| {
        let inst = builder.function[id].clone();
        if inst.op != Op::Phi {
            after_phis.drain(..).for_each(|whole| builder.place(whole));
        }
        let Some(phis) = parts.get(&id) else { return builder.place(id) };
        let members = if inst.op == Op::Phi {
            phis.iter().for_each(|&phi| builder.place(phi));
            after_phis.push(id);
            phis.iter().map(|&phi| phi.into()).collect()
        } else {
            let members = builder.pool.members(inst.ty);
            let select = |(index, ty): (u32, _)| {
                let [a, b] =
                    [1, 2].map(|arm| builder.value(Op::CompositeExtract, ty, operands![inst.args[arm], index]));
                builder.value(Op::Select, ty, operands![inst.args[0], a, b])
            };
            let members = members.into_iter().map(select).collect();
            builder.place(id);
            members
        };
        builder.function[id].change(Op::CompositeConstruct, members);
    });
    true
}

fn worth_splitting(pool: &Pool, function: &Function) -> Vec<InstId> {
    let is_aggregate =
        |inst: &Inst| matches!(pool[inst.ty].op, Op::TypeStruct | Op::TypeArray) && pool.is_splittable(inst.ty);
    let is_choice = |inst: &Inst| (inst.is_plain(Op::Phi) || inst.is_plain(Op::Select)) && is_aggregate(inst);
    let mut choices: Vec<_> = function.body().filter(|&id| is_choice(&function[id])).collect();
    if choices.is_empty() {
        return choices;
    }
    let mut uses: IndexVec<InstId, (bool, bool)> = index_vec![(false, false); function.insts.len()];
    for inst in function.body().map(|id| &function[id]) {
        for used in inst.args.iter().filter_map(|arg| arg.local()) {
            let (in_parts, whole) = &mut uses[used];
            *in_parts |= inst.op == Op::CompositeExtract;
            *whole |= !matches!(inst.op, Op::CompositeExtract | Op::Phi);
        }
    }
    choices.retain(|&id| {
        let (Inst { op, ty, .. }, (in_parts, whole)) = (&function[id], uses[id]);
        *op == Op::Select
            || pool.has(*ty, Traits::POINTER | Traits::HANDLE | Traits::ADDRESS)
            || in_parts && (!whole || pool.member_count(*ty) <= Some(MAX_MEMBERS_IF_USED_WHOLE))
    });
    choices
}
