//! Functions in SSA form.
//!
//! Between passes, every block is reachable and follows its dominators; it starts with its phis and
//! ends with a terminator; and variables stand in the first block. There are no use lists: a pass
//! replaces a value by turning its instruction into a copy, and `sweep` then rewrites the uses.

use super::{
    BlockId, Decorations, FunctionId, GlobalId, InstId, Loc, Op, Operand, Operands, Pool, Text, Variables, operands,
};
use index_vec::IndexVec;
use rspirv::spirv::{FunctionControl, LoopControl, StorageClass};
use std::ops::{Index, IndexMut};

#[derive(Clone, Debug)]
pub struct Inst {
    pub op: Op,
    /// [`Pool::VOID`] where the opcode has no result type.
    pub ty: GlobalId,
    pub loc: Loc,
    pub decorations: Decorations,
    pub args: Operands,
}

impl Inst {
    pub fn new(op: Op, ty: GlobalId, args: Operands, loc: Loc) -> Self {
        Self { op, ty, loc, decorations: Decorations::NONE, args }
    }

    /// Passes look into and through undecorated instructions only.
    pub fn is_plain(&self, op: Op) -> bool {
        self.op == op && self.decorations == Decorations::NONE
    }

    pub fn is_access_chain(&self) -> bool {
        matches!(self.op, Op::AccessChain | Op::InBoundsAccessChain)
    }

    /// A load or store without memory operands.
    pub fn is_simple_access(&self) -> bool {
        matches!((self.op, self.args.len()), (Op::Load, 1) | (Op::Store, 2))
    }

    /// A panic is an `OpUnreachable` with operands: a kind, a format string and its arguments.
    pub fn is_panic(&self) -> bool {
        self.op == Op::Unreachable && !self.args.is_empty()
    }

    pub fn callee(&self) -> Option<FunctionId> {
        if self.op == Op::FunctionCall { self.args[0].function() } else { None }
    }

    pub fn targets(&self) -> impl DoubleEndedIterator<Item = BlockId> + '_ {
        self.args.iter().filter_map(|arg| arg.block())
    }

    pub fn retarget(&mut self, from: BlockId, to: BlockId) {
        self.args.iter_mut().filter(|arg| **arg == from.into()).for_each(|arg| *arg = to.into());
    }

    /// A switch's cases but the default: each one's literal words and target.
    pub fn cases(&self) -> impl Iterator<Item = (&[Operand], BlockId)> {
        let cases = self.args[2..].split_inclusive(|arg| arg.block().is_some());
        cases.filter_map(|case| case.split_last().and_then(|(target, literals)| Some((literals, target.block()?))))
    }

    pub fn case_value(literals: &[Operand]) -> u64 {
        literals.iter().rev().filter_map(|word| word.literal()).fold(0, |value, word| value << 32 | u64::from(word))
    }

    /// Where a conditional branch or a switch goes when it tests this constant.
    pub fn target_for(&self, pool: &Pool, tested: Operand) -> Option<BlockId> {
        match self.op {
            Op::BranchConditional => self.args[if Pool::boolean_value(tested)? { 1 } else { 2 }].block(),
            Op::Switch => {
                let (value, width) = pool.integer_value(tested)?;
                let case = self.cases().find(|(literals, _)| (Self::case_value(literals) ^ value) << (64 - width) == 0);
                case.map(|(_, target)| target).or(self.args[1].block())
            }
            _ => None,
        }
    }

    /// A phi's values, each with the block that it comes from.
    pub fn incoming(&self) -> impl Iterator<Item = (Operand, BlockId)> + '_ {
        self.args.chunks_exact(2).filter_map(|pair| Some((pair[0], pair[1].block()?)))
    }

    pub fn value_from(&self, block: BlockId) -> Option<Operand> {
        self.incoming().find(|&(_, from)| from == block).map(|(value, _)| value)
    }

    pub fn change(&mut self, op: Op, args: Operands) {
        self.op = op;
        self.args = args;
    }
}

