//! Brings a freshly structured function back into SSA form, and drops the blocks that only served that.

use super::constructs::Constructs;
use crate::ir::{BlockId, Builder, Cfg, Function, InstId, Merge, Op, Operand, Pool, operands, rewrite, sweep};
use crate::passes::legalize::rederive;
use crate::passes::simplify::{merge_blocks, promote_fleeting, remove_trivial_phis};
use index_vec::{IndexVec, index_vec};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// Flags open paths that never run, so a definition may no longer dominate its uses. Such a value
/// goes through a variable; a pointer or handle, which cannot, is derived again. Returns the variables.
pub fn restore_dominance(pool: &mut Pool, function: &mut Function) -> Vec<InstId> {
    let (cfg, homes) = (Cfg::new(function), function.homes());
    let constructs = Constructs::new(function, &cfg);
    let is_available = |&Builder { ref pool, ref function, block, .. }: &Builder, id: InstId| match function[id].op {
        // The specification wants this one in the very block that uses it.
        Op::SampledImage => homes[id] == block,
        // naga, and so wgpu, would keep a pointer that outlives its loop or arm in a variable, which it then refuses.
        _ if function[id].is_derivation(pool) && !constructs.is_in_scope_of(homes[id], block) => false,
        _ => cfg.dominates(homes[id], block),
    };
    let mut spilled = IndexMap::<InstId, InstId, FxBuildHasher>::default();
    let mut fetch = |builder: &mut Builder, value: Operand| {
        let Some(id) = value.local().filter(|&id| !is_available(builder, id)) else {
            return Some(value);
        };
        (!builder.function[id].is_derivation(builder.pool)).then(|| {
            let ty = builder.function[id].ty;
            let variable =
                *spilled.entry(id).or_insert_with(|| builder.function.new_variable(builder.pool, ty, builder.loc));
            builder.value(Op::Load, ty, operands![variable])
        })
    };
    // Derivations are copied with their first operands, so the changes wait until all are made.
    let mut changes = Vec::new();
    rewrite(pool, function, |builder, id| {
        for position in 0..builder.function[id].args.len() {
            let old = builder.function[id].args[position];
            let new = rederive(builder, old, &mut fetch);
            changes.extend((new != old).then_some((id, position, new)));
        }
        builder.place(id);
    });
    changes.into_iter().for_each(|(id, position, new)| function[id].args[position] = new);
    if !spilled.is_empty() {
        rewrite(pool, function, |builder, id| {
            builder.place(id);
            if let Some(&variable) = spilled.get(&id) {
                builder.statement(Op::Store, operands![variable, id]);
            }
        });
        function.spill_bindings(pool, &spilled.iter().map(|(&value, &memory)| (value, memory)).collect());
        function.declare(spilled.values().copied());
    }
    spilled.into_values().collect()
}

pub fn tidy(pool: &mut Pool, function: &mut Function, fleeting: &FxHashSet<InstId>) {
    promote_fleeting(pool, function, fleeting);
    sweep(pool, function);
    if remove_trivial_phis(pool, function) {
        sweep(pool, function);
    }
    skip_empty_arms(function);
    if merge_blocks(function) {
        sweep(pool, function);
    }
    skip_to_next_iterations(function);
}

/// Where a loop's last test goes on through an empty block, it goes straight to the next trip.
fn skip_to_next_iterations(function: &mut Function) {
    let predecessors = function.predecessors();
    let mut kept: IndexVec<BlockId, bool> = index_vec![true; function.blocks.len()];
    for header in function.blocks.indices() {
        if let Some(Merge::Loop { next_iteration, merge, .. }) = function[header].merge
            && let [empty] = predecessors[next_iteration][..]
            && let [test] = predecessors[empty][..]
            && function[empty].insts.len() == 1
            && function.terminator(empty).op == Op::Branch
            && function.terminator(test).op == Op::BranchConditional
            && (test == header || function[test].merge.is_none())
            && function.terminator(test).targets().any(|to| Some(to) == merge)
        {
            function.terminator_mut(test).retarget(empty, next_iteration);
            function.share_incoming(next_iteration, empty, test);
            kept[empty] = false;
        }
    }
    keep_only(function, &kept);
}

fn keep_only(function: &mut Function, kept: &IndexVec<BlockId, bool>) {
    if kept.contains(&false) {
        function.keep_blocks(&function.blocks.indices().filter(|&block| kept[block]).collect::<Vec<_>>());
    }
}

/// An arm that only goes to the merge block, or only breaks, becomes an edge of its header.
fn skip_empty_arms(function: &mut Function) {
    let mut kept: IndexVec<BlockId, bool> = index_vec![true; function.blocks.len()];
    for header in function.blocks.indices() {
        let Some(Merge::Selection(Some(merge))) = function[header].merge else { continue };
        let arms: Vec<_> = function.terminator(header).targets().collect();
        let onward = |arm: BlockId| {
            let is_empty = arm != merge && function[arm].insts.len() == 1 && function.terminator(arm).op == Op::Branch;
            let target = is_empty.then(|| function.terminator(arm).args[0].block())??;
            // Other than that, an arm can only start with a branch into a loop of its own.
            (!matches!(function[target].merge, Some(Merge::Loop { .. })) && !arms.contains(&target))
                .then_some((arm, target))
        };
        let is_break = arms.contains(&merge);
        let Some((arm, target)) =
            arms.iter().filter_map(|&arm| onward(arm)).find(|&(_, target)| is_break || target == merge)
        else {
            continue;
        };
        function.terminator_mut(header).retarget(arm, target);
        function.share_incoming(target, arm, header);
        kept[arm] = false;
        if is_break {
            function[header].merge = None;
        }
    }
    keep_only(function, &kept);
}

/// naga panics on a subgroup operation whose operand comes out of a loop or an arm, but takes a copy in its own block.
pub fn fetch_subgroup_operands(pool: &mut Pool, function: &mut Function) {
    let is_subgroup_operation = |op| (Op::GroupNonUniformElect..=Op::GroupNonUniformQuadSwap).contains(&op);
    if !function.insts.iter().any(|inst| is_subgroup_operation(inst.op)) {
        return;
    }
    let homes = function.homes();
    rewrite(pool, function, |builder, id| {
        for position in 0..builder.function[id].args.len() {
            let inst = &builder.function[id];
            if let Some(value) = inst.args[position].local().filter(|_| is_subgroup_operation(inst.op))
                && homes[value] != builder.block
            {
                let copy = builder.value(Op::CopyObject, builder.function[value].ty, operands![value]);
                builder.function[id].args[position] = copy;
            }
        }
        builder.place(id);
    });
}
