//! Appending instructions to blocks, and rewriting a function one instruction at a time.

use super::{Binding, Block, BlockId, Function, GlobalId, Inst, InstId, Loc, Op, Operand, Operands, Pool, operands};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub struct Builder<'a> {
    pub pool: &'a mut Pool,
    pub function: &'a mut Function,
    pub block: BlockId,
    /// Given to each new instruction.
    pub loc: Loc,
    unvisited: VecDeque<BlockId>,
    /// For the next instruction that is placed in each block.
    bindings: FxHashMap<BlockId, Vec<Binding>>,
}

impl<'a> Builder<'a> {
    pub fn new(pool: &'a mut Pool, function: &'a mut Function, block: BlockId) -> Self {
        Self { pool, function, block, loc: Loc::UNKNOWN, unvisited: VecDeque::new(), bindings: FxHashMap::default() }
    }

    /// Appends an instruction that exists already.
    pub fn place(&mut self, id: InstId) {
        self.function[self.block].insts.push(id);
        if !self.bindings.is_empty()
            && let Some(bindings) = self.bindings.remove(&self.block)
        {
            self.function.variables.prepend(id, bindings);
        }
    }

    /// Keeps an instruction's bindings at this point, whatever becomes of the instruction.
    pub fn keep_bindings(&mut self, id: InstId) {
        let bindings = self.function.variables.take(id);
        if !bindings.is_empty() {
            self.bindings.entry(self.block).or_default().extend(bindings);
        }
    }

    pub fn push(&mut self, inst: Inst) -> InstId {
        let id = self.function.insts.push(inst);
        self.place(id);
        id
    }

    pub fn value(&mut self, op: Op, ty: GlobalId, args: Operands) -> Operand {
        self.push(Inst::new(op, ty, args, self.loc)).into()
    }

    pub fn statement(&mut self, op: Op, args: Operands) {
        self.value(op, Pool::VOID, args);
    }

    pub fn branch(&mut self, target: BlockId) {
        self.statement(Op::Branch, operands![target]);
    }

    pub fn new_block(&mut self) -> BlockId {
        self.function.blocks.push(Block::default())
    }

    pub fn type_of(&self, value: Operand) -> GlobalId {
        self.function.type_of(self.pool, value)
    }

    /// Has [`rewrite`] go through a new, finished block too.
    pub fn visit_later(&mut self, block: BlockId) {
        self.unvisited.push_back(block);
    }
}

/// Empties each block and calls `visit` with its instructions in turn, to place them or others.
///
/// `visit` may end the block and go on in a new one. Phis are then told of the block that holds the
/// old terminator, so a phi made here must not name the first part of a block that was split.
pub fn rewrite(pool: &mut Pool, function: &mut Function, mut visit: impl FnMut(&mut Builder, InstId)) {
    let mut builder = Builder::new(pool, function, Function::ENTRY);
    builder.unvisited = builder.function.blocks.indices().collect();
    let mut last_parts = FxHashMap::default();
    while let Some(block) = builder.unvisited.pop_front() {
        builder.block = block;
        let room = Vec::with_capacity(builder.function[block].insts.len());
        for id in std::mem::replace(&mut builder.function[block].insts, room) {
            builder.loc = builder.function[id].loc;
            builder.keep_bindings(id);
            visit(&mut builder, id);
        }
        if builder.block != block {
            last_parts.insert(block, builder.block);
        }
    }
    if last_parts.is_empty() {
        return;
    }
    for phi in function.insts.iter_mut().filter(|inst| inst.op == Op::Phi) {
        for arg in &mut phi.args {
            if let Some(&last) = arg.block().and_then(|block| last_parts.get(&block)) {
                *arg = last.into();
            }
        }
    }
}