/// What a header block declares, once structurized. A merge block that nothing reaches is `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Merge {
    Selection(Option<BlockId>),
    Loop { merge: Option<BlockId>, next_iteration: BlockId, control: LoopControl },
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub insts: Vec<InstId>,
    pub merge: Option<Merge>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Option<Text>,
    /// The name that it is imported or exported under.
    pub symbol: Option<Text>,
    /// The position of the input that it came from.
    pub origin: usize,
    pub loc: Loc,
    pub control: FunctionControl,
    pub result: GlobalId,
    pub params: Vec<InstId>,
    pub insts: IndexVec<InstId, Inst>,
    /// Empty for an import.
    pub blocks: IndexVec<BlockId, Block>,
    /// Empty unless debug information is wanted.
    pub variables: Variables,
}

impl Default for Function {
    fn default() -> Self {
        Self {
            name: None,
            symbol: None,
            origin: 0,
            loc: Loc::UNKNOWN,
            control: FunctionControl::NONE,
            result: Pool::VOID,
            params: Vec::new(),
            insts: IndexVec::new(),
            blocks: IndexVec::new(),
            variables: Variables::default(),
        }
    }
}

impl Function {
    pub const ENTRY: BlockId = BlockId::from_raw_unchecked(0);
    pub const UNNAMED: &str = "<unnamed function>";

    pub fn is_defined(&self) -> bool {
        !self.blocks.is_empty()
    }

