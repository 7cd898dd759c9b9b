//! The rule that no pass changes which invocations run a convergent operation together.
//!
//! Those are the ones that reach it in the same trip of each loop that the source wrote around it. Two
//! things keep that so. No pass copies such an operation, or a call that leads to one. And as the edges do
//! not tell whether the code before a `break` is in its loop, anchors do: a loop's header holds one, and each
//! such operation is followed by one that names it. An anchor, and all on the way to it, lies in every loop
//! that the anchor which it names lies in. Passes keep anchors as they keep stores, and `structurize` removes them.

use super::{Function, FunctionId, Inst, InstId, Loc, Op, Operand, Pool, Program, operands};
use crate::binary::grammar;
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::GlslStd450Op::{InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample};

const SET: &str = "NonSemantic.spirv-ld.Anchor";

#[derive(Clone, Copy, PartialEq)]
pub enum Anchor {
    /// Names the header of the loop around its own, if there is one.
    Header,
    /// Follows a convergent operation, or a call that may lead to one.
    Operation,
}

impl Inst {
    pub fn new_anchor(pool: &mut Pool, kind: Anchor, within: Option<InstId>, loc: Loc) -> Self {
        let mut args = operands![pool.textual(Op::ExtInstImport, SET), kind as u32];
        args.extend(within.map(Operand::Local));
        Self::new(Op::ExtInst, Pool::VOID, args, loc)
    }

    /// Its kind, and the anchor that it names.
    pub fn anchor(&self, pool: &Pool) -> Option<(Anchor, Option<InstId>)> {
        (self.op == Op::ExtInst && pool.text_of(self.args[0]) == Some(SET)).then_some(())?;
        let kind = if self.args[1] == (Anchor::Header as u32).into() { Anchor::Header } else { Anchor::Operation };
        Some((kind, self.args.get(2).and_then(|within| within.local())))
    }

    pub fn takes_derivatives(&self) -> bool {
        (Op::DPdx..=Op::FwidthCoarse).contains(&self.op)
            || matches!(
                self.op,
                Op::ImageSampleImplicitLod
                    | Op::ImageSampleDrefImplicitLod
                    | Op::ImageSampleProjImplicitLod
                    | Op::ImageSampleProjDrefImplicitLod
                    | Op::ImageSparseSampleImplicitLod
                    | Op::ImageSparseSampleDrefImplicitLod
                    | Op::ImageQueryLod
            )
    }

    /// Whether it needs its neighbours, but has no effect on them or on memory.
    pub fn only_reads_neighbours(&self, pool: &Pool) -> bool {
        self.takes_derivatives()
            || matches!(
                self.glsl_function(pool),
                Some(InterpolateAtCentroid | InterpolateAtOffset | InterpolateAtSample)
            )
    }

    /// Whether it matters which invocations run it together.
    pub fn is_convergent(&self, pool: &Pool) -> bool {
        let is_collective = || {
            let name = grammar::shape(self.op).grammar.opname;
            ["Group", "Subgroup", "CooperativeMatrix"].iter().any(|family| name.starts_with(family))
        };
        matches!(self.op, Op::ControlBarrier | Op::SetMeshOutputsEXT | Op::EmitMeshTasksEXT)
            || self.only_reads_neighbours(pool)
            || self.op >= Op::GroupAsyncCopy && is_collective()
    }
}

impl Function {
    pub fn remove_anchors(&mut self, pool: &Pool) {
        let Self { blocks, insts, variables, .. } = self;
        for block in blocks {
            variables.move_on(block.insts.iter().copied(), |id| insts[id].anchor(pool).is_none());
            block.insts.retain(|&id| insts[id].anchor(pool).is_none());
        }
    }
}

/// For each function, whether it leads to a convergent operation.
pub struct Convergent(IndexVec<FunctionId, bool>);

impl Convergent {
    /// An import may, unless its call never returns, as a panic's does not.
    pub fn new(program: &Program, callees_first: &[FunctionId]) -> Self {
        let mut known = Self(index_vec![true; program.functions.len()]);
        let defined = || callees_first.iter().copied().filter(|&id| program.functions[id].is_defined());
        defined().for_each(|id| known.0[id] = false);
        let mut callers: IndexVec<FunctionId, Vec<FunctionId>> = index_vec![Vec::new(); program.functions.len()];
        let mut worklist = Vec::new();
        for id in defined() {
            let function = &program.functions[id];
            for (block, insts) in function.blocks.iter_enumerated() {
                for inst in insts.insts.iter().map(|&inst| &function[inst]) {
                    match inst.callee() {
                        Some(callee) if program.functions[callee].is_defined() => callers[callee].push(id),
                        Some(_) if function.terminator(block).op == Op::Unreachable => {}
                        _ => worklist.extend(known.holds_of(&program.pool, inst).then_some(id)),
                    }
                }
            }
        }
        while let Some(id) = worklist.pop() {
            known.0[id] = true;
            worklist.append(&mut callers[id]);
        }
        known
    }

    pub fn holds_of(&self, pool: &Pool, inst: &Inst) -> bool {
        match inst.op {
            Op::FunctionCall => inst.callee().is_none_or(|callee| self.function(callee)),
            _ => inst.is_convergent(pool),
        }
    }

    /// A function that was made since counts as one that does.
    pub fn function(&self, id: FunctionId) -> bool {
        self.0.get(id) != Some(&false)
    }
}
