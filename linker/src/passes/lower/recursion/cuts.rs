//! The edges of a function that will go through the cycle's switch.
//!
//! Each is a plain branch to a block that has no other predecessor, and no phis.

use super::escapes::{Captures, Escapes};
use crate::ir::{
    Block, BlockId, Effect, Function, FunctionId, GlobalId, Inst, InstId, Op, Operand, Pool, Predecessors, operands,
    rewrite,
};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

/// How many instructions may stand between a tail call and its return, all of them only moving the result.
const MAX_TAIL: usize = 256;

/// Stands first in the block after a call, for its result. The loader leaves this opcode in no function.
pub const RESULT: Op = Op::Undef;

type Blocks = IndexVec<BlockId, bool>;

#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    /// The block ends with a call, and its successor goes on when that returns.
    Call,
    /// The block ends with a call that need not come back.
    Tail,
    /// The way back to the start of a loop that a call returns into, and so gives a second entry.
    Lap,
}

pub struct Cuts {
    pub at_end: IndexVec<BlockId, Option<Cut>>,
    /// The blocks that a [`Cut::Call`] may follow, and those that may follow one.
    pub before_call: Blocks,
    pub after_call: Blocks,
}

impl Cuts {
    pub fn new(
        pool: &mut Pool,
        function: &mut Function,
        cycle: &FxHashSet<FunctionId>,
        captures: &Captures,
    ) -> (Self, Escapes) {
        let recurses = |inst: &Inst| inst.callee().is_some_and(|callee| cycle.contains(&callee));
        rewrite(pool, function, |builder, id| {
            builder.place(id);
            if recurses(&builder.function[id]) {
                let onward = builder.new_block();
                builder.branch(onward);
                builder.block = onward;
            }
        });
        function.order_blocks();
        let call_at = |function: &Function, block: BlockId| {
            function[block].insts.iter().rev().nth(1).copied().filter(|&id| recurses(&function[id]))
        };
        let has_call: Blocks = function.blocks.indices().map(|block| call_at(function, block).is_some()).collect();
        let laps = cut_loops(function, &has_call);

        let escapes = Escapes::new(pool, function, captures);
        let variables = function[Function::ENTRY].insts.iter().filter(|&&id| function[id].op == Op::Variable);
        let own: FxHashSet<_> = variables.map(|&id| escapes.classes[id]).collect();
        let leaks = escapes.uses.iter().filter(|found| found.escapes && own.contains(&found.class));
        let successors = |block| function.terminator(block).targets();
        let has_leaked = flood(function, leaks.map(|found| found.block), successors);

        let cut = |block| match call_at(function, block) {
            Some(call) if !has_leaked[block] && is_tail(pool, function, block, call) => Some(Cut::Tail),
            Some(_) => Some(Cut::Call),
            None => laps.contains(&function.terminator_id(block)).then_some(Cut::Lap),
        };
        let at_end: IndexVec<BlockId, _> = function.blocks.indices().map(cut).collect();
        let calls = || at_end.indices().filter(|&block| at_end[block] == Some(Cut::Call));
        let predecessors = function.predecessors();
        let before_call = flood(function, calls(), |block| predecessors[block].iter().copied());
        let after_call = flood(function, calls().flat_map(successors), successors);
        for block in function.blocks.indices() {
            if let Some(call) = call_at(function, block) {
                detach_result(function, block, call);
            }
        }
        (Self { at_end, before_call, after_call }, escapes)
    }
}

/// A result arrives after the cut, so it is not live across it.
fn detach_result(function: &mut Function, block: BlockId, call: InstId) {
    let copy = function.insts.push(function[call].clone());
    let position = function[block].insts.len() - 2;
    function[block].insts[position] = copy;
    function[call].change(RESULT, operands![]);
    let onward = function.terminator(block).args[0].block();
    onward.inspect(|&onward| function[onward].insts.insert(0, call));
}

/// The blocks that `next` leads to from `starts`, and those too.
fn flood<Next: Iterator<Item = BlockId>>(
    function: &Function,
    starts: impl Iterator<Item = BlockId>,
    next: impl Fn(BlockId) -> Next,
) -> Blocks {
    let mut reached = index_vec![false; function.blocks.len()];
    let mut worklist: Vec<_> = starts.collect();
    while let Some(block) = worklist.pop() {
        if !std::mem::replace(&mut reached[block], true) {
            worklist.extend(next(block));
        }
    }
    reached
}

