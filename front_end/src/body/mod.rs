//! Translates one function from MIR. This file has its blocks and statements; the others are named for what they lower.

mod atomics;
mod builder;
mod call;
mod cast;
mod convention;
mod discriminant;
mod floats;
mod integers;
mod intrinsics;
mod locals;
mod loops;
mod memory;
mod operators;
mod panics;
mod place;
mod ranges;
mod resumes;
mod rvalue;
mod variables;

pub use builder::{Builder, ids};
pub use convention::Convention;

use crate::context::{Context, Layout, Result, unsupported};
use crate::module::{Id, Kind, Type, Value};
use locals::Storage;
use panics::Messages;
use place::Place;
use rspirv::spirv::{FunctionControl, Op};
use rustc_hir::attrs::InlineAttr;
use rustc_index::IndexVec;
use rustc_middle::mir::{self, BasicBlock, Local, NonDivergingIntrinsic, StatementKind, TerminatorKind};
use rustc_middle::ty::{EarlyBinder, Instance, InstanceKind, Ty, TyCtxt, TypeFoldable};
use variables::Variables;

/// The most cases that one instruction has room for.
const MAX_CASES: usize = 16_000;

/// A value, and the Rust type that it carries.
pub type Typed<'tcx> = (Value, Layout<'tcx>);

pub struct Body<'a, 'tcx> {
    pub builder: Builder<'a, 'tcx>,
    pub tcx: TyCtxt<'tcx>,
    instance: Instance<'tcx>,
    mir: &'tcx mir::Body<'tcx>,
    convention: Convention,
    result: Type,
    storage: IndexVec<Local, Storage>,
    /// Made at first use.
    locals: IndexVec<Local, Option<Place<'tcx>>>,
    /// Given to the blocks that translated code branches to. The others are left out.
    labels: IndexVec<BasicBlock, Option<Id>>,
    messages: Messages<'tcx>,
    variables: Variables,
}

pub fn translate<'tcx>(cx: &mut Context<'tcx>, instance: Instance<'tcx>, id: Id) {
    let (tcx, void) = (cx.tcx, cx.module.void());
    let mir = resumes::resume_through_headers(tcx, tcx.instance_mir(instance.def));
    cx.module.name(id, &rustc_middle::ty::print::with_resolve_crate_name!(instance.to_string()));
    cx.note_location(id, tcx.def_ident_span(instance.def_id()).unwrap_or(mir.span));
    let is_item = matches!(instance.def, InstanceKind::Item(item) if tcx.def_kind(item).is_fn_like());
    let control = match is_item.then(|| tcx.codegen_fn_attrs(instance.def_id()).inline) {
        Some(InlineAttr::Never) => FunctionControl::DONT_INLINE,
        Some(InlineAttr::None) => FunctionControl::NONE,
        _ => FunctionControl::INLINE,
    };
    let ty = instance.ty(tcx, cx.typing_env());
    let mut body = Body {
        convention: if is_item && ty.is_fn() { Convention::of(cx.signature(ty).abi) } else { Convention::Rust },
        builder: Builder::new(cx),
        tcx,
        instance,
        mir,
        result: void,
        storage: locals::choose_storage(mir),
        locals: IndexVec::from_elem(None, &mir.local_decls),
        labels: IndexVec::from_elem(None, &mir.basic_blocks),
        messages: Messages::default(),
        variables: Variables::default(),
    };
    body.builder.locate(mir.span);
    body.messages = body.trace_messages();
    match body.enter() {
        Ok(()) => body.translate_blocks(),
        Err(reason) => body.builder.give_up(&reason),
    }
    body.builder.finish(id, body.result, control.bits());
}

