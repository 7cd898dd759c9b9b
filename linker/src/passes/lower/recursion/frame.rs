//! What a function has to keep for each call of it that is under way.
//!
//! That is every variable whose contents a call could spoil or see, and every value that is live across a call.
//! Such a value is stored at the end of its block and loaded where it is used. Values of one type share a variable
//! if their lives, as ranges of positions, do not overlap. What is cheap to derive again is not kept at all.

use super::cuts::{Cut, Cuts};
use super::escapes::Escapes;
use crate::ir::{
    BlockId, Builder, Function, GlobalId, Inst, InstId, Op, Operand, Pool, Step, Traits, operands, rewrite,
};
use index_vec::{IndexVec, index_vec};
use rspirv::grammar::reflect::is_block_terminator;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many instructions are repeated to spare one value its place.
const MAX_REPEATED: usize = 6;
/// The same for a pointer or handle, which no variable can hold.
const MAX_DERIVED: usize = 64;

/// The variables that each depth needs its own of.
pub struct Frame {
    pub variables: Vec<InstId>,
    /// Those that only hold plain values, so that other functions lose nothing by sharing them.
    pub shareable: Vec<InstId>,
}

struct Life {
    value: InstId,
    start: u32,
    end: u32,
}

/// `is_fixed` tells the parameters that stay available without being kept.
pub fn gather(
    pool: &mut Pool,
    function: &mut Function,
    cuts: &Cuts,
    escapes: &Escapes,
    is_fixed: impl Fn(InstId) -> bool,
) -> Frame {
    let mut frame = Frame { variables: exposed_variables(function, cuts, escapes), shareable: Vec::new() };
    let is_lasting = |function: &Function, id: InstId| function[id].op == Op::Variable || is_fixed(id);
    isolate_phis(function);
    derive_again(pool, function, cuts, &is_lasting);
    let (lives, stale) = lives_across_cuts(function, cuts, &is_lasting);

    let mut places = FxHashMap::default();
    let mut in_use = FxHashMap::<GlobalId, BinaryHeap<Reverse<(u32, InstId)>>>::default();
    let mut added = Vec::new();
    for Life { value, start, end } in lives {
        let Inst { ty, loc, .. } = function[value];
        // Addresses that share a variable would seem to point wherever any of them does.
        let can_share = !pool.has(ty, Traits::ADDRESS);
        let others = in_use.entry(ty).or_default();
        let variable = match others.peek() {
            Some(&Reverse((free_at, variable))) if can_share && free_at <= start => {
                others.pop();
                variable
            }
            _ => {
                let variable = function.new_variable(pool, ty, loc);
                if can_share { &mut frame.shareable } else { &mut frame.variables }.push(variable);
                added.push(variable);
                variable
            }
        };
        others.push(Reverse((end, variable)));
        places.insert(value, variable);
    }
    store_and_load(pool, function, &places, &stale);
    function.declare(added);
    frame
}

fn exposed_variables(function: &Function, cuts: &Cuts, escapes: &Escapes) -> Vec<InstId> {
    let (mut before, mut needed_later) = (FxHashSet::default(), FxHashSet::default());
    for found in &escapes.uses {
        let is_before = cuts.before_call[found.block];
        before.extend(is_before.then_some(found.class));
        needed_later.extend((cuts.after_call[found.block] || is_before && found.escapes).then_some(found.class));
    }
    let is_exposed = |class| before.contains(&class) && needed_later.contains(&class);
    let variables = function[Function::ENTRY].insts.iter().filter(|&&id| function[id].op == Op::Variable);
    variables.copied().filter(|&id| is_exposed(escapes.classes[id])).collect()
}

/// Has phis take copies made at the ends of their predecessors, so that no other step need treat them apart.
fn isolate_phis(function: &mut Function) {
    for phi in function.body().filter(|&id| function[id].op == Op::Phi).collect::<Vec<_>>() {
        for (position, (value, from)) in function[phi].incoming().enumerate().collect::<Vec<_>>() {
            if value.local().is_some() {
                let copy = Inst::new(Op::CopyObject, function[phi].ty, operands![value], function[phi].loc);
                function[phi].args[2 * position] = function.insert_before_terminator(from, copy).into();
            }
        }
    }
}

fn derive_again(
    pool: &mut Pool,
    function: &mut Function,
    cuts: &Cuts,
    is_lasting: &impl Fn(&Function, InstId) -> bool,
) {
    let homes = function.homes();
    // Chains are copied with their first operands, so the changes wait until all are made.
    let mut changes = Vec::new();
    rewrite(pool, function, |builder, id| {
        if cuts.after_call[builder.block] && builder.function[id].op != Op::Phi {
            for (position, arg) in builder.function[id].args.clone().into_iter().enumerate() {
                if let Some(used) = arg.local().filter(|&used| homes[used] != builder.block) {
                    changes.extend(repeat(builder, used, is_lasting).map(|copy| (id, position, copy)));
                }
            }
        }
        builder.place(id);
    });
    changes.into_iter().for_each(|(id, position, copy)| function[id].args[position] = copy);
}

