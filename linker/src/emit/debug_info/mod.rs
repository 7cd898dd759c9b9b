//! Writes `NonSemantic.Shader.DebugInfo.100` around the code, which it leaves as it is.
//!
//! `scopes` turns locations into functions, inlined calls and blocks, `types` has the Rust types, and `values`
//! finds what each variable holds at each instruction. Whatever is global is declared when it is first needed.

mod flags;
mod scopes;
mod types;
mod values;

use super::{Emitter, LocalIds, Sections};
use crate::binary::{MAX_STRING_BYTES, push, push_text, push_with};
use crate::ir::{BlockId, Function, FunctionId, GlobalId, Held, InstId, Op, Program, SourceRange, Text};
use rspirv::spirv::{MemoryModel, NonsemanticShaderDebuginfo100Op as Debug, SourceLanguage};
use rustc_hash::FxHashMap;
use scopes::{Scope, Scopes};
use types::{Encoding, Types};
use unicode_width::UnicodeWidthChar;
use values::{Shown, Values};

const SET: &str = "NonSemantic.Shader.DebugInfo.100";

/// Gives the text of a source file.
pub type SourceText<'a> = &'a dyn Fn(&str) -> Option<&'a str>;

struct File<'a> {
    source: u32,
    unit: u32,
    lines: Vec<&'a str>,
}

/// The part of a module that lies outside functions.
struct Declarations<'a> {
    program: &'a Program,
    text_of: SourceText<'a>,
    set: u32,
    /// By opcode and operands. It starts with the scalar types of the code, which must not be declared twice.
    known: FxHashMap<(Op, Vec<u32>), u32>,
    strings: FxHashMap<String, u32>,
    files: FxHashMap<Option<Text>, File<'a>>,
}

/// Appends to a module's [`Declarations`].
struct Writer<'w, 'a> {
    sections: &'w mut Sections,
    declared: &'w mut Declarations<'a>,
}

pub(super) struct DebugInfo<'a> {
    declared: Declarations<'a>,
    scopes: Scopes<'a>,
    types: Types,
    /// Of the function that is being written.
    values: Values,
    /// The function's definition, until it is written.
    definition: Option<[u32; 2]>,
    /// What the block has set so far.
    scope: Option<Scope>,
    line: Option<Option<[u32; 5]>>,
}

impl<'a> Emitter<'a> {
    pub fn write_with_debug_info(&mut self, model: MemoryModel, text_of: SourceText<'a>) -> Result<Sections, String> {
        self.write_declarations();
        let (program, set) = (self.program, self.new_id());
        push_text(&mut self.sections.front, Op::ExtInstImport, &[set], SET);
        let scalar = |&id: &GlobalId| {
            let ty = &program.pool[id];
            let key = (ty.op, ty.args.iter().filter_map(|arg| arg.literal()).collect());
            matches!(ty.op, Op::TypeVoid | Op::TypeBool | Op::TypeInt | Op::TypeFloat)
                .then(|| (key, self.global_id(id)))
        };
        let known = self.reach.globals.iter().filter_map(scalar).collect();
        self.debug_info = Some(DebugInfo {
            declared: Declarations {
                program,
                text_of,
                set,
                known,
                strings: Default::default(),
                files: Default::default(),
            },
            scopes: Scopes::new(program, self.reach),
            types: Types::default(),
            values: Values::default(),
            definition: None,
            scope: None,
            line: None,
        });
        self.finish(model)
    }

    pub(super) fn describe_function(&mut self, id: FunctionId) {
        let Some(info) = &mut self.debug_info else { return };
        let out = &mut Writer { sections: &mut self.sections, declared: &mut info.declared };
        info.definition = Some([info.scopes.enter(out, id), self.function_ids[&id]]);
        info.values = Values::new(out, &mut info.scopes, &mut info.types, &self.program.functions[id]);
    }

