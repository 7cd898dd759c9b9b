//! For WGSL: lets an invocation that panics go on to the barriers that the others wait at.
//!
//! WGSL refuses a barrier after a return that only some invocations take. So such a panic only clears a flag. The
//! invocation runs on, but writes nothing and joins no subgroup operation, and it leaves each loop whose trips vary
//! anyway. What it computes meanwhile is harmless only because WGSL checks every index and defines every division.
//! A panic that all invocations reach together still returns.
//!
//! Needs legal pointers. Inlines everything into an entry point that has both a barrier and a panic.

mod varying;

use crate::diagnostic::Result;
use crate::ir::{
    Block, BlockId, Builder, Cfg, Effect, Function, Inst, InstId, Loops, Op, Operand, Pool, Program, operands, rewrite,
};
use crate::passes::Growth;
use crate::passes::simplify::{flatten, fold_values, promote};
use index_vec::{IndexVec, index_vec};
use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::StorageClass;
use varying::Varying;

pub fn outlive_panics(program: &mut Program, growth: &mut Growth) -> Result<()> {
    for entry in program.entry_functions() {
        let reached = program.callees_first(&[entry]);
        let insts = || reached.iter().flat_map(|&id| &program.functions[id].insts);
        if insts().any(is_barrier) && insts().any(Inst::is_panic) {
            flatten(program, entry, growth)?;
            program.edit(entry, |pool, function, _| outlive(pool, function));
        }
    }
    Ok(())
}

/// WGSL has no memory barrier that does not also wait.
fn is_barrier(inst: &Inst) -> bool {
    matches!(inst.op, Op::ControlBarrier | Op::MemoryBarrier)
}

/// Whether others could notice it.
fn is_visible(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    let is_own = |pointer| {
        function.root_of(pointer).global().is_none_or(|id| pool.storage_class(id) == Some(StorageClass::Private))
    };
    inst.effect(pool) == Effect::Acts
        && !(is_block_terminator(inst.op) || is_barrier(inst) || inst.anchor(pool).is_some())
        && !(inst.op == Op::Store && is_own(inst.args[0]))
}

fn outlive(pool: &mut Pool, function: &mut Function) {
    // Whether all ways from a block end in a panic, and whether they also do nothing else.
    let mut doomed: IndexVec<BlockId, bool> = index_vec![false; function.blocks.len()];
    let mut quiet = doomed.clone();
    for block in function.blocks.indices().rev() {
        let (end, insts) = (function.terminator(block), || function[block].insts.iter().map(|&id| &function[id]));
        let leads_on = end.targets().next().is_some();
        doomed[block] = (end.is_panic() || leads_on && end.targets().all(|to| doomed[to])) && !insts().any(is_barrier);
        quiet[block] =
            doomed[block] && end.targets().all(|to| quiet[to]) && !insts().any(|it| is_visible(pool, function, it));
    }
    let (cfg, varying) = (Cfg::new(function), Varying::new(pool, function, &doomed));
    let loops = Loops::new(pool, function, &cfg);
    let mut has_barrier: IndexVec<BlockId, bool> = index_vec![false; function.blocks.len()];
    for block in function.blocks.indices().rev() {
        has_barrier[block] |= function[block].insts.iter().any(|&id| is_barrier(&function[id]));
        loops.around(block).into_iter().for_each(|header| has_barrier[header] |= has_barrier[block]);
    }

    let alive = function.new_variable(pool, Pool::BOOL, function.loc);
    let start = function.insts.push(Inst::new(Op::Store, Pool::VOID, operands![alive, Pool::TRUE], function.loc));
    for block in doomed.indices().filter(|&block| !doomed[block] && varying.can_return[block]) {
        if !varying.at_end(function, block) && !varying.blocks[block] {
            continue;
        }
        let end = function.terminator(block);
        let targets: indexmap::IndexSet<_> = end.targets().collect();
        let Some(&onward) = targets.iter().find(|&&to| !doomed[to]) else { continue };
        let panics: Vec<_> = targets.into_iter().filter(|&to| doomed[to]).collect();
        let stays =
            |to: BlockId| loops.innermost[to] == loops.innermost[block] || loops.around(to) == loops.innermost[block];
        let is_free_loop = loops.innermost[block].is_some_and(|header| !has_barrier[header]);
        match (end.op, &panics[..]) {
            (Op::BranchConditional, &[panic]) if quiet[panic] => {
                let survives = while_alive(pool, function, block, alive, onward);
                let store =
                    Inst::new(Op::Store, Pool::VOID, operands![alive, survives], function.terminator(block).loc);
                function.insert_before_terminator(block, store);
                function.terminator_mut(block).change(Op::Branch, operands![onward]);
            }
            (Op::BranchConditional, []) if is_free_loop && end.targets().filter(|&to| stays(to)).count() == 1 => {
                let mut ways: Vec<_> = end.targets().collect();
                ways.sort_by_key(|&to| !stays(to));
                let goes_on = while_alive(pool, function, block, alive, ways[0]);
                function.terminator_mut(block).args = operands![goes_on, ways[0], ways[1]];
            }
            (_, []) => {}
            _ => come_back(function, &cfg, &quiet, (block, onward), &panics, alive),
        }
    }
    function.declare([alive, start]);
    function.order_blocks();
    rewrite(pool, function, |builder, id| match is_visible(builder.pool, builder.function, &builder.function[id]) {
        true => only_if_alive(builder, id, alive),
        false => builder.place(id),
    });
    function.order_blocks();
    promote(pool, function);
    fold_values(pool, function);
}

