//! The SPIR-V module under construction: its sections as words, with types and constants interned.

use rspirv::spirv::{self, Decoration, Op, StorageClass};
use rustc_data_structures::fx::FxHashMap;
use rustc_span::Symbol;
use std::rc::Rc;

pub type Id = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(pub Id);

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Value {
    pub id: Id,
    pub ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Member {
    pub ty: Type,
    pub offset: u32,
    pub name: Option<Symbol>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Bool,
    Int {
        width: u32,
        signed: bool,
    },
    Float(u32),
    /// An untyped pointer.
    Address,
    Pointer(Type),
    Vector(Type, u32),
    Matrix(Type, u32),
    /// Without a count it is unsized. An array of descriptors has no stride.
    Array {
        element: Type,
        count: Option<u32>,
        stride: Option<u32>,
    },
    Struct {
        members: Rc<[Member]>,
        name: Option<Symbol>,
    },
    /// The struct that Vulkan wants around a buffer's contents.
    Block(Type),
    /// An image, a function's type or the like: its opcode and operands.
    Opaque(Op, Rc<[u32]>),
}

/// The instruction sets that `spirv-ld` defines.
pub mod sets {
    pub const GLSL: &str = "GLSL.std.450";
    pub const NOTES: &str = "NonSemantic.spirv-ld.Panic";
    pub const LOCATION: u32 = 0;
    pub const PANIC: u32 = 4;
    pub const VALUE: u32 = 5;
    pub const MEMORY: u32 = 6;
    pub const ADDRESS: &str = "NonSemantic.spirv-ld.Address";
    pub const WITHIN: u32 = 0;
    pub const DISTANCE: u32 = 1;
    pub const ERROR: &str = "NonSemantic.spirv-ld.Error";
}

/// The longest string that fits one instruction beside a few other operands.
pub const MAX_STRING_BYTES: usize = 4 * 0xfff0;

pub fn push(words: &mut Vec<u32>, op: Op, parts: &[&[u32]]) {
    let length = 1 + parts.iter().map(|part| part.len()).sum::<usize>();
    words.push((length as u32) << 16 | op as u32);
    parts.iter().for_each(|part| words.extend_from_slice(part));
}

pub fn string_words(text: &str) -> Vec<u32> {
    let text = text[..text.floor_char_boundary(MAX_STRING_BYTES)].replace('\0', " ") + "\0\0\0\0";
    text.as_bytes().as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

#[derive(Default)]
pub struct Module {
    last_id: Id,
    pub capabilities: Vec<u32>,
    pub extensions: Vec<u32>,
    imported_sets: Vec<u32>,
    pub entry_points: Vec<u32>,
    pub execution_modes: Vec<u32>,
    pub strings: Vec<u32>,
    names: Vec<u32>,
    pub decorations: Vec<u32>,
    pub globals: Vec<u32>,
    pub imports: Vec<u32>,
    pub functions: Vec<u32>,
    types: FxHashMap<Kind, Type>,
    kinds: FxHashMap<Type, Kind>,
    constants: FxHashMap<(Op, Type, Vec<u32>), Id>,
    /// The bits of each integer and boolean constant.
    known: FxHashMap<Id, u128>,
    texts: FxHashMap<(Op, String), Id>,
}

impl Module {
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn name(&mut self, id: Id, name: &str) {
        push(&mut self.names, Op::Name, &[&[id], &string_words(name)]);
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        push(&mut self.decorations, Op::Decorate, &[&[id, decoration as u32], operands]);
    }

    /// A note to the linker. Its first letter says of which kind.
    pub fn note(&mut self, id: Id, text: &str) {
        push(
            &mut self.decorations,
            Op::DecorateString,
            &[&[id, Decoration::UserTypeGOOGLE as u32], &string_words(text)],
        );
    }

    pub fn link(&mut self, id: Id, symbol: &str, linkage: spirv::LinkageType) {
        self.decorate(id, Decoration::LinkageAttributes, &[string_words(symbol), vec![linkage as u32]].concat());
    }

    fn text(&mut self, op: Op, text: &str) -> Id {
        if let Some(&id) = self.texts.get(&(op, text.to_owned())) {
            return id;
        }
        let id = self.new_id();
        let section = if op == Op::String { &mut self.strings } else { &mut self.imported_sets };
        push(section, op, &[&[id], &string_words(text)]);
        self.texts.insert((op, text.to_owned()), id);
        id
    }

    pub fn string(&mut self, text: &str) -> Id {
        self.text(Op::String, text)
    }

    pub fn instruction_set(&mut self, name: &str) -> Id {
        self.text(Op::ExtInstImport, name)
    }

    pub fn kind(&self, ty: Type) -> &Kind {
        &self.kinds[&ty]
    }

    pub fn as_type(&self, id: Id) -> Option<Type> {
        self.kinds.contains_key(&Type(id)).then_some(Type(id))
    }

    pub fn ty(&mut self, kind: Kind) -> Type {
        if let Some(&ty) = self.types.get(&kind) {
            return ty;
        }
        let generic = StorageClass::Generic as u32;
        let (op, operands) = match kind {
            Kind::Void => (Op::TypeVoid, vec![]),
            Kind::Bool => (Op::TypeBool, vec![]),
            Kind::Int { width, signed } => (Op::TypeInt, vec![width, signed.into()]),
            Kind::Float(width) => (Op::TypeFloat, vec![width]),
            Kind::Address => (Op::TypeUntypedPointerKHR, vec![generic]),
            Kind::Pointer(pointee) => (Op::TypePointer, vec![generic, pointee.0]),
            Kind::Vector(element, count) => (Op::TypeVector, vec![element.0, count]),
            Kind::Matrix(column, count) => (Op::TypeMatrix, vec![column.0, count]),
            Kind::Array { element, count: Some(count), .. } => (Op::TypeArray, vec![element.0, self.word(count).id]),
            Kind::Array { element, count: None, .. } => (Op::TypeRuntimeArray, vec![element.0]),
            Kind::Struct { ref members, .. } => (Op::TypeStruct, members.iter().map(|member| member.ty.0).collect()),
            Kind::Block(contents) => (Op::TypeStruct, vec![contents.0]),
            Kind::Opaque(op, ref operands) => (op, operands.to_vec()),
        };
        let ty = Type(self.new_id());
        push(&mut self.globals, op, &[&[ty.0], &operands]);
        self.describe(ty.0, &kind);
        self.kinds.insert(ty, kind.clone());
        self.types.insert(kind, ty);
        ty
    }

    fn describe(&mut self, id: Id, kind: &Kind) {
        let offset = Decoration::Offset as u32;
        match kind {
            &Kind::Array { stride: Some(stride), .. } => self.decorate(id, Decoration::ArrayStride, &[stride]),
            Kind::Block(_) => {
                self.decorate(id, Decoration::Block, &[]);
                push(&mut self.decorations, Op::MemberDecorate, &[&[id, 0, offset, 0]]);
            }
            Kind::Struct { members, name } => {
                name.iter().for_each(|name| self.name(id, name.as_str()));
                for (index, member) in (0..).zip(members.iter()) {
                    push(&mut self.decorations, Op::MemberDecorate, &[&[id, index, offset, member.offset]]);
                    if let Some(name) = member.name {
                        push(&mut self.names, Op::MemberName, &[&[id, index], &string_words(name.as_str())]);
                    }
                }
            }
            _ => {}
        }
    }

    pub fn void(&mut self) -> Type {
        self.ty(Kind::Void)
    }

    pub fn bool(&mut self) -> Type {
        self.ty(Kind::Bool)
    }

    pub fn address(&mut self) -> Type {
        self.ty(Kind::Address)
    }

    /// A 128-bit integer is four words, except during arithmetic.
    pub fn unsigned(&mut self, width: u32) -> Type {
        if width == 128 {
            let word = self.unsigned(32);
            return self.ty(Kind::Vector(word, 4));
        }
        self.ty(Kind::Int { width, signed: false })
    }

    pub fn array(&mut self, element: Type, count: u32, stride: u32) -> Type {
        self.ty(Kind::Array { element, count: Some(count), stride: Some(stride) })
    }

    /// The type that stands for a stride in an untyped access chain. Without a count, any number of bytes.
    pub fn bytes(&mut self, count: Option<u32>) -> Type {
        let element = self.unsigned(8);
        self.ty(Kind::Array { element, count, stride: None })
    }

    pub fn function_type(&mut self, result: Type, parameters: &[Type]) -> Type {
        self.ty(Kind::Opaque(Op::TypeFunction, [result].iter().chain(parameters).map(|ty| ty.0).collect()))
    }

    /// Of a number or an address, in bits.
    pub fn width(&self, ty: Type) -> u32 {
        match *self.kind(ty) {
            Kind::Int { width, .. } | Kind::Float(width) => width,
            Kind::Bool => 8,
            Kind::Vector(element, count) => count * self.width(element),
            _ => 32,
        }
    }

    /// The parts of a struct, vector, matrix or sized array. A matrix's have no offsets.
    pub fn members(&self, ty: Type) -> Vec<Member> {
        let repeated =
            |ty, count, stride| (0..count).map(|at| Member { ty, offset: at * stride, name: None }).collect();
        match *self.kind(ty) {
            Kind::Struct { ref members, .. } => members.to_vec(),
            Kind::Vector(element, count) => repeated(element, count, self.width(element) / 8),
            Kind::Matrix(column, count) => repeated(column, count, 0),
            Kind::Array { element, count: Some(count), stride } => repeated(element, count, stride.unwrap_or(4)),
            _ => Vec::new(),
        }
    }

    /// Whether `ty` or any part of it, but behind pointers, passes `test`.
    pub fn holds(&self, ty: Type, test: &impl Fn(&Kind) -> bool) -> bool {
        let kind = self.kind(ty);
        test(kind)
            || match *kind {
                Kind::Struct { ref members, .. } => members.iter().any(|member| self.holds(member.ty, test)),
                Kind::Vector(part, _) | Kind::Matrix(part, _) | Kind::Block(part) => self.holds(part, test),
                Kind::Array { element, .. } => self.holds(element, test),
                _ => false,
            }
    }

    pub fn global(&mut self, op: Op, ty: Type, operands: &[u32]) -> Value {
        let id = self.new_id();
        push(&mut self.globals, op, &[&[ty.0, id], operands]);
        Value { id, ty }
    }

    pub fn constant(&mut self, op: Op, ty: Type, operands: &[u32]) -> Value {
        let key = (op, ty, operands.to_vec());
        if let Some(&id) = self.constants.get(&key) {
            return Value { id, ty };
        }
        let value = self.global(op, ty, operands);
        self.constants.insert(key, value.id);
        value
    }

    pub fn undefined(&mut self, ty: Type) -> Value {
        self.constant(Op::Undef, ty, &[])
    }

    /// What stands for a value without bytes. It is never written out.
    pub fn nothing(&mut self) -> Value {
        Value { id: 0, ty: self.void() }
    }

    /// The boolean, number or address of this type that has the low bits of `bits`.
    pub fn scalar(&mut self, ty: Type, bits: u128) -> Value {
        let width = self.width(ty);
        let bits = bits & (u128::MAX >> (128 - width));
        let word = |position: u32| (bits >> (32 * position)) as u32;
        let value = match *self.kind(ty) {
            Kind::Bool => self.constant(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[]),
            Kind::Address if bits == 0 => self.constant(Op::ConstantNull, ty, &[]),
            Kind::Address => {
                let number = self.word(word(0));
                self.constant(Op::SpecConstantOp, ty, &[Op::ConvertUToPtr as u32, number.id])
            }
            Kind::Vector(..) => {
                let words = [0, 1, 2, 3].map(|position| self.word(word(position)).id);
                self.constant(Op::ConstantComposite, ty, &words)
            }
            _ if width == 64 => self.constant(Op::Constant, ty, &[word(0), word(1)]),
            _ => self.constant(Op::Constant, ty, &[word(0)]),
        };
        self.known.insert(value.id, bits);
        value
    }

    pub fn word(&mut self, value: u32) -> Value {
        let ty = self.unsigned(32);
        self.scalar(ty, value.into())
    }

    pub fn boolean(&mut self, value: bool) -> Value {
        let ty = self.bool();
        self.scalar(ty, value.into())
    }

    pub fn known(&self, value: Value) -> Option<u128> {
        self.known.get(&value.id).copied()
    }

    pub fn variable(&mut self, holds: Type, class: StorageClass, initial: Option<Value>) -> Value {
        let ty = self.ty(Kind::Pointer(holds));
        let operands: Vec<_> = [class as u32].into_iter().chain(initial.map(|value| value.id)).collect();
        self.global(Op::Variable, ty, &operands)
    }

    pub fn to_bytes(&self, version: u32, memory_model: spirv::MemoryModel) -> Vec<u8> {
        let mut model = Vec::new();
        push(&mut model, Op::MemoryModel, &[&[spirv::AddressingModel::Logical as u32, memory_model as u32]]);
        let sections = [
            &[spirv::MAGIC_NUMBER, version, 0, self.last_id + 1, 0][..],
            &self.capabilities,
            &self.extensions,
            &self.imported_sets,
            &model,
            &self.entry_points,
            &self.execution_modes,
            &self.strings,
            &self.names,
            &self.decorations,
            &self.globals,
            &self.imports,
            &self.functions,
        ];
        sections.concat().into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }
}
