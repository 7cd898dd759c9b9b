//! Moves a loop's test from its top to its bottom, and puts a copy of it before the loop.
//!
//! Invocations run in lockstep, and a driver may finish a trip that all of them have left. With the
//! test at the top that is a whole extra trip, which doubles a loop that runs once.
//!
//! A loop that counts between constants stays as it is: drivers know that shape, and do better with it. So does
//! one that accesses workgroup memory, for the reason in `workgroup_loops`.

use super::simplify;
use crate::ir::{
    Anchor, Block, BlockId, Cfg, Effect, Function, Inst, InstId, Loops, Op, Operand, Pool, Program, Wait,
    is_loop_header, operands,
};
use crate::passes::spill::{reload_at_uses, spill_phi, values_used_elsewhere};
use crate::passes::workgroup_loops::WorkgroupUse;
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions of a header are worth having twice, apart from its phis.
const MAX_COPIED: usize = 8;
/// The copied test is one more construct around a loop, and the validator is cubic in their nesting.
const MAX_DEPTH: u32 = 8;

struct TopTested {
    header: BlockId,
    /// The operand of the header's branch that stays in the loop.
    body_at: usize,
    /// The header's anchor, which moves to the new one.
    anchor: Option<InstId>,
}

pub fn rotate_loops(program: &mut Program) {
    let live = program.live_functions();
    let workgroup_use = WorkgroupUse::new(program, &live);
    program.edit_in_parallel(&live, Wait::ForNothing, |pool, id, function, _| {
        rotate(pool, function, workgroup_use.function(id).then_some(&workgroup_use));
    });
}

fn rotate(pool: &mut Pool, function: &mut Function, workgroup_use: Option<&WorkgroupUse>) {
    let cfg = Cfg::new(function);
    let mut loops: Vec<_> =
        function.blocks.indices().filter_map(|block| top_tested(pool, function, &cfg, block)).collect();
    if loops.is_empty() {
        return;
    }
    let nest = Loops::new(pool, function, &cfg);
    let accesses = workgroup_use.map(|it| it.first_accesses(pool, function, &nest)).unwrap_or_default();
    loops.retain(|it| nest.depth[it.header] <= MAX_DEPTH && !accesses.contains_key(&it.header));
    if loops.is_empty() {
        return;
    }
    // A pointer can pass through no phi, so it cannot have two definitions.
    let shared = values_used_elsewhere(function);
    loops.retain(|it| {
        !function[it.header].insts.iter().any(|id| shared.contains(id) && function[*id].is_derivation(pool))
    });

    // With a test before the loop, the code on the way out that is anchored in it would have two ways in.
    let bodies: FxHashMap<_, _> = (loops.iter())
        .filter_map(|it| it.anchor.zip(function.terminator(it.header).args[it.body_at].block()))
        .collect();
    let homes = function.homes();
    let strays = function.body().filter_map(|id| {
        function[id]
            .anchor(pool)?
            .1
            .filter(|named| bodies.get(named).is_some_and(|&body| !cfg.dominates(body, homes[id])))
    });
    let pinned: FxHashSet<_> = strays.collect();
    loops.retain(|it| it.anchor.is_none_or(|anchor| !pinned.contains(&anchor)));
    loops.iter().for_each(|it| function[it.header].insts.retain(|&id| Some(id) != it.anchor));

    spill_headers(pool, function, &loops);
    // Last first, so that the copy of a header leads to the copies of those after it.
    for it in loops.iter().rev() {
        let branch = function.terminator(it.header);
        let onward = Inst::new(Op::Branch, Pool::VOID, operands![branch.args[it.body_at]], branch.loc);
        let onward = function.insts.push(onward);
        let new_header =
            function.blocks.push(Block { insts: it.anchor.into_iter().chain([onward]).collect(), merge: None });
        function.terminator_mut(it.header).args[it.body_at] = new_header.into();

        let first_test = copy_block(function, it.header);
        for &entry in cfg.predecessors[it.header].iter().filter(|&&from| from < it.header) {
            function.terminator_mut(entry).retarget(it.header, first_test);
        }
    }
    function.order_blocks();
    simplify(pool, function);
}