/// Whether the invocation is alive, and the branch that ends `block` leads to `target`.
fn while_alive(pool: &mut Pool, function: &mut Function, block: BlockId, alive: InstId, target: BlockId) -> Operand {
    let end = function[block].insts.pop().expect("a block has a terminator");
    let mut builder = Builder::new(pool, function, block);
    builder.loc = builder.function[end].loc;
    let mut condition = builder.function[end].args[0];
    if builder.function[end].args[1] != target.into() {
        condition = builder.value(Op::LogicalNot, Pool::BOOL, operands![condition]);
    }
    let is_alive = builder.value(Op::Load, Pool::BOOL, operands![alive]);
    let both = builder.value(Op::LogicalAnd, Pool::BOOL, operands![is_alive, condition]);
    builder.place(end);
    both
}

/// Leads the ways from `block` into `panics` back to `onward`, once they have done all else. One that shares such code
/// with another way stays a return.
fn come_back(
    function: &mut Function,
    cfg: &Cfg,
    quiet: &IndexVec<BlockId, bool>,
    (block, onward): (BlockId, BlockId),
    panics: &[BlockId],
    alive: InstId,
) {
    let loc = function.terminator(block).loc;
    let mut add = |insts: &[(Op, &[Operand])]| {
        let insts =
            insts.iter().map(|&(op, args)| function.insts.push(Inst::new(op, Pool::VOID, args.into(), loc))).collect();
        function.blocks.push(Block { insts, merge: None })
    };
    let join = add(&[(Op::Branch, &[onward.into()])]);
    let died = add(&[(Op::Store, &[alive.into(), Pool::FALSE.into()]), (Op::Branch, &[join.into()])]);
    function.share_incoming(onward, block, join);
    function.terminator_mut(block).retarget(onward, join);
    for &panic in panics {
        if quiet[panic] {
            function.terminator_mut(block).retarget(panic, died);
        } else if cfg.predecessors[panic].len() == 1 {
            for &inner in cfg.dominated(panic).iter().filter(|&&inner| !quiet[inner]) {
                let end = function.terminator_mut(inner);
                if end.is_panic() {
                    end.change(Op::Branch, operands![died]);
                }
                let rest: Vec<_> = end.targets().filter(|&to| quiet.get(to) == Some(&true)).collect();
                rest.into_iter().for_each(|to| end.retarget(to, died));
            }
        }
    }
}

fn only_if_alive(builder: &mut Builder, id: InstId, alive: InstId) {
    let [acting, idle, join] = [(); 3].map(|()| builder.new_block());
    let is_alive = builder.value(Op::Load, Pool::BOOL, operands![alive]);
    builder.statement(Op::BranchConditional, operands![is_alive, acting, idle]);
    builder.block = acting;
    let result = builder.push(builder.function[id].clone());
    builder.branch(join);
    builder.block = idle;
    builder.branch(join);
    builder.block = join;
    let ty = builder.function[id].ty;
    if ty != Pool::VOID {
        let nothing = builder.pool.undefined(ty);
        builder.function[id] = Inst::new(Op::Phi, ty, operands![result, acting, nothing, idle], builder.loc);
        builder.place(id);
    }
}
