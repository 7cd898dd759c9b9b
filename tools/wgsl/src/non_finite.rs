//! WGSL has no literal for an infinity or a NaN, and no constant expression may give one. So each function that uses
//! such a constant makes it at run time, from bits in a private variable.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Op, StorageClass, Word};

struct Rewriter {
    globals: Vec<Instruction>,
    next_id: Word,
    /// The scalars, and the composites that hold one.
    constants: HashMap<Word, Instruction>,
    /// From a scalar to the variable with its bits as an `f32`.
    variables: HashMap<Word, Word>,
}

/// The start of one function.
#[derive(Default)]
struct Prologue {
    code: Vec<Instruction>,
    made: HashMap<Word, Word>,
}

pub fn compute_at_run_time(module: &mut Module) {
    let Some(header) = &mut module.header else { return };
    let (constants, variables) = Default::default();
    let mut this = Rewriter { globals: Vec::new(), next_id: header.bound, constants, variables };
    let (mut scalars, mut stores) = (Vec::new(), Vec::new());
    for mut global in std::mem::take(&mut module.types_global_values) {
        let bits = this.non_finite_bits(&global);
        scalars.extend(global.result_id.zip(bits));
        if bits.is_some() || global.class.opcode == Op::ConstantComposite && this.is_used_by(&global) {
            this.constants.extend(global.result_id.zip(Some(global)));
        } else {
            stores.extend(this.take_initializer(&mut global));
            this.globals.push(global);
        }
    }
    for (constant, bits) in scalars {
        let (word, private) = (this.word(), Operand::StorageClass(StorageClass::Private));
        let pointer = this.global(Op::TypePointer, None, vec![private.clone(), Operand::IdRef(word)]);
        let bits = this.global(Op::Constant, Some(word), vec![Operand::LiteralBit32(bits)]);
        let variable = this.add_global(Op::Variable, Some(pointer), vec![private, Operand::IdRef(bits)]);
        this.variables.insert(constant, variable);
    }

    for function in &mut module.functions {
        let is_entry = module.entry_points.iter().any(|entry| entry.operands[1].id_ref_any() == function.def_id());
        let Some(first) = function.blocks.first_mut() else { continue };
        let start = first.instructions.iter().rposition(|it| it.class.opcode == Op::Variable).map_or(0, |at| at + 1);
        let mut first_stores = if is_entry { stores.clone() } else { Vec::new() };
        first_stores.extend(first.instructions.iter_mut().filter_map(|variable| this.take_initializer(variable)));
        first.instructions.splice(start..start, first_stores);

        let mut prologue = Prologue::default();
        for instruction in function.blocks.iter_mut().flat_map(|block| &mut block.instructions) {
            this.replace_in(&mut instruction.operands, &mut prologue);
        }
        function.blocks[0].instructions.splice(start..start, prologue.code);
    }
    header.bound = this.next_id;
    module.types_global_values = this.globals;
}

impl Rewriter {
    fn width(&self, ty: Option<Word>) -> Option<u32> {
        let ty = self.globals.iter().find(|it| it.result_id == ty).filter(|it| it.class.opcode == Op::TypeFloat)?;
        Some(ty.operands[0].unwrap_literal_bit32())
    }

    /// Those of the `f32` that converts to the constant.
    fn non_finite_bits(&self, constant: &Instruction) -> Option<u32> {
        let (Op::Constant, [literal]) = (constant.class.opcode, &constant.operands[..]) else { return None };
        match (literal, self.width(constant.result_type)?) {
            (&Operand::LiteralBit32(bits), 32) if !f32::from_bits(bits).is_finite() => Some(bits),
            (&Operand::LiteralBit64(bits), 64) if !f64::from_bits(bits).is_finite() => {
                Some((f64::from_bits(bits) as f32).to_bits())
            }
            _ => None,
        }
    }

    fn is_used_by(&self, instruction: &Instruction) -> bool {
        instruction.operands.iter().filter_map(Operand::id_ref_any).any(|id| self.constants.contains_key(&id))
    }

    /// Returns the store that replaces it.
    fn take_initializer(&self, variable: &mut Instruction) -> Option<Instruction> {
        let id = variable.result_id.filter(|_| variable.class.opcode == Op::Variable && self.is_used_by(variable))?;
        Some(Instruction::new(Op::Store, None, None, vec![Operand::IdRef(id), variable.operands.pop()?]))
    }

    fn replace_in(&mut self, operands: &mut [Operand], prologue: &mut Prologue) {
        for id in operands.iter_mut().filter_map(Operand::id_ref_any_mut) {
            if let Some(&made) = prologue.made.get(id) {
                *id = made;
            } else if let Some(constant) = self.constants.get(id).cloned() {
                let made = self.make(constant, prologue);
                prologue.made.insert(std::mem::replace(id, made), made);
            }
        }
    }

    fn make(&mut self, mut constant: Instruction, prologue: &mut Prologue) -> Word {
        let ty = constant.result_type;
        let Some(&variable) = constant.result_id.and_then(|id| self.variables.get(&id)) else {
            self.replace_in(&mut constant.operands, prologue);
            return self.emit(prologue, Op::CompositeConstruct, ty, constant.operands);
        };
        let (word, single) = (self.word(), Some(self.global(Op::TypeFloat, None, vec![Operand::LiteralBit32(32)])));
        let bits = self.emit(prologue, Op::Load, Some(word), vec![Operand::IdRef(variable)]);
        let value = self.emit(prologue, Op::Bitcast, single, vec![Operand::IdRef(bits)]);
        if ty == single { value } else { self.emit(prologue, Op::FConvert, ty, vec![Operand::IdRef(value)]) }
    }

    fn word(&mut self) -> Word {
        self.global(Op::TypeInt, None, vec![Operand::LiteralBit32(32), Operand::LiteralBit32(0)])
    }

    fn global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        let is_it = |it: &&Instruction| it.class.opcode == op && it.result_type == ty && it.operands == operands;
        let found = self.globals.iter().find(is_it).and_then(|it| it.result_id);
        found.unwrap_or_else(|| self.add_global(op, ty, operands))
    }

    fn add_global(&mut self, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        self.globals.push(Instruction::new(op, ty, Some(self.next_id), operands));
        self.next_id += 1;
        self.next_id - 1
    }

    fn emit(&mut self, prologue: &mut Prologue, op: Op, ty: Option<Word>, operands: Vec<Operand>) -> Word {
        prologue.code.push(Instruction::new(op, ty, Some(self.next_id), operands));
        self.next_id += 1;
        self.next_id - 1
    }
}
