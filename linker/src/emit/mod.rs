//! Writes part of a program as SPIR-V: for objects, outputs and dumps alike.
//!
//! Ids go to functions first, then to globals, and last to what is local or made up here.

mod debug_info;
mod reach;

pub use reach::Reach;

use crate::binary::{FRONT_END_PANIC, MAGIC, PANIC_SET, grammar, push, push_string, push_text, push_with};
use crate::ir::{
    BlockId, Decorations, EntryPoint, Function, FunctionId, GlobalId, InstId, Merge, Note, Op, Operand, Pool, Program,
    Text,
};
use index_vec::IndexVec;
use indexmap::IndexMap;
use rspirv::spirv::{self, Capability, LinkageType, MemoryModel, StorageClass};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How much that has no bearing on execution is kept. Each level includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Stripped,
    VariableNames,
    Names,
    Lines,
    /// Only through [`Emitter::write_with_debug_info`].
    DebugInfo,
}

/// What stands before the entry points.
#[derive(Clone)]
pub struct Header {
    pub version: u32,
    pub memory_model: MemoryModel,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
}

/// What an instruction of the output was written for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    EntryPoint(usize),
    Global(GlobalId),
    Function(FunctionId),
    Inst(FunctionId, InstId),
}

#[derive(Default)]
pub struct Sections {
    /// Instruction sets, then the memory model, entry points and execution modes.
    pub front: Vec<u32>,
    pub strings: Vec<u32>,
    pub names: Vec<u32>,
    pub decorations: Vec<u32>,
    pub globals: Vec<u32>,
    pub functions: Vec<u32>,
    pub bound: u32,
}

impl Sections {
    /// Everything before the strings.
    pub fn start(&self, header: &Header) -> Vec<u32> {
        // The generator number that Khronos registered for rust-gpu, which drivers and tools key on.
        const GENERATOR: u32 = 0x001b_0000;
        let mut words = vec![MAGIC, header.version, GENERATOR, self.bound, 0];
        header.capabilities.iter().for_each(|&capability| push(&mut words, Op::Capability, &[capability as u32]));
        header.extensions.iter().for_each(|extension| push_text(&mut words, Op::Extension, &[], extension));
        words.extend(&self.front);
        words
    }

    pub fn rest(&self) -> [&[u32]; 5] {
        [&self.strings, &self.names, &self.decorations, &self.globals, &self.functions]
    }

    pub fn join(&self, header: &Header) -> Vec<u32> {
        let mut words = self.start(header);
        self.rest().into_iter().for_each(|section| words.extend_from_slice(section));
        words
    }
}

pub struct Emitter<'a> {
    program: &'a Program,
    reach: &'a Reach,
    detail: Detail,
    /// Whether more linking follows: keeps symbols, notes and whole interfaces.
    pub linkable: bool,
    /// Lists every variable in interfaces, as SPIR-V does from 1.4 on.
    pub whole_interfaces: bool,
    /// Stops before the functions.
    pub declarations_only: bool,
    /// Numbers globals as the whole program does, which leaves gaps.
    pub sparse_ids: bool,
    /// Writes zero for what is undefined. A driver may let such a value spoil a choice that passes it over.
    pub defines_values: bool,
    /// When set, collects each offset in [`Sections::functions`] with what was written there.
    pub origins: Option<Vec<(usize, Origin)>>,
    function_ids: FxHashMap<FunctionId, u32>,
    function_types: FxHashMap<Vec<u32>, u32>,
    strings: IndexMap<Text, u32, FxBuildHasher>,
    panic_set: Option<u32>,
    debug_info: Option<debug_info::DebugInfo<'a>>,
    sections: Sections,
    fits: bool,
}

impl<'a> Emitter<'a> {
    pub fn new(program: &'a Program, reach: &'a Reach, detail: Detail) -> Self {
        Self {
            program,
            reach,
            detail,
            linkable: false,
            whole_interfaces: true,
            declarations_only: false,
            sparse_ids: false,
            defines_values: false,
            origins: None,
            function_ids: reach.functions.iter().copied().zip(1..).collect(),
            function_types: FxHashMap::default(),
            strings: IndexMap::default(),
            panic_set: None,
            debug_info: None,
            sections: Sections::default(),
            fits: true,
        }
    }

