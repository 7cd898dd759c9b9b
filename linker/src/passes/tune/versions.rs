//! Gives a small loop a copy without checks, for when a test before it shows that none of them can fail.
//!
//! The test may be too strict, since the loop itself still runs otherwise. So this serves where `checks` cannot: in
//! loops that write or leave early, and for indices that are clamped, masked or made of several counters.

use super::extremes::{Extremes, Survey};
use super::loops::Loop;
use super::orders::{Order, Orders};
use crate::ir::{BlockId, Builder, Cfg, Function, Inst, InstId, Op, Operand, Pool, is_loop_header, operands};
use crate::passes::copy_loops::{copy_body, spill_loops};
use index_vec::IndexVec;
use rustc_hash::{FxHashMap, FxHashSet};

/// In a larger loop the checks are a small part of the time, and a copy is a large part of the module.
const MAX_INSTS: usize = 64;
const MIN_TRIPS: u32 = 12;
const MAX_STEP: u32 = 8;

/// A block that ends in a test and a panic, and whether it goes on if the condition holds.
type Guard = (BlockId, bool);

struct Version {
    it: Loop,
    /// Computes `is_safe`, and has no terminator yet.
    before: BlockId,
    is_safe: Operand,
    passing: Vec<Guard>,
}

/// Returns whether any loop got one.
pub fn add_unchecked_copies(pool: &mut Pool, function: &mut Function) -> bool {
    if !function.insts.iter().any(Inst::is_panic) {
        return false;
    }
    let (cfg, homes) = (Cfg::new(function), function.homes());
    let mut loops: Vec<_> = function.blocks.indices().filter_map(|header| Loop::at(&cfg, header)).collect();
    loops.retain(|it| can_be_copied(pool, function, it));
    if loops.is_empty() {
        return false;
    }
    let (orders, pinned) = (Orders::new(function, &cfg), pointers_used_elsewhere(pool, function, &homes));
    let (mut versions, mut taken) = (Vec::new(), FxHashSet::default());
    // Outer loops come first, so that one test can serve a whole nest.
    for it in loops {
        let leaks = it.blocks.iter().filter_map(|block| pinned.get(block)).flatten().any(|&user| !it.contains(user));
        if leaks || taken.contains(&it.entry) {
            continue;
        }
        let guards = guards_of(function, &it);
        let inner: Vec<_> = it.blocks[1..].iter().filter(|&&block| is_loop_header(&cfg.predecessors, block)).collect();
        let nested: Vec<_> = inner.iter().filter_map(|&&header| Loop::at(&cfg, header)).collect();
        let pays = match nested[..] {
            [] => {
                !guards.is_empty()
                    && inner.is_empty()
                    && !is_brief(pool, function, &it)
                    && !strides(pool, function, &it)
            }
            _ => guards
                .iter()
                .any(|guard| nested.iter().any(|other| other.contains(guard.0) && !strides(pool, function, other))),
        };
        if !pays {
            continue;
        }
        let mut builder = Builder::new(pool, function, it.header);
        builder.loc = builder.function.terminator(it.header).loc;
        builder.block = builder.new_block();
        let mut extremes = Extremes::new(&mut builder, &it, Survey { cfg: &cfg, orders: &orders, homes: &homes });
        let proof = |&(block, passes_if): &Guard| Some(((block, passes_if), extremes.ensure(block, passes_if)?));
        let (passing, demands): (Vec<_>, Vec<_>) = guards.iter().filter_map(proof).unzip();
        let is_safe = extremes.calculator.are_met(demands.into_iter().flatten().collect());
        if passing.len() * if inner.is_empty() { 2 } else { 1 } >= guards.len() {
            taken.extend(it.blocks.iter().copied());
            versions.push(Version { before: builder.block, it, is_safe, passing });
        } else {
            builder.function.blocks.pop();
        }
    }
    install(pool, function, &versions);
    !versions.is_empty()
}

