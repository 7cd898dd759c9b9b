//! The tables that let one function be read without the others. A raw module is scanned for them;
//! an object stores the result of the same scan.

use crate::binary::grammar::{self, Section};
use crate::binary::{self, HEADER_WORDS, Malformed, Words};
use crate::ir::Op;
use rspirv::spirv::{Decoration, LinkageType};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// Where each table lies in the one array of entries. Offsets in them count words of the body.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tables {
    /// By id, for globals and functions: the offset plus one, or zero.
    pub definitions: Range<usize>,
    /// Pairs of a target and the offset of a name or decoration, sorted.
    pub annotations: Range<usize>,
    /// Pairs of a symbol's hash and its function's id, sorted.
    pub exports: Range<usize>,
    /// By function id: where its run of `inst_locations` starts.
    pub function_locations: Range<usize>,
    /// For a function and then each of its instructions: a location's number plus one, or zero.
    pub inst_locations: Range<usize>,
    /// Five entries each: file, line, column, end line, end column; or zero, inner, callee, call, zero.
    pub locations: Range<usize>,
    /// By function id: where its run of `bindings` starts, plus one. Older objects lack this table and the next two.
    #[serde(default)]
    pub function_bindings: Range<usize>,
    #[serde(default)]
    pub bindings: Range<usize>,
    /// Three entries each: description, type, and the location of its function.
    #[serde(default)]
    pub variables: Range<usize>,
}

#[derive(Default)]
pub struct Scan {
    pub tables: Tables,
    pub entries: Vec<u32>,
    pub function_count: usize,
    /// Whether a function holds what belongs outside, which the tables then miss: see [`hoist`].
    pub has_strays: bool,
}

impl Scan {
    pub fn append(&mut self, table: &[u32]) -> Range<usize> {
        self.entries.extend_from_slice(table);
        self.entries.len() - table.len()..self.entries.len()
    }
}

pub fn symbol_hash(symbol: &str) -> u32 {
    crc32fast::hash(symbol.as_bytes()) >> 5
}

/// The symbol of a `LinkageAttributes` decoration, and whether it is an import.
pub fn linkage(inst: Words<'_>) -> Result<Option<(&str, bool)>, Malformed> {
    if !inst.is(Op::Decorate) || inst.operand(1)? != Decoration::LinkageAttributes as u32 {
        return Ok(None);
    }
    let (symbol, rest) = binary::string(inst.operands_from(2))?;
    Ok(Some((symbol, rest == [LinkageType::Import as u32])))
}

pub fn scan(body: &[u32], bound: u32) -> Result<Scan, Malformed> {
    let mut scan = Scan::default();
    let (mut definitions, mut annotations, mut exports) = (Vec::new(), Vec::new(), Vec::new());
    let (mut offset, mut in_function) = (0, false);
    while offset < body.len() {
        let inst = Words::at(body, offset)?;
        let shape = grammar::lookup(inst.opcode())?;
        if in_function {
            in_function = !inst.is(Op::FunctionEnd);
            scan.has_strays |= shape.section != Section::Functions;
        } else {
            match shape.grammar.opcode {
                Op::Name
                | Op::MemberName
                | Op::Decorate
                | Op::DecorateString
                | Op::MemberDecorate
                | Op::MemberDecorateString
                | Op::DecorateId => {
                    annotations.push([inst.operand(0)?, offset as u32]);
                    if let Some((symbol, false)) = linkage(inst)? {
                        exports.push([symbol_hash(symbol), inst.operand(0)?]);
                    }
                }
                Op::DecorationGroup => return Err("it has decoration groups, which are not supported".into()),
                _ if shape.has_result => {
                    let id = inst.operand(usize::from(shape.has_type))?;
                    if id >= bound {
                        return Err(format!("id {id} is not below the bound in its header, {bound}"));
                    }
                    definitions.resize(definitions.len().max(id as usize + 1), 0);
                    definitions[id as usize] = offset as u32 + 1;
                    in_function = inst.is(Op::Function);
                    scan.function_count += usize::from(in_function);
                }
                _ => {}
            }
        }
        offset += inst.length();
    }
    if in_function {
        return Err("it is truncated".into());
    }
    let is_function = |offset: &u32| *offset > 0 && body[*offset as usize - 1] & 0xffff == Op::Function as u32;
    exports.retain(|&[_, id]| definitions.get(id as usize).is_some_and(is_function));
    exports.sort_unstable();
    annotations.sort_unstable();
    scan.tables.definitions = scan.append(&definitions);
    scan.tables.annotations = scan.append(annotations.as_flattened());
    scan.tables.exports = scan.append(exports.as_flattened());
    Ok(scan)
}

/// Sorts a module's instructions into their sections. The front end leaves those of an `asm!` block
/// where they were written, instruction sets and decorations too.
pub fn hoist(module: &[u32]) -> Vec<u32> {
    let mut sections = [module[..HEADER_WORDS].to_vec(), Vec::new(), Vec::new()];
    let mut in_functions = false;
    for (offset, inst) in binary::instructions(module, HEADER_WORDS) {
        in_functions |= inst.is(Op::Function);
        // A global variable keeps its place, so it comes before a constant that `asm!` declared for it.
        let section = match grammar::lookup(inst.opcode()) {
            _ if inst.is(Op::Variable) && !in_functions => Section::Declarations,
            shape => shape.map_or(Section::Functions, |shape| shape.section),
        };
        sections[section as usize].extend_from_slice(&module[offset..][..inst.length()]);
    }
    sections.concat()
}
