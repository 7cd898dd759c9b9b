//! Decodes one function, in two walks: the first numbers values and blocks, since uses may come
//! before definitions, and the second fills in operands.

use super::normalize::normalize;
use super::source_loops::anchor_in_loops;
use super::{Loader, variables};
use crate::binary::{FRONT_END_PANIC, FRONT_END_SET_PREFIX, Malformed, PANIC_SET, Words, grammar};
use crate::ir::{Block, BlockId, Function, Inst, InstId, Loc, Op, Operand, Operands, Pool, sweep, verify};
use rspirv::grammar::reflect::is_block_terminator;
use rspirv::spirv::FunctionControl;

/// An instruction whose operands are still words.
struct Pending<'a> {
    id: InstId,
    shape: grammar::Shape,
    words: &'a [u32],
}

#[derive(Default)]
struct Outline<'a> {
    pending: Vec<Pending<'a>>,
    /// The input's ids for parameters, and for the rest.
    params: Vec<u32>,
    locals: Vec<u32>,
    /// For each `OpLoopMerge`, its block and the input's id for its merge block.
    loop_merges: Vec<(BlockId, u32)>,
    /// The notes on named variables, each with the instruction that follows it.
    variables: Vec<(InstId, Words<'a>)>,
}

impl<'a> Loader<'a> {
    pub(super) fn decode_function(&mut self, id: u32) -> Result<Function, Malformed> {
        let input = self.input();
        let offset = input.definition(id)?.ok_or("a function is not defined")?;
        let header = input.instruction(offset)?;
        let annotations = self.annotations(id)?;
        let linkage = input.linkage(id)?;
        let mut function = Function {
            name: annotations.name,
            symbol: linkage.map(|(symbol, _)| self.program.pool.text(symbol)),
            origin: self.at,
            control: FunctionControl::from_bits_truncate(header.operand(2)?),
            result: self.global(header.operand(0)?)?,
            ..Function::default()
        };
        crate::ir::enter_function(function.name);
        let noted = annotations.decorations.iter().find_map(|decoration| decoration.location());
        let mut cursor = self.location_cursor(id, noted)?;
        function.loc = self.next_location(&mut cursor)?;

        if let Some((_, true)) = linkage {
            let signature = self.global(header.operand(3)?)?;
            for ty in self.program.pool[signature].args.iter().skip(1).filter_map(|arg| arg.global()) {
                let param = function.insts.push(Inst::new(Op::FunctionParameter, ty, Operands::new(), Loc::UNKNOWN));
                function.params.push(param);
            }
            return Ok(function);
        }
        let outline = self.outline(&mut function, offset + header.length(), &mut cursor)?;
        outline.pending.iter().try_for_each(|pending| self.fill(&mut function, pending))?;
        self.decorate(&mut function, &outline)?;
        if self.settings.keep_variables {
            outline.variables.iter().try_for_each(|&(next, note)| self.raw_variable(&mut function, next, note))?;
            self.stored_variables(&mut function, id)?;
        }
        let mut declared = Vec::new();
        for &(header, end) in &outline.loop_merges {
            let end = self.slots[self.at].get(end).and_then(Operand::block).ok_or("a loop's merge block is not one")?;
            declared.push((function.terminator_id(header), function.terminator_id(end)));
        }
        outline.params.iter().chain(&outline.locals).for_each(|&id| self.slots[self.at].clear(id));

        function.order_blocks();
        verify(&function).map_err(|fault| format!("in `{}`, {fault}", function.display_name(&self.program.pool)))?;
        if !input.is_object() {
            anchor_in_loops(&mut self.program.pool, &mut function, &declared);
            normalize(&mut self.program.pool, &mut function);
        }
        sweep(&self.program.pool, &mut function);
        Ok(function)
    }