/// Gives each edge that has to be a [`Cut::Lap`] blocks of its own, and returns the branches to cut.
fn cut_loops(function: &mut Function, has_call: &Blocks) -> FxHashSet<InstId> {
    let predecessors = function.predecessors();
    let mut laps = FxHashSet::default();
    for (header, sources) in predecessors.iter_enumerated() {
        let latches: Vec<_> = sources.iter().copied().filter(|&latch| latch >= header).collect();
        let body = loop_body(&predecessors, header, &latches, |_| true);
        if !body.iter().any(|&block| has_call[block]) {
            continue;
        }
        // If every trip makes a call, the loop is cut already.
        if !loop_body(&predecessors, header, &latches, |block| !has_call[block]).contains(&header) {
            continue;
        }
        for latch in latches {
            let loc = function.terminator(latch).loc;
            let mut lead_to = |target: BlockId| {
                let branch = function.insts.push(Inst::new(Op::Branch, Pool::VOID, operands![target], loc));
                function.blocks.push(Block { insts: vec![branch], merge: None })
            };
            let onward = lead_to(header);
            let lap = lead_to(onward);
            laps.insert(function.terminator_id(lap));
            function.terminator_mut(latch).retarget(header, lap);
            function.share_incoming(header, latch, onward);
        }
    }
    function.order_blocks();
    laps
}

/// The blocks that lead to a latch without going through the header, or through a block that is not open.
fn loop_body(
    predecessors: &Predecessors,
    header: BlockId,
    latches: &[BlockId],
    is_open: impl Fn(BlockId) -> bool,
) -> FxHashSet<BlockId> {
    let (mut body, mut worklist) = (FxHashSet::default(), latches.to_vec());
    while let Some(block) = worklist.pop() {
        if is_open(block) && body.insert(block) && block != header {
            worklist.extend(&predecessors[block]);
        }
    }
    body
}

/// Whether all that follows a call is to return its result, which may be taken apart and put together on the way.
fn is_tail(pool: &Pool, function: &Function, mut block: BlockId, call: InstId) -> bool {
    let mut paths = FxHashMap::<Operand, Vec<Operand>>::from_iter([(call.into(), Vec::new())]);
    let mut visited = FxHashSet::default();
    let mut steps = 0;
    loop {
        let (from, exit) = (block, function.terminator(block));
        match exit.op {
            Op::Branch => block = exit.args[0].block().unwrap_or(from),
            Op::Unreachable => return !exit.is_panic(),
            Op::Return => return true,
            Op::ReturnValue => {
                let is_result = paths.get(&exit.args[0]).is_some_and(Vec::is_empty);
                return function[call].ty == function.result && (is_result || pool.extent(function.result) == 0);
            }
            _ => return false,
        }
        steps += function[block].insts.len();
        if steps > MAX_TAIL || !visited.insert(block) {
            return false;
        }
        for &id in &function[block].insts[..function[block].insts.len() - 1] {
            let inst = &function[id];
            if inst.effect(pool) == Effect::Acts || !inst.is_plain(inst.op) {
                return false;
            }
            let path = match inst.op {
                Op::Phi => inst.value_from(from).and_then(|value| paths.get(&value)).cloned(),
                Op::CompositeExtract => paths.get(&inst.args[0]).map(|path| [path, &inst.args[1..]].concat()),
                Op::CompositeConstruct => rebuilt_part(pool, function[call].ty, inst, &paths),
                _ => None,
            };
            paths.extend(path.map(|path| (id.into(), path)));
        }
    }
}

/// The path to the part of the result that a construction puts together again.
fn rebuilt_part(
    pool: &Pool,
    result: GlobalId,
    construct: &Inst,
    paths: &FxHashMap<Operand, Vec<Operand>>,
) -> Option<Vec<Operand>> {
    let (_, whole) = paths.get(construct.args.first()?)?.split_last()?;
    let ty = whole.iter().try_fold(result, |ty, index| pool.member_type(ty, index.literal()?))?;
    let is_in_place = |(member, index): (&Operand, u32)| {
        paths.get(member).is_some_and(|path| path.split_last() == Some((&index.into(), whole)))
    };
    (ty == construct.ty && construct.args.iter().zip(0..).all(is_in_place)).then(|| whole.into())
}