fn install(pool: &mut Pool, function: &mut Function, versions: &[Version]) {
    for Version { it, before, .. } in versions {
        Builder::new(pool, function, *before).branch(it.header);
        function.terminator_mut(it.entry).retarget(it.header, *before);
        function
            .phis(it.header)
            .collect::<Vec<_>>()
            .into_iter()
            .for_each(|phi| function[phi].retarget(it.entry, *before));
    }
    for Version { it, before, is_safe, .. } in versions {
        function.terminator_mut(*before).change(Op::BranchConditional, operands![*is_safe, it.header, it.header]);
    }
    spill_loops(pool, function, &versions.iter().map(|version| &version.it.blocks[..]).collect::<Vec<_>>());
    for Version { it, before, passing, .. } in versions {
        let header = copy_body(function, &it.blocks, function.blocks.next_idx());
        function.terminator_mut(*before).args[1] = header.into();
        for &(block, passes_if) in passing {
            let branch = function.terminator_mut(header + it.blocks.partition_point(|&other| other < block));
            branch.change(Op::Branch, operands![branch.args[2 - usize::from(passes_if)]]);
        }
    }
    function.order_blocks();
}

/// The phi that the loop counts up with, and its end.
fn counter(function: &Function, it: &Loop) -> Option<(InstId, Operand)> {
    let (test, goes_on, _) = it.test(function)?;
    let Order { left, right, .. } = Order::of(&function[test], goes_on)?;
    Some((function.phis(it.header).find(|&phi| left == phi.into())?, right))
}

/// The test before such a loop would cost as much as the checks in it.
fn is_brief(pool: &Pool, function: &Function, it: &Loop) -> bool {
    let ends =
        |(phi, end): (InstId, _)| pool.index_value(function[phi].value_from(it.entry)?).zip(pool.index_value(end));
    counter(function, it).and_then(ends).is_some_and(|(first, end)| end.wrapping_sub(first) < MIN_TRIPS)
}

/// A loop with long steps shares its range with other invocations, and so is likely to be brief too.
fn strides(pool: &Pool, function: &Function, it: &Loop) -> bool {
    let next = |(phi, _): (InstId, _)| function.defined_by(function[phi].value_from(it.latch)?, Op::IAdd);
    counter(function, it)
        .and_then(next)
        .is_some_and(|next| pool.index_value(next.args[1]).is_none_or(|step| step > MAX_STEP))
}

fn can_be_copied(pool: &Pool, function: &Function, it: &Loop) -> bool {
    let mut insts = it.blocks.iter().flat_map(|&block| &function[block].insts).map(|&id| &function[id]).enumerate();
    insts.all(|(count, inst)| {
        count < MAX_INSTS && inst.op != Op::FunctionCall && !inst.is_convergent(pool) && inst.anchor(pool).is_none()
    })
}

/// For each block, the others that use its pointers. A pointer cannot have two definitions.
fn pointers_used_elsewhere(
    pool: &Pool,
    function: &Function,
    homes: &IndexVec<InstId, BlockId>,
) -> FxHashMap<BlockId, Vec<BlockId>> {
    let uses =
        function.body().flat_map(|user| function[user].args.iter().filter_map(move |arg| Some((arg.local()?, user))));
    let pointers = uses.filter(|&(used, user)| homes[used] != homes[user] && function[used].is_derivation(pool));
    let mut users = FxHashMap::<_, Vec<_>>::default();
    pointers.for_each(|(used, user)| users.entry(homes[used]).or_default().push(homes[user]));
    users
}

fn guards_of(function: &Function, it: &Loop) -> Vec<Guard> {
    let guard = |&block: &BlockId| {
        let branch = Some(function.terminator(block)).filter(|branch| branch.op == Op::BranchConditional)?;
        let panics = branch.targets().position(|target| function.terminator(target).is_panic())?;
        Some((block, panics == 1))
    };
    it.blocks.iter().filter_map(guard).collect()
}