    fn first_global_id(&self) -> u32 {
        1 + self.reach.functions.len() as u32
    }

    pub fn global_id(&self, id: GlobalId) -> u32 {
        let position = if self.sparse_ids { Some(id.index()) } else { self.reach.globals.get_index_of(&id) };
        self.first_global_id() + position.expect("the reach holds every global that is mentioned") as u32
    }

    fn new_id(&mut self) -> u32 {
        self.sections.bound += 1;
        self.sections.bound - 1
    }

    pub fn string_id(&mut self, text: Text) -> u32 {
        if !self.strings.contains_key(&text) {
            let id = self.new_id();
            push_text(&mut self.sections.strings, Op::String, &[id], &self.program.pool[text]);
            self.strings.insert(text, id);
        }
        self.strings[&text]
    }

    /// The strings that lines and [`Self::string_id`] asked for, with their ids.
    pub fn strings(&self) -> impl Iterator<Item = (Text, u32)> + '_ {
        self.strings.iter().map(|(&text, &id)| (text, id))
    }

    /// Writes globals and function types.
    pub fn write_declarations(&mut self) {
        let globals = if self.sparse_ids { self.program.pool.count() } else { self.reach.globals.len() };
        self.sections.bound = self.first_global_id() + globals as u32;
        self.reach.globals.iter().for_each(|&id| self.write_global(id));
        self.reach.functions.iter().for_each(|&id| _ = self.function_type(&self.program.functions[id]));
    }

    /// Writes the rest, after [`Self::write_declarations`].
    pub fn finish(&mut self, memory_model: MemoryModel) -> Result<Sections, String> {
        if !self.declarations_only {
            // Imports have to come before definitions.
            for defined in [false, true] {
                let chosen =
                    self.reach.functions.iter().filter(|&&id| self.program.functions[id].is_defined() == defined);
                chosen.for_each(|&id| self.write_function(id));
            }
        }
        push(&mut self.sections.front, Op::MemoryModel, &[spirv::AddressingModel::Logical as u32, memory_model as u32]);
        self.reach.entry_points.iter().for_each(|entry| self.write_entry_point(entry));
        for entry in &self.reach.entry_points {
            for (op, args) in &entry.modes {
                let words = args.iter().map(|&arg| self.outer_word(arg));
                let words: Vec<_> = [self.function_ids[&entry.function]].into_iter().chain(words).collect();
                push(&mut self.sections.front, *op, &words);
            }
        }
        if !self.fits {
            return Err("an instruction passes SPIR-V's limit of 65535 words".into());
        }
        Ok(std::mem::take(&mut self.sections))
    }

    pub fn write(&mut self, memory_model: MemoryModel) -> Result<Sections, String> {
        self.write_declarations();
        self.finish(memory_model)
    }

    fn outer_word(&self, operand: Operand) -> u32 {
        match operand {
            Operand::Literal(word) => word,
            Operand::Global(id) => self.global_id(id),
            Operand::Function(id) => self.function_ids[&id],
            Operand::Local(_) | Operand::Block(_) => unreachable!("only functions hold local operands"),
        }
    }

    fn write_entry_point(&mut self, entry: &EntryPoint) {
        let listed = entry.interface.iter().filter(|&&id| {
            let class = self.program.pool.storage_class(id);
            self.whole_interfaces || matches!(class, Some(StorageClass::Input | StorageClass::Output))
        });
        let interface: Vec<_> = listed.map(|&id| self.global_id(id)).collect();
        let function = self.function_ids[&entry.function];
        self.fits &= push_with(&mut self.sections.front, Op::EntryPoint, |words| {
            words.extend([entry.model as u32, function]);
            push_string(words, &entry.name);
            words.extend(interface);
        });
    }

    fn write_global(&mut self, id: GlobalId) {
        let pool = &self.program.pool;
        let (global, result) = (&pool[id], self.global_id(id));
        if let Some(text) = pool.text_of(id.into()) {
            let section = if global.op == Op::String { &mut self.sections.strings } else { &mut self.sections.front };
            return push_text(section, global.op, &[result], text);
        }
        let is_input = matches!(global.op, Op::Variable | Op::SpecConstant);
        if let Some(name) = pool.name(id)
            && self.detail >= if is_input { Detail::VariableNames } else { Detail::Names }
        {
            push_text(&mut self.sections.names, Op::Name, &[result], name);
        }
        // The mark of a constant is the linker's own, and older versions of SPIR-V forbid it there.
        if self.linkable || pool.constant_behind(id.into()).is_none() {
            self.write_decorations(result, global.decorations);
        }
        let mut section = std::mem::take(&mut self.sections.globals);
        let is_zero = self.defines_values && global.op == Op::Undef && pool.has_null(global.ty);
        self.fits &= push_with(&mut section, if is_zero { Op::ConstantNull } else { global.op }, |words| {
            words.extend(grammar::shape(global.op).has_type.then(|| self.global_id(global.ty)));
            words.push(result);
            words.extend(global.args.iter().map(|&arg| self.outer_word(arg)));
        });
        self.sections.globals = section;
    }

    fn write_decorations(&mut self, target: u32, decorations: Decorations) {
        for decoration in &self.program.pool[decorations] {
            let section = match decoration.op {
                Op::MemberName if self.detail < Detail::Names => continue,
                Op::MemberName => &mut self.sections.names,
                _ if !self.linkable && matches!(decoration.note, Some(Note::Location(_))) => continue,
                _ => &mut self.sections.decorations,
            };
            push_with(section, decoration.op, |words| words.extend([target].iter().chain(&decoration.words)));
        }
    }

    fn function_type(&mut self, function: &Function) -> u32 {
        let params = function.params.iter().map(|&param| function[param].ty);
        let parts: Vec<_> = [function.result].into_iter().chain(params).map(|ty| self.global_id(ty)).collect();
        if let Some(&id) = self.function_types.get(&parts) {
            return id;
        }
        let id = self.new_id();
        self.fits &=
            push_with(&mut self.sections.globals, Op::TypeFunction, |words| words.extend([id].iter().chain(&parts)));
        self.function_types.insert(parts, id);
        id
    }

    fn note_origin(&mut self, offset: usize, origin: Origin) {
        if let Some(origins) = &mut self.origins {
            origins.push((offset, origin));
        }
    }

    fn write_function(&mut self, id: FunctionId) {
        let (pool, function) = (&self.program.pool, &self.program.functions[id]);
        let own_id = self.function_ids[&id];
        if let Some(name) = function.name.filter(|_| self.detail >= Detail::Names) {
            push_text(&mut self.sections.names, Op::Name, &[own_id], &pool[name]);
        }
        if let Some(symbol) = function.symbol.filter(|_| self.linkable) {
            self.fits &= push_with(&mut self.sections.decorations, Op::Decorate, |words| {
                words.extend([own_id, spirv::Decoration::LinkageAttributes as u32]);
                push_string(words, &pool[symbol]);
                words.push(if function.is_defined() { LinkageType::Export } else { LinkageType::Import } as u32);
            });
        }

        let mut ids = LocalIds { values: index_vec::index_vec![0; function.insts.len()], blocks: IndexVec::new() };
        function.params.iter().for_each(|&param| ids.values[param] = self.new_id());
        for block in &function.blocks {
            ids.blocks.push(self.new_id());
            for &inst in block.insts.iter().filter(|&&inst| grammar::shape(function[inst].op).has_result) {
                ids.values[inst] = self.new_id();
            }
        }

        self.describe_function(id);
        let (result, ty) = (self.global_id(function.result), self.function_type(function));
        let mut words = std::mem::take(&mut self.sections.functions);
        self.note_origin(words.len(), Origin::Function(id));
        push(&mut words, Op::Function, &[result, own_id, function.control.bits(), ty]);
        function.params.iter().for_each(|&param| self.write_inst(&mut words, id, param, &ids));
        let mut unreached_merges = Vec::new();
        for (label, block) in function.blocks.iter_enumerated() {
            push(&mut words, Op::Label, &[ids.blocks[label]]);
            let mut line = None;
            for (position, &inst) in block.insts.iter().enumerate() {
                // The validation layer would put its own code ahead of variables that have a line.
                if self.detail == Detail::Lines || self.detail == Detail::DebugInfo && function[inst].op != Op::Variable
                {
                    self.write_line(&mut words, &mut line, function, inst);
                }
                // The validation layer goes by whichever kind of line comes last.
                self.describe_inst(&mut words, (id, label, inst), &ids);
                if let Some(merge) = block.merge.filter(|_| position + 1 == block.insts.len()) {
                    self.note_origin(words.len(), Origin::Inst(id, inst));
                    self.write_merge(&mut words, merge, &ids, &mut unreached_merges);
                }
                self.write_inst(&mut words, id, inst, &ids);
            }
        }
        // naga takes an `OpUnreachable` to fall through, into the next case or off the function's end.
        for label in unreached_merges {
            push(&mut words, Op::Label, &[label]);
            if function.result == Pool::VOID {
                push(&mut words, Op::Return, &[]);
            } else {
                let value = self.new_id();
                push(&mut self.sections.globals, Op::Undef, &[result, value]);
                push(&mut words, Op::ReturnValue, &[value]);
            }
        }
        push(&mut words, Op::FunctionEnd, &[]);
        self.sections.functions = words;
    }

    fn write_merge(&mut self, words: &mut Vec<u32>, merge: Merge, ids: &LocalIds, unreached: &mut Vec<u32>) {
        let (Merge::Selection(target) | Merge::Loop { merge: target, .. }) = merge;
        let target = target.map(|block| ids.blocks[block]).unwrap_or_else(|| {
            unreached.push(self.new_id());
            self.sections.bound - 1
        });
        match merge {
            Merge::Selection(_) => push(words, Op::SelectionMerge, &[target, 0]),
            Merge::Loop { next_iteration, control, .. } => {
                push(words, Op::LoopMerge, &[target, ids.blocks[next_iteration], control.bits()])
            }
        }
    }

    fn write_line(&mut self, words: &mut Vec<u32>, current: &mut Option<[u32; 3]>, function: &Function, inst: InstId) {
        if let Some((file, range)) = self.program.pool.innermost(function[inst].loc) {
            let line = [self.string_id(file), range.line, range.column];
            if current.replace(line) != Some(line) {
                push(words, Op::Line, &line);
            }
        }
    }

    fn write_inst(&mut self, words: &mut Vec<u32>, function: FunctionId, id: InstId, ids: &LocalIds) {
        self.note_origin(words.len(), Origin::Inst(function, id));
        let inst = &self.program.functions[function][id];
        let shape = grammar::shape(inst.op);
        let panic =
            inst.is_panic().then(|| [self.global_id(Pool::VOID), self.new_id(), self.panic_set(), FRONT_END_PANIC]);
        self.fits &= push_with(words, if panic.is_some() { Op::ExtInst } else { inst.op }, |words| {
            words.extend(panic.into_iter().flatten());
            words.extend(shape.has_type.then(|| self.global_id(inst.ty)));
            words.extend(shape.has_result.then(|| ids.values[id]));
            words.extend(inst.args.iter().map(|&arg| match arg {
                Operand::Local(value) => ids.values[value],
                Operand::Block(block) => ids.blocks[block],
                _ => self.outer_word(arg),
            }));
        });
        if panic.is_some() {
            push(words, Op::Unreachable, &[]);
        } else if shape.has_result && inst.decorations != Decorations::NONE {
            self.write_decorations(ids.values[id], inst.decorations);
        }
    }

    fn panic_set(&mut self) -> u32 {
        self.panic_set.unwrap_or_else(|| {
            let id = self.new_id();
            push_text(&mut self.sections.front, Op::ExtInstImport, &[id], PANIC_SET);
            *self.panic_set.insert(id)
        })
    }
}

struct LocalIds {
    values: IndexVec<InstId, u32>,
    blocks: IndexVec<BlockId, u32>,
}
