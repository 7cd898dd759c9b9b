//! Rust types, from the front end's JSON, and which number of one lies at which bytes.

use super::{Debug, Writer};
use crate::ir::{GlobalId, Op, Pool, Text};
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::rc::Rc;

/// Of a longer array, only so many elements are shown unless it is in memory.
const MAX_ELEMENTS: u32 = 64;
const MAX_NUMBERS: usize = 1024;
const MAX_MEMBERS: usize = 4096;

#[derive(Deserialize)]
#[serde(untagged)]
enum Type {
    Number(String),
    /// Count, stride and element.
    Array(u32, u32, Box<Type>),
    /// Name, size, and each member's name, offset and type.
    Struct(String, u32, Vec<(String, u32, Type)>),
}

/// As the instruction set numbers them.
#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Boolean = 2,
    Float = 3,
    Signed = 4,
    Unsigned = 6,
}

pub struct Number {
    pub offset: u32,
    pub size: u32,
    pub encoding: Encoding,
    /// The members and elements that lead to it.
    pub path: Vec<u32>,
}

pub struct Declared {
    pub id: u32,
    pub numbers: Vec<Number>,
    ty: Type,
}

#[derive(Default)]
pub struct Types(FxHashMap<Text, Option<Rc<Declared>>>);

impl Types {
    /// A type must name a source, and gets the file of its first variable.
    pub fn declare(&mut self, out: &mut Writer, json: Text, file: Text) -> Option<Rc<Declared>> {
        let declare = || {
            let mut ty: Type = serde_json::from_str(&out.declared.program.pool[json]).ok()?;
            ty.split_integers(if out.wide(Op::TypeInt).is_some() { 8 } else { 4 });
            let mut numbers = Vec::new();
            ty.find_numbers(0, &mut Vec::new(), &mut numbers);
            Some(Rc::new(Declared { id: ty.declare(out, file), numbers, ty }))
        };
        self.0.entry(json).or_insert_with(declare).clone()
    }
}

/// The encoding and the size in bytes.
fn parse_number(name: &str) -> (Encoding, u32) {
    let bits = name.get(1..).and_then(|bits| bits.parse().ok()).filter(|bits| [8, 16, 64, 128].contains(bits));
    match (name.chars().next(), bits.unwrap_or(32_u32) / 8) {
        (Some('b'), _) => (Encoding::Boolean, 1),
        (Some('f'), size) => (Encoding::Float, size),
        (Some('i'), size) => (Encoding::Signed, size),
        (_, size) => (Encoding::Unsigned, size),
    }
}

impl Type {
    fn size(&self) -> u32 {
        match self {
            Self::Number(name) => parse_number(name).1,
            Self::Array(count, stride, _) => count.saturating_mul(*stride),
            Self::Struct(_, size, _) => *size,
        }
    }

    /// Shows an integer that is wider than any in the module as the words that stand for it.
    fn split_integers(&mut self, widest: u32) {
        match self {
            Self::Number(name) => {
                if let (Encoding::Signed | Encoding::Unsigned, size) = parse_number(name)
                    && size > widest
                {
                    let word = |index| (format!("word{index}"), 4 * index, Self::Number("u32".into()));
                    *self = Self::Struct(name.clone(), size, (0..size / 4).map(word).collect());
                }
            }
            Self::Array(.., element) => element.split_integers(widest),
            Self::Struct(.., members) => {
                members.truncate(MAX_MEMBERS);
                members.iter_mut().for_each(|member| member.2.split_integers(widest));
            }
        }
    }

    /// Each with its offset.
    fn parts(&self) -> Vec<(u32, &Self)> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Array(count, stride, element) => {
                (0..MAX_ELEMENTS.min(*count)).map(|index| (index.saturating_mul(*stride), &**element)).collect()
            }
            Self::Struct(.., members) => members.iter().map(|(_, offset, ty)| (*offset, ty)).collect(),
        }
    }

    fn has_numbers(&self) -> bool {
        match self {
            Self::Number(_) => true,
            Self::Array(count, _, element) => *count > 0 && element.has_numbers(),
            Self::Struct(.., members) => members.iter().any(|member| member.2.has_numbers()),
        }
    }

    fn find_numbers(&self, offset: u32, path: &mut Vec<u32>, found: &mut Vec<Number>) {
        if let Self::Number(name) = self {
            let (encoding, size) = parse_number(name);
            found.push(Number { offset, size, encoding, path: path.clone() });
        }
        for (index, (start, part)) in (0..).zip(self.parts()) {
            if found.len() < MAX_NUMBERS && part.has_numbers() {
                path.push(index);
                part.find_numbers(offset.saturating_add(start), path, found);
                path.pop();
            }
        }
    }

    fn declare(&self, out: &mut Writer, file: Text) -> u32 {
        const STRUCTURE: u32 = 1;
        const IS_PUBLIC: u32 = 3;
        let (zero, source, unit) = (out.word(0), out.file(Some(file)).source, out.file(Some(file)).unit);
        let bits = |out: &mut Writer, bytes: u32| out.word(bytes.saturating_mul(8));
        match self {
            Self::Number(name) => {
                let operands = [out.string(name), bits(out, self.size()), out.word(parse_number(name).0 as u32), zero];
                out.share(Debug::DebugTypeBasic, &operands)
            }
            Self::Array(count, _, element) => {
                let operands = [element.declare(out, file), out.word(*count)];
                out.share(Debug::DebugTypeArray, &operands)
            }
            Self::Struct(name, size, members) => {
                let (name, flags) = (out.string(name), out.word(IS_PUBLIC));
                let mut operands =
                    vec![name, out.word(STRUCTURE), source, zero, zero, unit, name, bits(out, *size), flags];
                for (name, offset, ty) in members {
                    let [name, id, offset, size] =
                        [out.string(name), ty.declare(out, file), bits(out, *offset), bits(out, ty.size())];
                    operands
                        .push(out.share(Debug::DebugTypeMember, &[name, id, source, zero, zero, offset, size, flags]));
                }
                out.share(Debug::DebugTypeComposite, &operands)
            }
        }
    }

    /// Whether memory of the type `ty` has the same parts. Narrow integers may have been widened.
    fn is_shaped_like(&self, pool: &Pool, ty: GlobalId) -> bool {
        match self {
            Self::Number(_) => pool.is_scalar(ty) && [self.size(), self.size().max(4)].contains(&pool.extent(ty)),
            Self::Array(count, _, element) => {
                let has_elements = pool.element_type(ty).is_some_and(|own| element.is_shaped_like(pool, own));
                has_elements && pool.member_count(ty) == Some(*count)
            }
            Self::Struct(.., members) => {
                pool.member_count(ty) == Some(members.len() as u32)
                    && members.iter().zip(pool.members(ty)).all(|(member, (_, ty))| member.2.is_shaped_like(pool, ty))
            }
        }
    }
}

impl Declared {
    /// The path to the part at `offset` that memory of the type `ty` can stand for.
    pub fn part_like(&self, pool: &Pool, ty: GlobalId, mut offset: u32) -> Option<Vec<u32>> {
        let (mut part, mut path) = (&self.ty, Vec::new());
        while offset > 0 || !part.is_shaped_like(pool, ty) {
            let holds = |(_, (start, part)): &(u32, (u32, &Type))| *start <= offset && offset - start < part.size();
            let (index, (start, inner)) = (0..).zip(part.parts()).find(holds)?;
            path.push(index);
            (part, offset) = (inner, offset - start);
        }
        Some(path)
    }
}