    /// Writes what belongs before an instruction: the variables that have changed, its scope and its line.
    pub(super) fn describe_inst(
        &mut self,
        words: &mut Vec<u32>,
        (function, block, id): (FunctionId, BlockId, InstId),
        ids: &LocalIds,
    ) {
        let Some(mut info) = self.debug_info.take() else { return };
        let function = &self.program.functions[function];
        if function[block].insts[0] == id {
            (info.scope, info.line) = (None, None);
            info.values.enter(block);
        }
        info.values.reach(id);
        // Nothing may stand before these.
        if !matches!(function[id].op, Op::Phi | Op::Variable) {
            let out = &mut Writer { sections: &mut self.sections, declared: &mut info.declared };
            if let Some(definition) = info.definition.take() {
                out.write(words, Debug::DebugFunctionDefinition, &definition);
            }
            let place = info.scopes.place(out, function[id].loc);
            // Structuring gives a jump the location of whatever it came upon last.
            let is_jump = function[id].op == Op::Branch || flags::is_junction(function, block);
            let line = place.filter(|_| !is_jump).map(|place| out.line(place.file, place.range));
            let own = place.filter(|_| line.is_some() || info.scope.is_none()).map(|place| place.scope);
            let scope = own.or(info.scope).unwrap_or(info.scopes.outermost());
            let line = line.or(info.line.flatten());
            for shown in info.values.changes(&info.scopes, scope) {
                // A value counts towards the line that gave it, or towards none, so that no step ends halfway.
                let is_same_frame = info.scope.is_some_and(|last| last.inlined_at == shown.scope.inlined_at);
                info.set_place(&mut self.sections, words, shown.scope, info.line.flatten().filter(|_| is_same_frame));
                let value = self.operand_for(&mut info, words, function, &shown, ids);
                Writer { sections: &mut self.sections, declared: &mut info.declared }.show(words, &shown, value);
            }
            // RenderDoc forgets a variable after the last mention of its scope, even within a block inside that.
            if id == function.terminator_id(function.blocks.last_idx()) {
                for scope in info.values.scopes().collect::<Vec<_>>() {
                    info.set_place(&mut self.sections, words, scope, info.line.flatten());
                }
            }
            info.set_place(&mut self.sections, words, scope, line);
        }
        self.debug_info = Some(info);
    }

    fn operand_for(
        &mut self,
        info: &mut DebugInfo,
        words: &mut Vec<u32>,
        function: &Function,
        shown: &Shown,
        ids: &LocalIds,
    ) -> u32 {
        match shown.held {
            Held::Value(whole, ref path) if !path.is_empty() => {
                let ty =
                    path.iter().try_fold(function[whole].ty, |ty, &index| self.program.pool.member_type(ty, index));
                let head =
                    [self.global_id(ty.expect("`values` has checked the path")), self.new_id(), ids.values[whole]];
                push(words, Op::CompositeExtract, &[&head, &path[..]].concat());
                head[1]
            }
            Held::Value(id, _) | Held::Stored(id, _) => ids.values[id],
            _ => Writer { sections: &mut self.sections, declared: &mut info.declared }.constant_for(shown),
        }
    }
}

impl DebugInfo<'_> {
    fn set_place(&mut self, sections: &mut Sections, words: &mut Vec<u32>, scope: Scope, line: Option<[u32; 5]>) {
        let mut out = Writer { sections, declared: &mut self.declared };
        if self.scope.replace(scope) != Some(scope) {
            out.write(words, Debug::DebugScope, &Vec::from_iter([scope.id].into_iter().chain(scope.inlined_at)));
        }
        match (self.line.replace(line), line) {
            (Some(last), _) if last == line => {}
            (_, Some(line)) => _ = out.write(words, Debug::DebugLine, &line),
            (_, None) => _ = out.write(words, Debug::DebugNoLine, &[]),
        }
    }
}