/// Copies the chain of instructions that leads to a value, if that is better than keeping the value.
fn repeat(builder: &mut Builder, value: InstId, is_lasting: &impl Fn(&Function, InstId) -> bool) -> Option<Operand> {
    let (pool, function) = (&*builder.pool, &*builder.function);
    let cheap_base = |inst: &Inst| match inst.step(pool) {
        Some((base, Step::Field(_) | Step::Enter)) => Some(base),
        _ => inst.is_plain(Op::CompositeExtract).then(|| inst.args[0]),
    };
    let forced_base = |inst: &Inst| {
        (inst.is_derivation(pool) || inst.op == Op::Bitcast && pool.is_pointer(inst.ty)).then(|| inst.args[0])
    };
    let follow = |start: Operand, base_of: &dyn Fn(&Inst) -> Option<Operand>, limit| {
        let chain = std::iter::successors(Some(start), |link| base_of(&function[link.local()?]));
        chain.take(limit + 1).collect::<Vec<_>>()
    };
    let mut chain = follow(value.into(), &forced_base, MAX_DERIVED);
    let cheap = follow(*chain.last()?, &cheap_base, MAX_REPEATED);
    if cheap.last()?.local().is_none_or(|root| is_lasting(function, root)) {
        chain.extend(&cheap[1..]);
    }
    let mut copy = None;
    for pair in chain.windows(2).rev() {
        let mut inst = builder.function[pair[0].local()?].clone();
        inst.args.iter_mut().filter(|arg| **arg == pair[1]).for_each(|arg| *arg = copy.unwrap_or(pair[1]));
        copy = Some(builder.push(inst).into());
    }
    copy
}

/// The values that are live across a cut, in order of their starts, and the blocks where each has to be loaded.
fn lives_across_cuts(
    function: &Function,
    cuts: &Cuts,
    is_lasting: &impl Fn(&Function, InstId) -> bool,
) -> (Vec<Life>, FxHashSet<(InstId, BlockId)>) {
    let (homes, predecessors) = (function.homes(), function.predecessors());
    let mut positions: IndexVec<InstId, u32> = index_vec![0; function.insts.len()];
    function.body().zip(1..).for_each(|(id, position)| positions[id] = position);
    let end_of = |block| positions[function.terminator_id(block)];
    let mut uses = Vec::new();
    for user in function.body().filter(|&id| cuts.after_call[homes[id]] && function[id].op != Op::Phi) {
        let used = function[user].args.iter().filter_map(|arg| arg.local());
        let from_afar = used.filter(|&used| homes[used] != homes[user] && !is_lasting(function, used));
        uses.extend(from_afar.map(|used| (used, user)));
    }
    uses.sort_unstable();

    let (mut lives, mut stale) = (Vec::new(), FxHashSet::default());
    let mut live_in: IndexVec<BlockId, Option<InstId>> = index_vec![None; function.blocks.len()];
    for uses in uses.chunk_by(|a, b| a.0 == b.0) {
        let value = uses[0].0;
        let last_use = uses.iter().map(|&(_, user)| positions[user]).fold(0, u32::max);
        let mut life = Life { value, start: end_of(homes[value]), end: last_use };
        let mut worklist: Vec<_> = uses.iter().map(|&(_, user)| homes[user]).collect();
        let mut resumed = Vec::new();
        while let Some(block) = worklist.pop() {
            if block == homes[value] || live_in[block].replace(value) == Some(value) {
                continue;
            }
            for &from in predecessors[block].iter().filter(|&&from| cuts.at_end[from] != Some(Cut::Tail)) {
                life.end = life.end.max(end_of(from) + 1);
                resumed.extend(cuts.at_end[from].map(|_| block));
                worklist.push(from);
            }
        }
        lives.extend((!resumed.is_empty()).then_some(life));
        while let Some(block) = resumed.pop() {
            if live_in[block] == Some(value) && stale.insert((value, block)) {
                resumed.extend(function.terminator(block).targets());
            }
        }
    }
    lives.sort_by_key(|life| life.start);
    (lives, stale)
}

fn store_and_load(
    pool: &mut Pool,
    function: &mut Function,
    places: &FxHashMap<InstId, InstId>,
    stale: &FxHashSet<(InstId, BlockId)>,
) {
    let mut unstored = function.params.clone();
    rewrite(pool, function, |builder, id| {
        let op = builder.function[id].op;
        for position in (0..builder.function[id].args.len()).filter(|_| op != Op::Phi) {
            let used = builder.function[id].args[position].local();
            if let Some(value) = used.filter(|&value| stale.contains(&(value, builder.block))) {
                let loaded = builder.value(Op::Load, builder.function[value].ty, operands![places[&value]]);
                builder.function[id].args[position] = loaded;
            }
        }
        unstored.push(id);
        if is_block_terminator(op) {
            for value in unstored.drain(..).filter(|value| places.contains_key(value)) {
                builder.statement(Op::Store, operands![places[&value], value]);
            }
        }
        builder.place(id);
    });
}
