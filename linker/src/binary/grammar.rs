//! Which words of an instruction are ids, from `rspirv`'s grammar tables.

use super::Malformed;
use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, LogicalOperand, OperandKind as Kind, OperandQuantifier};
use rspirv::spirv::MemoryAccess;
use rspirv::spirv::Op;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub struct Shape {
    pub grammar: &'static Instruction<'static>,
    pub has_type: bool,
    pub has_result: bool,
    pub section: Section,
}

/// Where in a module an opcode belongs.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Section {
    /// From the capabilities to the execution modes.
    Front,
    /// Strings, names, decorations, types and constants.
    Declarations,
    /// Variables and undefined values may also stand among the declarations.
    Functions,
}

fn section(op: Op) -> Section {
    match op {
        Op::Capability | Op::Extension | Op::ExtInstImport | Op::MemoryModel => Section::Front,
        Op::EntryPoint | Op::ExecutionMode | Op::ExecutionModeId => Section::Front,
        Op::Line | Op::NoLine => Section::Functions,
        _ if op.is_type() || op.is_constant() || op.is_annotation() || op.is_debug() => Section::Declarations,
        _ => Section::Functions,
    }
}

/// `rspirv` searches its table for each opcode; this one is indexed.
static SHAPES: LazyLock<Vec<Option<Shape>>> = LazyLock::new(|| {
    let mut shapes = Vec::new();
    for grammar in INSTRUCTION_TABLE.iter() {
        let has = |kind| grammar.operands.iter().any(|operand| operand.kind == kind);
        let opcode = grammar.opcode as usize;
        shapes.resize(shapes.len().max(opcode + 1), None);
        shapes[opcode].get_or_insert(Shape {
            grammar,
            has_type: has(Kind::IdResultType),
            has_result: has(Kind::IdResult),
            section: section(grammar.opcode),
        });
    }
    shapes
});

pub fn lookup(opcode: u32) -> Result<Shape, Malformed> {
    SHAPES.get(opcode as usize).copied().flatten().ok_or_else(|| format!("opcode {opcode} is unknown"))
}

pub fn shape(op: Op) -> Shape {
    lookup(op as u32).expect("the grammar has every `Op`")
}

pub fn is_id(kind: Kind) -> bool {
    matches!(kind, Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics)
}

impl Shape {
    /// The number of words that the result type and result id take.
    pub fn prefix(self) -> usize {
        usize::from(self.has_type) + usize::from(self.has_result)
    }

    fn operands(self) -> &'static [LogicalOperand] {
        &self.grammar.operands[self.prefix()..]
    }

    /// Calls `visit` with each word after the prefix and its kind. `wide` says that the cases of a
    /// switch take two words.
    pub fn classify(
        self,
        mut words: &[u32],
        wide: bool,
        mut visit: impl FnMut(Kind, u32) -> Result<(), Malformed>,
    ) -> Result<(), Malformed> {
        let name = self.grammar.opname;
        let mut take = |words: &mut &[u32], kind| {
            let word = *words.split_off_first().ok_or_else(|| format!("Op{name} lacks an operand"))?;
            visit(kind, word).map(|()| word)
        };
        for operand in self.operands() {
            let mut required = operand.quantifier == OperandQuantifier::One;
            while std::mem::take(&mut required) || !words.is_empty() {
                let rest = |kind, words: &[u32]| (kind, words.len());
                let (following, count) = match operand.kind {
                    Kind::PairIdRefIdRef => (Kind::IdRef, 2),
                    Kind::PairIdRefLiteralInteger => {
                        take(&mut words, Kind::IdRef).map(|_| (Kind::LiteralInteger, 1))?
                    }
                    Kind::PairLiteralIntegerIdRef => {
                        (0..=usize::from(wide)).try_for_each(|_| take(&mut words, Kind::LiteralInteger).map(drop))?;
                        (Kind::IdRef, 1)
                    }
                    Kind::LiteralString => (Kind::LiteralString, super::string_bytes(words)?.len() / 4 + 1),
                    Kind::MemoryAccess => {
                        let access = MemoryAccess::from_bits_truncate(take(&mut words, Kind::MemoryAccess)?);
                        if access.contains(MemoryAccess::ALIGNED) {
                            take(&mut words, Kind::LiteralInteger)?;
                        }
                        let scoped =
                            access & (MemoryAccess::MAKE_POINTER_AVAILABLE | MemoryAccess::MAKE_POINTER_VISIBLE);
                        (Kind::IdScope, scoped.bits().count_ones() as usize)
                    }
                    kind => {
                        let word = take(&mut words, kind)?;
                        match kind {
                            Kind::LiteralContextDependentNumber | Kind::LoopControl => {
                                rest(Kind::LiteralInteger, words)
                            }
                            Kind::ImageOperands | Kind::TensorAddressingOperands => rest(Kind::IdRef, words),
                            Kind::LiteralSpecConstantOpInteger => {
                                let operands = lookup(word)?.operands();
                                let ids = match operands.last().map(|last| last.kind) {
                                    Some(Kind::LiteralInteger) => operands.len() - 1,
                                    _ => words.len(),
                                };
                                (0..ids).try_for_each(|_| take(&mut words, Kind::IdRef).map(drop))?;
                                rest(Kind::LiteralInteger, words)
                            }
                            _ => (kind, 0),
                        }
                    }
                };
                (0..count).try_for_each(|_| take(&mut words, following).map(drop))?;
                if operand.quantifier != OperandQuantifier::ZeroOrMore {
                    break;
                }
            }
        }
        if words.is_empty() { Ok(()) } else { Err(format!("Op{name} has too many operands")) }
    }
}
