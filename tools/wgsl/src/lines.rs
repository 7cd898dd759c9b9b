//! Splits a module into the code that naga reads, and the way back from that code to Rust lines.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result};
use rspirv::binary::Assemble;
use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, Scope, Word};

const HEADER_WORDS: usize = 5;
const MAX_CALLS_SHOWN: usize = 32;
/// How Bazel starts the paths of other repositories.
const DEPENDENCIES: &str = "external/";

#[derive(Clone, Copy)]
struct Line {
    file: Word,
    line: u32,
    column: u32,
}

struct Placed {
    start: usize,
    instruction: Instruction,
    line: Option<Line>,
}

pub struct Lines {
    /// The module without its debug strings, lines and extensions.
    pub code: Vec<u32>,
    instructions: Vec<Placed>,
    names: HashMap<Word, String>,
    texts: HashMap<Word, String>,
}

impl Lines {
    pub fn new(words: &[u32]) -> Result<Self> {
        let mut module: Module = rspirv::dr::load_words(words).context("the module is malformed")?;
        crate::non_finite::compute_at_run_time(&mut module);
        crate::unordered::negate_ordered(&mut module);
        crate::unordered::skip_nan_in_extremes(&mut module);
        let code = words[..HEADER_WORDS].to_vec();
        let mut this = Self { code, instructions: Vec::new(), names: HashMap::new(), texts: HashMap::new() };
        let (mut current, mut last_source) = (None, 0);
        let is_scope = |it: &&Instruction| {
            it.class.opcode == Op::Constant && it.operands == [Operand::LiteralBit32(Scope::Workgroup as u32)]
        };
        let workgroup_scopes: Vec<_> =
            module.types_global_values.iter().filter(is_scope).filter_map(|it| it.result_id).collect();
        for instruction in module.all_inst_iter() {
            use Operand::{IdRef, LiteralBit32, LiteralString};
            match (instruction.class.opcode, &instruction.operands[..]) {
                (Op::String, [LiteralString(name)]) => this.names.extend(instruction.result_id.zip(Some(name.clone()))),
                (Op::Source, [_, _, IdRef(file), LiteralString(text)]) => {
                    last_source = *file;
                    this.texts.insert(*file, text.clone());
                }
                (Op::SourceContinued, [LiteralString(text)]) => {
                    this.texts.entry(last_source).or_default().push_str(text)
                }
                (Op::Line, &[IdRef(file), LiteralBit32(line), LiteralBit32(column)]) => {
                    current = Some(Line { file, line, column });
                }
                (Op::Source | Op::NoLine, _) => current = None,
                // naga would refuse an extension here, and not at the line that uses it.
                (Op::Extension, _) => {}
                (opcode, _) => {
                    current = current.filter(|_| !matches!(opcode, Op::Function | Op::Label));
                    let start = this.code.len();
                    let mut instruction = instruction.clone();
                    // naga reads no scope on an access, and this one is what WGSL gives all that a barrier orders.
                    if let (Op::Load | Op::Store, [.., Operand::MemoryAccess(_), Operand::IdScope(scope)]) =
                        (opcode, &instruction.operands[..])
                        && workgroup_scopes.contains(scope)
                    {
                        instruction.operands.truncate(instruction.operands.len() - 2);
                    }
                    instruction.assemble_into(&mut this.code);
                    this.instructions.push(Placed { start, instruction, line: current });
                }
            }
        }
        Ok(this)
    }

    /// Shows the Rust behind the instruction that holds word `offset` of the code, and calls that lead to it.
    pub fn show(&self, offset: usize) -> Option<String> {
        let index = self.instructions.partition_point(|placed| placed.start <= offset).checked_sub(1)?;
        let index = self.first_with_line(index)?;
        let chain = std::iter::successors(Some(index), |&index| self.call_of_function_around(index));
        let shown: Vec<_> = chain.take(MAX_CALLS_SHOWN).filter_map(|index| self.render_with_host(index)).collect();
        Some(shown.join("\nnote: called from here\n"))
    }

    /// Inlined code has only its own lines. Where those are a dependency's, the user's next line is the best clue.
    fn render_with_host(&self, index: usize) -> Option<String> {
        let is_users = |placed: &Placed| {
            let file = placed.line.and_then(|line| self.names.get(&line.file));
            file.is_some_and(|file| !file.starts_with(DEPENDENCIES))
        };
        let mut rest =
            self.instructions[index..].iter().take_while(|it| it.instruction.class.opcode != Op::FunctionEnd);
        let shown = self.render(index)?;
        Some(match rest.position(is_users) {
            None | Some(0) => shown,
            Some(distance) => {
                format!("{shown}\nnote: inlined at or just before this line\n{}", self.render(index + distance)?)
            }
        })
    }