impl<'tcx> Body<'_, 'tcx> {
    pub fn monomorphize<T: TypeFoldable<TyCtxt<'tcx>>>(&self, value: T) -> T {
        let env = self.builder.cx.typing_env();
        self.instance.instantiate_mir_and_normalize_erasing_regions(self.tcx, env, EarlyBinder::bind(value))
    }

    /// Of a type as the MIR has it, with its parameters.
    fn layout_of(&self, ty: Ty<'tcx>) -> Result<Layout<'tcx>> {
        self.builder.cx.layout_of(self.monomorphize(ty))
    }

    pub fn layout_of_operand(&self, operand: &mir::Operand<'tcx>) -> Result<Layout<'tcx>> {
        self.layout_of(operand.ty(self.mir, self.tcx))
    }

    fn enter(&mut self) -> Result<()> {
        // A constant that fails is an error even in code that never runs, as it is on the CPU.
        for constant in self.mir.required_consts() {
            self.evaluate(constant)?;
        }
        self.find_variables();
        let result = self.layout_of(self.mir.return_ty())?;
        self.result = self.builder.cx.type_of(result, self.convention.flavor())?;
        for local in self.mir.args_iter() {
            let layout = self.layout_of(self.mir.local_decls[local].ty)?;
            let value = if self.mir.spread_arg == Some(local) {
                let fields = (0..layout.fields.count()).map(|index| layout.field(&self.builder.cx.layouts, index));
                let fields: Vec<_> = fields.collect();
                let parts = fields.into_iter().map(|field| self.convention.receive(&mut self.builder, field));
                let parts: Vec<_> = parts.collect::<Result<_>>()?;
                self.assemble(layout, &parts)?
            } else {
                self.convention.receive(&mut self.builder, layout)?
            };
            self.assign(local.into(), value)?;
        }
        self.go_to(mir::START_BLOCK);
        Ok(())
    }

    fn label(&mut self, block: BasicBlock) -> Id {
        *self.labels[block].get_or_insert_with(|| self.builder.label())
    }

    pub fn go_to(&mut self, block: BasicBlock) {
        let label = self.label(block);
        self.builder.branch(label);
    }

    fn translate_blocks(&mut self) {
        let loop_ends = loops::find_ends(&self.mir.basic_blocks);
        let mut pending: Vec<_> = self.mir.basic_blocks.reverse_postorder().to_vec();
        // Only an irreducible loop reaches a block after its turn.
        while pending.iter().any(|&block| self.labels[block].is_some()) {
            pending.retain(|&block| {
                let Some(label) = self.labels[block] else { return true };
                self.builder.start(label);
                for &end in loop_ends.get(&block).into_iter().flatten() {
                    let end = self.label(end);
                    self.builder.statement(Op::LoopMerge, &[end, label, 0]);
                }
                if let Err(reason) = self.translate_block(block) {
                    self.builder.give_up(&reason);
                }
                false
            });
        }
    }

    fn translate_block(&mut self, block: BasicBlock) -> Result<()> {
        let data = &self.mir.basic_blocks[block];
        for statement in &data.statements {
            self.builder.locate(statement.source_info.span);
            match &statement.kind {
                StatementKind::Assign(parts) if !self.messages.is_spared(parts.0) => {
                    self.assignment(parts.0, &parts.1)?
                }
                StatementKind::SetDiscriminant { place, variant_index } => {
                    let place = self.place(place.as_ref().as_ref())?;
                    self.set_discriminant(place, *variant_index)?;
                }
                StatementKind::Intrinsic(intrinsic) => {
                    if let NonDivergingIntrinsic::CopyNonOverlapping(copy) = &**intrinsic {
                        let (from, to) = (self.operand(&copy.src)?, self.operand(&copy.dst)?.0);
                        let count = self.operand(&copy.count)?.0;
                        self.copy(from, to, count, false)?;
                    }
                }
                _ => {}
            }
        }
        self.builder.locate(data.terminator().source_info.span);
        self.terminator(block, &data.terminator().kind)
    }

    fn terminator(&mut self, block: BasicBlock, kind: &'tcx TerminatorKind<'tcx>) -> Result<()> {
        match *kind {
            TerminatorKind::Goto { target } => self.go_to(target),
            TerminatorKind::SwitchInt { ref discr, ref targets } => self.switch(discr, targets)?,
            TerminatorKind::Return => {
                let value = self.read(mir::Place::return_place().as_ref())?.0;
                self.leave(value);
            }
            TerminatorKind::Unreachable => self.builder.terminate(Op::Unreachable, &[]),
            TerminatorKind::Assert { ref cond, expected, ref msg, target, .. } => {
                self.assert(cond, expected, msg, target)?
            }
            TerminatorKind::Drop { place, target, .. } => {
                self.drop_place(place)?;
                self.go_to(target);
            }
            TerminatorKind::Call { ref func, ref args, destination, target, .. } => {
                if self.messages.is_panic(block) {
                    return self.panic_in(block);
                }
                if !self.messages.is_spared(destination) {
                    let result = self.layout_of(destination.ty(self.mir, self.tcx).ty)?;
                    let value = self.call(func, args, result)?;
                    if self.builder.is_open && target.is_some() {
                        self.assign(destination, value)?;
                    }
                }
                self.go_on(target);
            }
            TerminatorKind::TailCall { ref func, ref args, .. } => {
                let value = self.call(func, args, self.layout_of(self.mir.return_ty())?)?;
                self.leave(value);
            }
            TerminatorKind::InlineAsm { template, ref operands, line_spans, ref targets, .. } => {
                self.assembly(template, operands, line_spans, targets.first().copied())?;
            }
            _ => return unsupported("unwinding is not supported"),
        }
        Ok(())
    }

    fn go_on(&mut self, target: Option<BasicBlock>) {
        match target {
            _ if !self.builder.is_open => {}
            Some(target) => self.go_to(target),
            // The linker may drop a plain `OpUnreachable` with the way to it, but this call has effects.
            None => self.builder.panic("abort", "", &[]),
        }
    }

    fn leave(&mut self, value: Value) {
        if self.builder.is_nothing(self.result) {
            return self.builder.terminate(Op::Return, &[]);
        }
        let value = self.builder.convert(value, self.result);
        self.builder.terminate(Op::ReturnValue, &[value.id]);
    }

    fn switch(&mut self, tested: &mir::Operand<'tcx>, targets: &mir::SwitchTargets) -> Result<()> {
        let tested = self.operand(tested)?.0;
        // Generic code is full of tests that its parameters decide.
        if let Some(bits) = self.builder.cx.module.known(tested) {
            self.go_to(targets.target_for_value(bits));
            return Ok(());
        }
        let width = self.builder.cx.module.width(tested.ty);
        let is_small_integer = matches!(self.builder.kind(tested), Kind::Int { .. });
        if is_small_integer && (2..=MAX_CASES).contains(&targets.iter().len()) {
            let mut operands = vec![tested.id, self.label(targets.otherwise())];
            for (value, target) in targets.iter() {
                operands.extend([value as u32, (value >> 32) as u32].iter().take(width.div_ceil(32) as usize));
                operands.push(self.label(target));
            }
            self.builder.terminate(Op::Switch, &operands);
            return Ok(());
        }
        for (value, target) in targets.iter() {
            let (target, next) = (self.label(target), self.builder.label());
            match self.builder.kind(tested) {
                Kind::Bool if value == 0 => self.builder.branch_if(tested, next, target),
                Kind::Bool => self.builder.branch_if(tested, target, next),
                _ => {
                    let is_it = self.builder.compare_with(Op::IEqual, tested, value);
                    self.builder.branch_if(is_it, target, next);
                }
            }
            self.builder.start(next);
        }
        self.go_to(targets.otherwise());
        Ok(())
    }
}
