//! Decodes what named variables hold: from an object's tables, or from a raw module's notes.

use super::Loader;
use crate::binary::{Malformed, Words};
use crate::ir::{Binding, Function, Held, InstId, Op, Operand, Resident, Variable};
use crate::object::variables::{KINDS, from_entries, kinds};

/// The front end's instructions: that a variable has a value from here on, and that it lives in an `OpVariable`.
pub(super) const VALUE: u32 = 5;
pub(super) const MEMORY: u32 = 6;

const MALFORMED: &str = "the record of a named variable is malformed";

impl Loader<'_> {
    /// `next` is the instruction after the note.
    pub(super) fn raw_variable(&mut self, function: &mut Function, next: InstId, note: Words) -> Result<(), Malformed> {
        let &[_, _, _, kind, description, ty, offset, value] = note.operands() else { return Err(MALFORMED.into()) };
        let variable = Variable { description: self.text(description)?, ty: self.text(ty)?, function: function.loc };
        let (offset, value) = (self.literal_of(offset)?, self.operand(value)?);
        let pool = &self.program.pool;
        match value {
            _ if next >= function.insts.len() => return Err(MALFORMED.into()),
            Operand::Local(memory) if kind == MEMORY && function[memory].op == Op::Variable => {
                function.variables.residents.push(Resident { variable, offset, memory })
            }
            _ if kind == MEMORY => {}
            _ => function.variables.append(next, variable.bind(pool, offset, function.type_of(pool, value), value)),
        }
        Ok(())
    }

    /// Needs the function's instructions numbered as they stand in the object.
    pub(super) fn stored_variables(&mut self, function: &mut Function, id: u32) -> Result<(), Malformed> {
        let input = self.input();
        let tables = &input.metadata.tables;
        if tables.function_bindings.is_empty() {
            return Ok(());
        }
        let start @ 1.. = input.entry(&tables.function_bindings, id as usize)? as usize else { return Ok(()) };
        let length = input.entry(&tables.bindings, start - 1)? as usize;
        let run = (start..start + length).map(|at| input.entry(&tables.bindings, at));
        let numbers = from_entries(&run.collect::<Result<Vec<_>, _>>()?);
        let count = function.insts.len() as u64;
        let inst = |position: u64| (position < count).then(|| InstId::new(position as usize)).ok_or(MALFORMED);
        let (mut rest, mut position) = (&numbers[..], 0_u64);
        while let Some(&[head, variable, offset, step]) = rest.split_off(..4) {
            let (variable, offset) = (self.stored_variable(variable as u32)?, offset as u32);
            let mut next = || rest.split_off_first().copied().ok_or(MALFORMED);
            position = position.saturating_add(step);
            let held = match head % KINDS {
                kinds::RESIDENT => {
                    function.variables.residents.push(Resident { variable, offset, memory: inst(next()?)? });
                    continue;
                }
                kinds::BITS => Held::Bits(next()?),
                kind @ (kinds::VALUE | kinds::PART) => {
                    let value = inst(position.wrapping_sub(next()?))?;
                    let depth = if kind == kinds::PART { next()? } else { 0 };
                    Held::Value(value, (0..depth).map(|_| next().map(|index| index as u32)).collect::<Result<_, _>>()?)
                }
                _ => Held::Unknown,
            };
            let size = (head / KINDS) as u32;
            function.variables.append(inst(position)?, vec![Binding { variable, offset, size, held }]);
        }
        Ok(())
    }

    fn stored_variable(&mut self, number: u32) -> Result<Variable, Malformed> {
        let input = self.input();
        let field = |field| input.entry(&input.metadata.tables.variables, 3 * number as usize + field);
        let (description, ty) = (self.text(field(0)?)?, self.text(field(1)?)?);
        Ok(Variable { description, ty, function: self.stored_location(field(2)?, 0)? })
    }
}