impl<'a> Writer<'_, 'a> {
    fn new_id(&mut self) -> u32 {
        self.sections.bound += 1;
        self.sections.bound - 1
    }

    /// A type, or with `ty` a constant.
    fn global(&mut self, op: Op, ty: Option<u32>, operands: &[u32]) -> u32 {
        let key = (op, ty.iter().chain(operands).copied().collect());
        if let Some(&id) = self.declared.known.get(&key) {
            return id;
        }
        let id = self.new_id();
        push_with(&mut self.sections.globals, op, |words| words.extend(ty.iter().chain([&id]).chain(operands)));
        self.declared.known.insert(key, id);
        id
    }

    fn word(&mut self, value: u32) -> u32 {
        let ty = self.global(Op::TypeInt, None, &[32, 0]);
        self.global(Op::Constant, Some(ty), &[value])
    }

    fn void(&mut self) -> u32 {
        self.global(Op::TypeVoid, None, &[])
    }

    /// The type of a 64-bit number, if the code has one.
    fn wide(&self, op: Op) -> Option<u32> {
        let variants: &[&[u32]] = if op == Op::TypeFloat { &[&[64]] } else { &[&[64, 0], &[64, 1]] };
        variants.iter().find_map(|operands| self.declared.known.get(&(op, operands.to_vec())).copied())
    }

    fn string(&mut self, text: &str) -> u32 {
        if let Some(&id) = self.declared.strings.get(text) {
            return id;
        }
        let (id, kept) = (self.new_id(), &text[..text.floor_char_boundary(MAX_STRING_BYTES)]);
        push_text(&mut self.sections.strings, Op::String, &[id], &kept.replace('\0', " "));
        self.declared.strings.insert(text.into(), id);
        id
    }

    fn write(&mut self, words: &mut Vec<u32>, op: Debug, operands: &[u32]) -> u32 {
        let head = [self.void(), self.new_id(), self.declared.set, op as u32];
        push(words, Op::ExtInst, &[&head, operands].concat());
        head[1]
    }

    /// A new entity, however much it looks like another.
    fn declare(&mut self, op: Debug, operands: &[u32]) -> u32 {
        let mut words = Vec::new();
        let id = self.write(&mut words, op, operands);
        self.sections.globals.extend(words);
        id
    }

    fn share(&mut self, op: Debug, operands: &[u32]) -> u32 {
        let void = self.void();
        self.global(Op::ExtInst, Some(void), &[&[self.declared.set, op as u32], operands].concat())
    }

    /// Each file is a compilation unit, since RenderDoc looks for a function in the file of its unit.
    fn file(&mut self, name: Option<Text>) -> &File<'a> {
        const VERSION: u32 = 100;
        const DWARF_VERSION: u32 = 5;
        if !self.declared.files.contains_key(&name) {
            let path = name.map_or("<generated>", |name| &self.declared.program.pool[name]);
            let text = (self.declared.text_of)(path).unwrap_or_default();
            let (mut strings, mut rest) = (vec![self.string(path)], text);
            while !rest.is_empty() {
                let (chunk, later) = rest.split_at(rest.floor_char_boundary(MAX_STRING_BYTES));
                strings.push(self.string(chunk));
                rest = later;
            }
            let (first, later) = strings.split_at(strings.len().min(2));
            let source = self.declare(Debug::DebugSource, first);
            later.iter().for_each(|&chunk| _ = self.declare(Debug::DebugSourceContinued, &[chunk]));
            let [version, dwarf, language] =
                [VERSION, DWARF_VERSION, SourceLanguage::Rust as u32].map(|it| self.word(it));
            let unit = self.declare(Debug::DebugCompilationUnit, &[version, dwarf, source, language]);
            self.declared.files.insert(name, File { source, unit, lines: text.lines().collect() });
        }
        &self.declared.files[&name]
    }

    /// The operands for a source, a line and a column.
    fn position(&mut self, file: Option<Text>, (line, column): (u32, u32)) -> [u32; 3] {
        let file = self.file(file);
        let (source, (line, column)) = (file.source, file.position(line, column));
        [source, self.word(line), self.word(column)]
    }

    fn line(&mut self, file: Text, range: SourceRange) -> [u32; 5] {
        let file = self.file(Some(file));
        let start = file.position(range.line, range.column);
        // Tools show every line of a range as the current one.
        let end_column = if range.end_line == range.line { range.end_column.saturating_sub(1) } else { u32::MAX };
        let end = if file.lines.is_empty() { start } else { file.position(range.line, end_column).max(start) };
        [file.source, self.word(start.0), self.word(end.0), self.word(start.1), self.word(end.1)]
    }

    fn constant_for(&mut self, shown: &Shown) -> u32 {
        let op = if shown.encoding == Encoding::Float { Op::TypeFloat } else { Op::TypeInt };
        let ty = match (shown.encoding, shown.size, self.wide(op)) {
            (Encoding::Boolean, ..) => self.global(Op::TypeBool, None, &[]),
            (Encoding::Float, 4, _) => self.global(op, None, &[32]),
            (_, 8, Some(ty)) => ty,
            _ => self.global(Op::TypeInt, None, &[32, 0]),
        };
        let (op, words) = match shown.held {
            Held::Bits(0) if shown.encoding == Encoding::Boolean => (Op::ConstantFalse, vec![]),
            Held::Bits(_) if shown.encoding == Encoding::Boolean => (Op::ConstantTrue, vec![]),
            Held::Bits(bits) if shown.size <= 4 => (Op::Constant, vec![bits as u32]),
            Held::Bits(bits) if self.wide(op).is_some() => (Op::Constant, vec![bits as u32, (bits >> 32) as u32]),
            _ => (Op::Undef, vec![]),
        };
        self.global(op, Some(ty), &words)
    }

    fn show(&mut self, words: &mut Vec<u32>, shown: &Shown, value: u32) {
        let op = if matches!(shown.held, Held::Stored(..)) { Debug::DebugDeclare } else { Debug::DebugValue };
        let mut operands = vec![shown.variable, value, self.share(Debug::DebugExpression, &[])];
        operands.extend(shown.path.iter().map(|&index| self.word(index)));
        self.write(words, op, &operands);
    }
}

impl File<'_> {
    /// From rustc's columns, which count display width from 0, to characters from 1. It stays within the text.
    fn position(&self, line: u32, column: u32) -> (u32, u32) {
        if self.lines.is_empty() {
            return (line, column.saturating_add(1));
        }
        let (line, mut width) = ((line as usize).clamp(1, self.lines.len()), 0);
        let starts_in_time = |character: &char| {
            let start = width;
            width += if *character == '\t' { 4 } else { character.width().unwrap_or(1) };
            start <= column as usize
        };
        (line as u32, self.lines[line - 1].chars().take_while(starts_in_time).count() as u32)
    }
}