fn top_tested(pool: &Pool, function: &Function, cfg: &Cfg, header: BlockId) -> Option<TopTested> {
    let branch = function.terminator(header);
    (is_loop_header(&cfg.predecessors, header) && branch.op == Op::BranchConditional).then_some(())?;
    let latches = || cfg.predecessors[header].iter().filter(|&&from| from >= header);
    let holds_loop = |body: BlockId| {
        let entries = cfg.predecessors[body].iter().filter(|&&from| from < body);
        entries.eq([&header]) && latches().all(|&latch| cfg.dominates(body, latch))
    };
    let body_at = (1..=2).find(|&at| branch.args[at].block().is_some_and(holds_loop))?;
    let (body, exit) = (branch.args[body_at].block()?, branch.args[3 - body_at].block()?);
    let tests_last = function[body].insts.len() == 1 && function.terminator(body).targets().eq([header]);

    let insts = &function[header].insts;
    let anchor = insts.iter().copied().find(|&id| matches!(function[id].anchor(pool), Some((Anchor::Header, _))));
    let mut copied = insts[function.phis(header).count()..insts.len() - 1].to_vec();
    copied.retain(|&id| Some(id) != anchor);
    // Neighbouring invocations must meet at one instruction, not at two copies of it.
    let is_private = |inst: &Inst| inst.effect(pool) == Effect::None || inst.op == Op::Load && inst.is_simple_access();
    let can_copy = copied.len() <= MAX_COPIED && copied.iter().all(|&id| is_private(&function[id]));
    let pays = !tests_last && !function.counts_between_constants(pool, header, header);
    (can_copy && pays && body != exit && !function.terminator(exit).is_panic()).then_some(TopTested {
        header,
        body_at,
        anchor,
    })
}

/// Passes through variables all that goes into the headers by phis, and all that comes out of them.
fn spill_headers(pool: &mut Pool, function: &mut Function, loops: &[TopTested]) {
    let mut variables = Vec::new();
    for it in loops {
        for block in function.terminator(it.header).targets().chain([it.header]).collect::<Vec<_>>() {
            let phis: Vec<_> = function.phis(block).collect();
            variables.extend(phis.into_iter().map(|phi| spill_phi(pool, function, phi)));
        }
    }
    let shared: FxHashSet<_> = values_used_elsewhere(function);
    let mut spilled = FxHashMap::default();
    for it in loops {
        for value in function[it.header].insts.clone().into_iter().filter(|id| shared.contains(id)) {
            let Inst { ty, loc, .. } = function[value];
            let variable = function.new_variable(pool, ty, loc);
            spilled.insert(value, variable);
            variables.push(variable);
        }
    }
    reload_at_uses(pool, function, &spilled);
    for it in loops {
        for id in std::mem::take(&mut function[it.header].insts) {
            let loc = function[id].loc;
            let store =
                spilled.get(&id).map(|&variable| Inst::new(Op::Store, Pool::VOID, operands![variable, id], loc));
            let store = store.map(|store| function.insts.push(store));
            function[it.header].insts.extend([id].into_iter().chain(store));
        }
    }
    function.declare(variables);
}

/// Needs a block without phis, whose values no other block uses.
fn copy_block(function: &mut Function, block: BlockId) -> BlockId {
    let mut copies = FxHashMap::<InstId, InstId>::default();
    let mut insts = Vec::new();
    for id in function[block].insts.clone() {
        let mut copy = function[id].clone();
        for arg in &mut copy.args {
            *arg = arg.local().and_then(|used| copies.get(&used)).map_or(*arg, |&copy| Operand::Local(copy));
        }
        insts.push(*copies.entry(id).or_insert(function.insts.push(copy)));
    }
    function.variables.copy(&copies);
    function.blocks.push(Block { insts, merge: None })
}