    fn outline(
        &mut self,
        function: &mut Function,
        mut offset: usize,
        cursor: &mut super::locations::Cursor<'a>,
    ) -> Result<Outline<'a>, Malformed> {
        let mut outline = Outline::default();
        let mut open = false;
        let mut panic: Option<(Loc, &[u32])> = None;
        loop {
            let inst = self.input().instruction(offset)?;
            offset += inst.length();
            let mut shape = grammar::lookup(inst.opcode())?;
            let op = shape.grammar.opcode;
            match op {
                Op::FunctionEnd if !open && function.is_defined() => return Ok(outline),
                Op::Label if !open => {
                    open = true;
                    self.define(inst.operand(0)?, function.blocks.push(Block::default()).into(), &mut outline.locals)?;
                    continue;
                }
                Op::LoopMerge if open => {
                    outline.loop_merges.push((function.blocks.last_idx(), inst.operand(0)?));
                    continue;
                }
                Op::Line | Op::NoLine | Op::SelectionMerge | Op::LoopMerge | Op::Nop => {
                    cursor.observe(inst);
                    continue;
                }
                Op::ExtInst if self.is_debug_set(inst.operand(2)?)? => {
                    match (self.is_front_end_set(inst.operand(2)?)?, inst.operand(3)?) {
                        (true, FRONT_END_PANIC) => panic = Some((self.next_location(cursor)?, inst.operands_from(4))),
                        (true, variables::VALUE | variables::MEMORY) => {
                            outline.variables.push((function.insts.next_idx(), inst))
                        }
                        _ => cursor.observe(inst),
                    }
                    continue;
                }
                Op::FunctionParameter if !function.is_defined() => {}
                _ if open && belongs_in_block(shape) => open = !is_block_terminator(op),
                _ => return Err(format!("Op{} stands where it does not belong", shape.grammar.opname)),
            }

            let ty = if shape.has_type { self.global(inst.operand(0)?)? } else { Pool::VOID };
            let (loc, words) = match panic.take() {
                Some(panic @ (_, [_kind, _format, ..])) if op == Op::Unreachable => {
                    // Any opcode whose operands are all ids will do for decoding these.
                    shape = grammar::shape(Op::CompositeConstruct);
                    panic
                }
                Some(_) => return Err("a panic is malformed".into()),
                None => (self.next_location(cursor)?, inst.operands_from(shape.prefix())),
            };
            let id = function.insts.push(Inst::new(op, ty, Operands::new(), loc));
            let (list, ids) = match function.blocks.last_mut() {
                Some(block) => (&mut block.insts, &mut outline.locals),
                None => (&mut function.params, &mut outline.params),
            };
            list.push(id);
            if shape.has_result && op != Op::Unreachable {
                self.define(inst.operand(usize::from(shape.has_type))?, id.into(), ids)?;
            }
            outline.pending.push(Pending { id, shape, words });
        }
    }

    fn define(&mut self, id: u32, operand: Operand, defined: &mut Vec<u32>) -> Result<(), Malformed> {
        if self.slots[self.at].get(id).is_some() {
            return Err(format!("id {id} is defined twice"));
        }
        self.slots[self.at].set(id, operand)?;
        defined.push(id);
        Ok(())
    }

    fn set_name(&mut self, set: u32) -> Result<&str, Malformed> {
        let set = self.global(set)?;
        self.program.pool.text_of(set.into()).ok_or_else(|| "an instruction set is not one".into())
    }

    fn is_front_end_set(&mut self, set: u32) -> Result<bool, Malformed> {
        let name = self.set_name(set)?;
        Ok(name.starts_with(FRONT_END_SET_PREFIX) || name == PANIC_SET)
    }

    fn is_debug_set(&mut self, set: u32) -> Result<bool, Malformed> {
        Ok(self.is_front_end_set(set)? || self.set_name(set)?.starts_with("NonSemantic.Shader.DebugInfo."))
    }

    pub(super) fn operand(&mut self, id: u32) -> Result<Operand, Malformed> {
        match self.slots[self.at].get(id) {
            Some(operand @ (Operand::Local(_) | Operand::Block(_))) => Ok(operand),
            _ => Ok(self.global(id)?.into()),
        }
    }

    fn is_function(&self, id: u32) -> Result<bool, Malformed> {
        let Some(offset) = self.input().definition(id)? else { return Ok(false) };
        Ok(self.input().instruction(offset)?.is(Op::Function))
    }

    fn fill(&mut self, function: &mut Function, &Pending { id, shape, words }: &Pending) -> Result<(), Malformed> {
        let op = function[id].op;
        let wide = match (op, words.first()) {
            (Op::Switch, Some(&selector)) => {
                let selector = self.operand(selector)?;
                let pool = &self.program.pool;
                pool[function.type_of(pool, selector)].args.first().and_then(|width| width.literal()) == Some(64)
            }
            _ => false,
        };
        let mut args = Operands::with_capacity(words.len());
        shape.classify(words, wide, |kind, word| {
            let arg = match () {
                () if !grammar::is_id(kind) => word.into(),
                () if op == Op::FunctionCall && args.is_empty() && self.is_function(word)? => {
                    self.function(word)?.into()
                }
                () => self.operand(word)?,
            };
            let wants_block = match op {
                Op::Branch => true,
                Op::BranchConditional | Op::Switch => !args.is_empty() && grammar::is_id(kind),
                Op::Phi => args.len() % 2 == 1,
                _ => false,
            };
            args.push(arg);
            if wants_block == arg.block().is_some() {
                Ok(())
            } else {
                Err(format!("Op{op:?} confuses labels and values"))
            }
        })?;
        if op == Op::BranchConditional {
            // Branch weights would not survive the swapping of arms.
            args.truncate(3);
        }
        if op == Op::Variable && !self.program.pool.is_pointer(function[id].ty) {
            return Err("a variable has no pointer type".into());
        }
        function[id].args = args;
        Ok(())
    }

    fn decorate(&mut self, function: &mut Function, outline: &Outline) -> Result<(), Malformed> {
        // The front end numbers parameters long before the body, so they are looked up apart.
        for (position, &id) in outline.params.iter().enumerate() {
            let param = function.params[position];
            function[param].decorations = self.decorations(id)?;
        }
        let (Some(&first), Some(&last)) = (outline.locals.iter().min(), outline.locals.iter().max()) else {
            return Ok(());
        };
        for run in self.input().annotations(first, last)?.chunk_by(|a, b| a.0 == b.0) {
            if let Some(Operand::Local(id)) = self.slots[self.at].get(run[0].0) {
                let decoration = |&(_, inst): &(u32, Words)| self.decoration(inst).transpose();
                let list = run.iter().filter_map(decoration).collect::<Result<_, _>>()?;
                function[id].decorations = self.program.pool.decorations(list);
            }
        }
        Ok(())
    }
}

fn belongs_in_block(shape: grammar::Shape) -> bool {
    let is_frame = matches!(shape.grammar.opcode, Op::Function | Op::FunctionParameter | Op::FunctionEnd | Op::Label);
    shape.section == grammar::Section::Functions && !is_frame
}