    pub fn display_name<'a>(&self, pool: &'a Pool) -> &'a str {
        self.name.or(self.symbol).map_or(Self::UNNAMED, |name| &pool[name])
    }

    /// The instructions that stand in blocks, in order.
    pub fn body(&self) -> impl DoubleEndedIterator<Item = InstId> + '_ {
        self.blocks.iter().flat_map(|block| block.insts.iter().copied())
    }

    pub fn calls(&self) -> impl Iterator<Item = (InstId, FunctionId)> + '_ {
        self.body().filter_map(|id| Some((id, self[id].callee()?)))
    }

    pub fn terminator_id(&self, block: BlockId) -> InstId {
        let insts = &self[block].insts;
        insts[insts.len() - 1]
    }

    pub fn terminator(&self, block: BlockId) -> &Inst {
        &self[self.terminator_id(block)]
    }

    pub fn terminator_mut(&mut self, block: BlockId) -> &mut Inst {
        let id = self.terminator_id(block);
        &mut self[id]
    }

    /// Looks past phis that were replaced but not yet swept away.
    pub fn phis(&self, block: BlockId) -> impl Iterator<Item = InstId> + '_ {
        let leading = self[block].insts.iter().take_while(|&&id| matches!(self[id].op, Op::Phi | Op::CopyObject));
        leading.copied().filter(|&id| self[id].op == Op::Phi)
    }

    /// Lets the phis of `block` take from a new predecessor what they take from an old one.
    pub fn share_incoming(&mut self, block: BlockId, old: BlockId, new: BlockId) {
        for phi in self.phis(block).collect::<Vec<_>>() {
            let value = self[phi].value_from(old);
            self[phi].args.extend(value.into_iter().flat_map(|value| [value, new.into()]));
        }
    }

    /// Sends `sources` straight to `target`, past a `block` that only leads there. Its phis may feed only the target's.
    pub fn jump_past(&mut self, block: BlockId, target: BlockId, sources: &[BlockId]) {
        for phi in self.phis(target).collect::<Vec<_>>() {
            let Some(value) = self[phi].value_from(block) else { continue };
            let own = self.phis(block).find(|&own| value == own.into());
            for &from in sources {
                let value = own.and_then(|own| self[own].value_from(from)).unwrap_or(value);
                self[phi].args.extend([value, from.into()]);
            }
        }
        sources.iter().for_each(|&from| self.terminator_mut(from).retarget(block, target));
    }

    pub fn has_variables(&self) -> bool {
        self[Self::ENTRY].insts.iter().any(|&id| self[id].op == Op::Variable)
    }

    pub fn type_of(&self, pool: &Pool, value: Operand) -> GlobalId {
        match value {
            Operand::Local(id) => self[id].ty,
            Operand::Global(id) => pool[id].ty,
            _ => Pool::VOID,
        }
    }

    /// The instruction that gives `value`, if it is an undecorated `op`.
    pub fn defined_by(&self, value: Operand, op: Op) -> Option<&Inst> {
        Some(&self[value.local()?]).filter(|inst| inst.is_plain(op))
    }

    /// What the access chains that give `pointer` start from.
    pub fn root_of(&self, mut pointer: Operand) -> Operand {
        let leads_on = |inst: &&Inst| inst.is_access_chain() || inst.op == Op::CopyObject;
        while let Some(inst) = pointer.local().map(|id| &self[id]).filter(leads_on) {
            pointer = inst.args[0];
        }
        pointer
    }

    /// Makes `id` a copy of `value`. A decorated copy stays, so a deferred error is not lost.
    pub fn replace(&mut self, id: InstId, value: Operand) {
        let value = self.resolve(value);
        self[id].change(Op::CopyObject, operands![value]);
    }

    pub fn remove(&mut self, id: InstId) {
        self[id].change(Op::Nop, operands![]);
    }

    /// Follows copies to the value itself.
    pub fn resolve(&self, mut value: Operand) -> Operand {
        while let Some(copy) = self.defined_by(value, Op::CopyObject) {
            value = copy.args[0];
        }
        value
    }

    #[inline]
    pub fn resolve_args(&mut self, id: InstId) {
        if self[id].args.iter().any(|&arg| self.defined_by(arg, Op::CopyObject).is_some()) {
            self.resolve_copied_args(id);
        }
    }

    fn resolve_copied_args(&mut self, id: InstId) {
        for index in 0..self[id].args.len() {
            let arg = self[id].args[index];
            let value = self.resolve(arg);
            if value != arg {
                self[id].args[index] = value;
                self.shorten_copies(arg, value);
            }
        }
    }

    fn shorten_copies(&mut self, mut copy: Operand, value: Operand) {
        while let (Operand::Local(id), true) = (copy, copy != value) {
            copy = std::mem::replace(&mut self[id].args[0], value);
        }
    }

    /// A variable that is not yet in any block: see [`Self::declare`].
    pub fn new_variable(&mut self, pool: &mut Pool, holds: GlobalId, loc: Loc) -> InstId {
        let ty = pool.generic_pointer(holds);
        self.insts.push(Inst::new(Op::Variable, ty, operands![StorageClass::Function as u32], loc))
    }

    pub fn declare(&mut self, variables: impl IntoIterator<Item = InstId>) {
        self[Self::ENTRY].insts.splice(0..0, variables);
    }

    pub fn insert_before_terminator(&mut self, block: BlockId, inst: Inst) -> InstId {
        let id = self.insts.push(inst);
        let insts = &mut self[block].insts;
        insts.insert(insts.len() - 1, id);
        id
    }

    /// The block that each instruction stands in. Parameters count as the first block's.
    pub fn homes(&self) -> IndexVec<InstId, BlockId> {
        let mut homes = index_vec::index_vec![Self::ENTRY; self.insts.len()];
        for (home, block) in self.blocks.iter_enumerated() {
            block.insts.iter().for_each(|&id| homes[id] = home);
        }
        homes
    }
}

macro_rules! index_by {
    ($($id:ty => $field:ident: $item:ty),*) => {$(
        impl Index<$id> for Function {
            type Output = $item;

            fn index(&self, id: $id) -> &$item {
                &self.$field[id]
            }
        }

        impl IndexMut<$id> for Function {
            fn index_mut(&mut self, id: $id) -> &mut $item {
                &mut self.$field[id]
            }
        }
    )*};
}

index_by!(InstId => insts: Inst, BlockId => blocks: Block);