    fn call_of_function_around(&self, index: usize) -> Option<usize> {
        let is = |placed: &Placed, opcode| placed.instruction.class.opcode == opcode;
        let function = self.instructions[..=index].iter().rfind(|placed| is(placed, Op::Function))?;
        let callee = Operand::IdRef(function.instruction.result_id?);
        self.instructions
            .iter()
            .position(|placed| is(placed, Op::FunctionCall) && placed.instruction.operands[0] == callee)
    }

    /// The offset in the code of a byte offset in one of naga's spans, which leave out some lists of operands.
    pub fn offset_of_span(&self, span_start: usize) -> usize {
        let mut offset = span_start / 4;
        for Placed { start, instruction, .. } in &self.instructions {
            let counted = match instruction.class.opcode {
                _ if *start >= offset => break,
                Op::EntryPoint => 3,
                Op::ExecutionMode => 2,
                Op::TypeFunction => 1,
                _ => continue,
            };
            offset += instruction.operands.len() - counted;
        }
        offset
    }

    /// The offset in the code of the built-in variable of this name.
    pub fn offset_of_builtin(&self, name: &str) -> Option<usize> {
        let with = |opcode, operand: Operand| {
            let all = self.instructions.iter().map(|placed| &placed.instruction);
            all.filter(move |it| it.class.opcode == opcode && it.operands[1] == operand)
                .map(|it| it.operands[0].id_ref_any())
        };
        let id = with(Op::Name, name.into())
            .find(|&id| with(Op::Decorate, Decoration::BuiltIn.into()).any(|it| it == id))?;
        self.instructions.iter().find(|placed| placed.instruction.result_id == id).map(|placed| placed.start)
    }

    /// The offset in the code of the first variable of this name.
    pub fn offset_of_variable(&self, name: &str) -> Option<usize> {
        let all = || self.instructions.iter().map(|placed| &placed.instruction);
        let id =
            all().find(|it| it.class.opcode == Op::Name && it.operands[1] == name.into())?.operands[0].id_ref_any();
        self.instructions.iter().find(|placed| placed.instruction.result_id == id).map(|placed| placed.start)
    }

    /// Shows where the entry point of this name starts.
    pub fn show_entry_point(&self, name: &str) -> Option<String> {
        let is_it = |placed: &Placed| {
            placed.instruction.class.opcode == Op::EntryPoint && placed.instruction.operands[2] == name.into()
        };
        self.render(self.first_with_line(self.instructions.iter().position(is_it)?)?)
    }

    /// A declaration has no line of its own, so it takes that of its first use, however indirect.
    fn first_with_line(&self, index: usize) -> Option<usize> {
        let origin = &self.instructions[index];
        let subject =
            origin.instruction.result_id.or_else(|| origin.instruction.operands.iter().find_map(Operand::id_ref_any));
        let mut tainted: HashSet<Word> = subject.into_iter().collect();
        let mut in_tainted_function = false;
        for (index, Placed { instruction, line, .. }) in self.instructions.iter().enumerate().skip(index) {
            let mut ids = instruction.operands.iter().filter_map(Operand::id_ref_any).chain(instruction.result_type);
            let uses =
                ids.any(|id| tainted.contains(&id)) || instruction.result_id.is_some_and(|id| tainted.contains(&id));
            if instruction.class.opcode == Op::Function {
                in_tainted_function = uses;
            }
            if line.is_some() && (uses || in_tainted_function || origin.line.is_some()) {
                return Some(index);
            }
            tainted.extend(instruction.result_id.filter(|_| uses));
        }
        None
    }

    fn render(&self, index: usize) -> Option<String> {
        let Line { file, line, column } = self.instructions[index].line?;
        let margin = " ".repeat(line.to_string().len());
        let mut shown = format!("{margin}--> {}:{line}:{}", self.names.get(&file)?, column + 1);
        let text = self.texts.get(&file).and_then(|text| text.lines().nth(line.checked_sub(1)? as usize));
        if let Some(text) = text {
            shown += &format!("\n{margin} |\n{line} | {text}\n{margin} |");
        }
        Some(shown)
    }
}
