//! Decodes source locations: from an object's tables, or from a raw module's instructions.

use super::Loader;
use crate::binary::{Malformed, Words};
use crate::ir::{Loc, Op, SourceRange, Text};

/// The front end's instructions that set and clear the location.
const SET_LOCATION: u32 = 0;
const CLEAR_LOCATION: u32 = 1;

/// Where the next instruction's location comes from.
pub(super) enum Cursor<'a> {
    /// A position in the object's table.
    Stored(usize),
    Raw {
        current: Loc,
        pending: Option<Words<'a>>,
    },
}

impl<'a> Cursor<'a> {
    /// Takes note of an `OpLine`, an `OpNoLine` or a debug instruction of the front end.
    pub(super) fn observe(&mut self, inst: Words<'a>) {
        if let Self::Raw { current, pending } = self {
            let custom = inst.operand(3).ok().filter(|_| inst.is(Op::ExtInst));
            if inst.is(Op::Line) || custom == Some(SET_LOCATION) {
                *pending = Some(inst);
            } else if inst.is(Op::NoLine) || custom == Some(CLEAR_LOCATION) {
                (*current, *pending) = (Loc::UNKNOWN, None);
            }
        }
    }
}

impl<'a> Loader<'a> {
    /// A cursor whose first location is the function's own. `noted` is that location in a raw module.
    pub(super) fn location_cursor(
        &mut self,
        function: u32,
        noted: Option<(&str, SourceRange)>,
    ) -> Result<Cursor<'a>, Malformed> {
        let input = self.input();
        if input.is_object() {
            return Ok(Cursor::Stored(
                input.entry(&input.metadata.tables.function_locations, function as usize)? as usize
            ));
        }
        let pool = &mut self.program.pool;
        let current = noted.map_or(Loc::UNKNOWN, |(file, range)| {
            let file = pool.text(file);
            pool.source_location(file, range)
        });
        Ok(Cursor::Raw { current, pending: None })
    }

    pub(super) fn next_location(&mut self, cursor: &mut Cursor) -> Result<Loc, Malformed> {
        match cursor {
            Cursor::Stored(position) => {
                *position += 1;
                let number = self.input().entry(&self.input().metadata.tables.inst_locations, *position - 1)?;
                self.stored_location(number, 0)
            }
            Cursor::Raw { current, pending } => {
                if let Some(inst) = pending.take() {
                    *current = self.raw_location(inst)?;
                }
                Ok(*current)
            }
        }
    }

    fn raw_location(&mut self, inst: Words) -> Result<Loc, Malformed> {
        let (file, [line, end_line, column, end_column]) = match *inst.operands() {
            [file, line, column] => (file, [line, line, column, column]),
            [_, _, _, _, file, line, end_line, column, end_column] => {
                let [a, b, c, d] = [line, end_line, column, end_column].map(|id| self.literal_of(id));
                (file, [a?, b?, c?, d?])
            }
            _ => return Err("a source location is malformed".into()),
        };
        let file = self.text(file)?;
        Ok(self.program.pool.source_location(file, SourceRange { line, column, end_line, end_column }))
    }

    /// Reads a constant in place: line and column numbers would only crowd the pool.
    pub(super) fn literal_of(&self, id: u32) -> Result<u32, Malformed> {
        self.input().instruction(self.input().definition(id)?.ok_or("a source location is malformed")?)?.operand(2)
    }

    pub(super) fn text(&mut self, id: u32) -> Result<Text, Malformed> {
        let string = self.global(id)?;
        let string = &self.program.pool[string];
        let text = string.args.first().and_then(|text| text.literal()).filter(|_| string.op == Op::String);
        Ok(Text::from_raw(text.ok_or_else(|| format!("id {id} is not a string"))?))
    }

    pub(super) fn stored_location(&mut self, number: u32, depth: u8) -> Result<Loc, Malformed> {
        let Some(record) = (number as usize).checked_sub(1) else { return Ok(Loc::UNKNOWN) };
        if let Some(&loc) = self.locations.get(&(self.at, number)) {
            return Ok(loc);
        }
        if depth > Loc::MAX_FRAMES {
            return Err("it is corrupted: a location contains itself".into());
        }
        let input = self.input();
        let [a, b, c, d, e] =
            [0, 1, 2, 3, 4].map(|field| input.entry(&input.metadata.tables.locations, 5 * record + field));
        let loc = match [a?, b?, c?, d?, e?] {
            [0, inner, callee, call, _] => {
                let (inner, call) = (self.stored_location(inner, depth + 1)?, self.stored_location(call, depth + 1)?);
                let callee = self.text(callee)?;
                self.program.pool.inlined_location(inner, callee, call)
            }
            [file, line, column, end_line, end_column] => {
                let file = self.text(file)?;
                self.program.pool.source_location(file, SourceRange { line, column, end_line, end_column })
            }
        };
        self.locations.insert((self.at, number), loc);
        Ok(loc)
    }
}
