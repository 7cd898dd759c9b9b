//! Looks up a module's definitions, names and decorations by id.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, Word};

/// What a name or a decoration applies to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Target {
    Whole(Word),
    Member(Word, u32),
}

pub(super) struct Declarations<'a> {
    definitions: HashMap<Word, &'a Instruction>,
    names: HashMap<Target, &'a str>,
    decorations: HashMap<(Target, Decoration), &'a [Operand]>,
}

impl<'a> Declarations<'a> {
    pub(super) fn new(module: &'a Module) -> Self {
        let definitions = module.types_global_values.iter().filter_map(|value| Some((value.result_id?, value)));
        let mut this = Self { definitions: definitions.collect(), names: HashMap::new(), decorations: HashMap::new() };
        for instruction in module.debug_names.iter().chain(&module.annotations) {
            let (target, rest) = match &instruction.operands[..] {
                [Operand::IdRef(id), Operand::LiteralBit32(member), rest @ ..] => (Target::Member(*id, *member), rest),
                [Operand::IdRef(id), rest @ ..] => (Target::Whole(*id), rest),
                _ => continue,
            };
            match rest {
                [Operand::LiteralString(name)] if !name.is_empty() => {
                    this.names.entry(target).or_insert(name);
                }
                [Operand::Decoration(decoration), operands @ ..] => {
                    this.decorations.insert((target, *decoration), operands);
                }
                _ => {}
            }
        }
        this
    }

    pub(super) fn definition(&self, id: Word) -> Result<&'a Instruction, String> {
        self.definitions.get(&id).copied().ok_or_else(|| format!("%{id} is not defined"))
    }

    pub(super) fn name(&self, target: Target) -> Option<String> {
        self.names.get(&target).map(|&name| name.to_owned())
    }

    pub(super) fn decoration(&self, target: Target, decoration: Decoration) -> Option<&'a [Operand]> {
        self.decorations.get(&(target, decoration)).copied()
    }

    pub(super) fn has(&self, target: Target, decoration: Decoration) -> bool {
        self.decoration(target, decoration).is_some()
    }

    /// The number that a decoration such as `Offset` carries.
    pub(super) fn literal(&self, target: Target, decoration: Decoration) -> Option<u32> {
        match self.decoration(target, decoration)? {
            [Operand::LiteralBit32(value)] => Some(*value),
            _ => None,
        }
    }

    /// The bits of a scalar constant, or of a spec constant's default.
    pub(super) fn integer(&self, id: Word) -> Option<u64> {
        let constant = self.definitions.get(&id)?;
        match (constant.class.opcode, &constant.operands[..]) {
            (Op::Constant | Op::SpecConstant, [Operand::LiteralBit32(value)]) => Some(u64::from(*value)),
            (Op::Constant | Op::SpecConstant, [Operand::LiteralBit64(value)]) => Some(*value),
            _ => None,
        }
    }
}

pub(super) fn id_operand(instruction: &Instruction, index: usize) -> Result<Word, String> {
    match instruction.operands.get(index) {
        Some(Operand::IdRef(id)) => Ok(*id),
        _ => Err(malformed(instruction)),
    }
}

pub(super) fn literal_operand(instruction: &Instruction, index: usize) -> Result<u32, String> {
    match instruction.operands.get(index) {
        Some(Operand::LiteralBit32(value)) => Ok(*value),
        _ => Err(malformed(instruction)),
    }
}

fn malformed(instruction: &Instruction) -> String {
    format!("an Op{} is malformed", instruction.class.opname)
}
