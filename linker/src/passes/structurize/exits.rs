//! Chooses between a return for each way out of a function, and one for all.
//!
//! With a return of its own, a bounds check is a flat guard. Where a driver is known to fail on those, they become
//! jumps to one exit:
//!
//! - Mesa turns each early return into an `else` around all that follows, and lavapipe ignores the conditions of
//!   selections that nest too deeply. The layout bounds the nesting of jumps.
//! - NVIDIA's compiler crashes on a return from a loop, when it finds the loop free of stores and the condition
//!   invariant, another return follows, and a local array is indexed at run time. It sees through calls.

use super::plan::{MANY_WAYS_OUT, is_abnormal_exit};
use crate::ir::{Block, BlockId, Cfg, Function, FunctionId, Inst, Loops, Op, Operands, Pool, Program, operands};
use crate::passes::legalize::return_of_nothing;
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::StorageClass;

/// On one path, those in the functions that are called at its end included.
const MAX_EARLY_RETURNS: u32 = 48;

pub struct Exits {
    /// Whether an entry point that reaches it has both a return from a loop and an indexed local array.
    endangered: IndexVec<FunctionId, bool>,
}

impl Exits {
    pub fn new(program: &Program, callees_first: &[FunctionId]) -> Self {
        let (pool, count) = (&program.pool, program.functions.len());
        let mut found: IndexVec<FunctionId, (bool, bool)> = index_vec![(false, false); count];
        for &id in callees_first {
            let function = &program.functions[id];
            let own = (indexes_local_array(pool, function), returns_from_loop(pool, function));
            found[id] = function.calls().fold(own, |(a, b), (_, callee)| (a | found[callee].0, b | found[callee].1));
        }
        let mut endangered = index_vec![false; count];
        let roots: Vec<_> = program.entry_functions().into_iter().filter(|&id| found[id] == (true, true)).collect();
        program.callees_first(&roots).into_iter().for_each(|id| endangered[id] = true);
        Self { endangered }
    }

    /// Returns the most early returns that one path through it passes. `in_a_row` gives that for its callees.
    pub fn arrange(
        &self,
        id: FunctionId,
        pool: &mut Pool,
        function: &mut Function,
        in_a_row: &dyn Fn(FunctionId) -> u32,
    ) -> u32 {
        let count = early_returns(pool, function, in_a_row);
        if function.blocks.len() > 1 && (count > MAX_EARLY_RETURNS || self.endangered[id]) {
            share_returns(pool, function);
        }
        copy_bare_exits(function);
        count.min(MAX_EARLY_RETURNS)
    }
}

fn indexes_local_array(pool: &Pool, function: &Function) -> bool {
    function.insts.iter().any(|inst| {
        inst.is_access_chain()
            && inst.args[1..].iter().any(|index| index.local().is_some())
            && matches!(pool.storage_class(inst.ty), Some(StorageClass::Function | StorageClass::Private))
            && pool.constant_behind(inst.args[0]).is_none()
    })
}

fn returns_from_loop(pool: &Pool, function: &Function) -> bool {
    if !function.insts.iter().any(Inst::is_panic) {
        return false;
    }
    let cfg = Cfg::new(function);
    let depths = Loops::new(pool, function, &cfg).depth;
    let panics = |block| function.terminator(block).targets().any(|to| function.terminator(to).is_panic());
    // Where a loop has many ways out, their checks are laid out inside it.
    let leaves = |block: BlockId| cfg.predecessors[block].iter().any(|&from| depths[from] > 0);
    let ways_out = function
        .blocks
        .indices()
        .filter(|&block| depths[block] == 0 && leaves(block) && !function.terminator(block).is_panic());
    let has_many = ways_out.count() > MANY_WAYS_OUT as usize;
    function.blocks.indices().any(|block| (depths[block] > 0 || has_many) && panics(block))
}

fn returns(end: &Inst) -> bool {
    matches!(end.op, Op::Return | Op::ReturnValue) || end.is_panic()
}

fn early_returns(pool: &Pool, function: &Function, in_a_row: &dyn Fn(FunctionId) -> u32) -> u32 {
    let cfg = Cfg::new(function);
    let loops = Loops::new(pool, function, &cfg);
    let mut passed: IndexVec<BlockId, u32> = index_vec![0; function.blocks.len()];
    let mut most = 0;
    for block in function.blocks.indices() {
        let callees = function[block].insts.iter().filter_map(|&id| function[id].callee());
        most = most.max(passed[block] + callees.map(in_a_row).max().unwrap_or(0));
        let end = function.terminator(block);
        let is_exit = |to: BlockId| {
            let exit = function.terminator(to);
            exit.is_panic() || returns(exit) && cfg.predecessors[to].len() == 1
        };
        // In a loop a return becomes a break, which nests nothing, and one more return after the loop.
        let is_guard = end.op != Op::Branch && end.targets().any(is_exit) && loops.depth[block] == 0;
        let after = passed[block] + u32::from(is_guard || loops.is_header(block) && loops.depth[block] == 1);
        end.targets().filter(|&to| to > block).for_each(|to| passed[to] = passed[to].max(after));
    }
    most
}

fn share_returns(pool: &mut Pool, function: &mut Function) {
    let (exit, loc) = (function.blocks.next_idx(), function.loc);
    let (op, mut args) = return_of_nothing(pool, function.result);
    let (mut results, mut insts) = (Operands::new(), Vec::new());
    for block in function.blocks.indices() {
        let end = function.terminator_mut(block);
        if returns(end) {
            let result = if end.is_panic() { args.first() } else { end.args.first() };
            results.extend(result.into_iter().flat_map(|&value| [value, block.into()]));
            end.change(Op::Branch, operands![exit]);
        }
    }
    if !results.is_empty() {
        insts.push(function.insts.push(Inst::new(Op::Phi, function.result, results, loc)));
        args = operands![insts[0]];
    }
    insts.push(function.insts.push(Inst::new(op, Pool::VOID, args, loc)));
    function.blocks.push(Block { insts, merge: None });
    function.order_blocks();
}

/// Gives each branch to a block that only panics or the like a copy of its own.
fn copy_bare_exits(function: &mut Function) {
    let (predecessors, count) = (function.predecessors(), function.blocks.len());
    for (exit, sources) in predecessors.iter_enumerated() {
        if function[exit].insts.len() == 1 && is_abnormal_exit(function.terminator(exit).op) {
            for &from in sources.iter().skip(1) {
                let insts = vec![function.insts.push(function.terminator(exit).clone())];
                let copy = function.blocks.push(Block { insts, merge: None });
                function.terminator_mut(from).retarget(exit, copy);
            }
        }
    }
    if function.blocks.len() > count {
        function.order_blocks();
    }
}
