//! Panics, and their messages as formats for `debug_printf!`.
//!
//! A call into `core`'s panic machinery becomes a terminator. Its message is traced back through the MIR to the
//! template and the arguments, and the code that would have built a `fmt::Arguments` is left out.

use super::Body;
use crate::context::Result;
use crate::module::{Kind, Value};
use rspirv::spirv::Op;
use rustc_data_structures::fx::{FxHashMap, FxHashSet};
use rustc_middle::middle::codegen_fn_attrs::CodegenFnAttrFlags;
use rustc_middle::mir::interpret::{GlobalAlloc, Scalar};
use rustc_middle::mir::{self, AssertKind, BasicBlock, BinOp, ConstValue, Local, Operand, Rvalue, TerminatorKind};
use rustc_middle::ty::{self, TyCtxt};
use rustc_span::def_id::DefId;
use rustc_span::{Spanned, sym};

type Arguments<'tcx> = &'tcx [Spanned<Operand<'tcx>>];

enum Piece<'tcx> {
    Text(String),
    /// A number or a reference to one, and whether it is shown in hexadecimal.
    Value(&'tcx Operand<'tcx>, bool),
}

#[derive(Default)]
pub struct Messages<'tcx> {
    by_block: FxHashMap<BasicBlock, Vec<Piece<'tcx>>>,
    /// Locals that only serve a message.
    spared: FxHashSet<Local>,
}

impl<'tcx> Messages<'tcx> {
    pub fn is_panic(&self, block: BasicBlock) -> bool {
        self.by_block.contains_key(&block)
    }

    pub fn is_spared(&self, place: mir::Place<'tcx>) -> bool {
        self.spared.contains(&place.local)
    }
}

#[derive(Clone, Copy)]
enum Definition<'tcx> {
    Assigned(&'tcx Rvalue<'tcx>),
    Called(DefId, Arguments<'tcx>),
    Unclear,
}

struct Tracer<'a, 'b, 'tcx> {
    body: &'a Body<'b, 'tcx>,
    definitions: FxHashMap<Local, Definition<'tcx>>,
    /// The locals on the way to the present message.
    visited: Vec<Local>,
}

/// Whether it is one of the functions that `core` calls only to panic.
fn only_panics(tcx: TyCtxt<'_>, item: DefId) -> bool {
    let is_named_so = || {
        let path = tcx.def_path(item).to_string_no_crate_verbose();
        path.contains("panic") || path.contains("fail")
    };
    tcx.crate_name(item.krate) == sym::core
        && tcx.fn_sig(item).skip_binder().output().skip_binder().is_never()
        && (tcx.codegen_fn_attrs(item).flags.contains(CodegenFnAttrFlags::COLD) || is_named_so())
}

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn trace_messages(&self) -> Messages<'tcx> {
        let mut messages = Messages::default();
        let mut tracer = None;
        for (block, data) in self.mir.basic_blocks.iter_enumerated() {
            if let TerminatorKind::Call { func, args, target: None, .. } = &data.terminator().kind
                && let Some((item, _)) = func.const_fn_def().filter(|&(item, _)| only_panics(self.tcx, item))
            {
                let tracer = tracer.get_or_insert_with(|| Tracer::new(self));
                messages.by_block.insert(block, tracer.message(item, args));
                messages.spared.extend(tracer.visited.drain(..));
            }
        }
        messages
    }

    pub(super) fn panic_in(&mut self, block: BasicBlock) -> Result<()> {
        let pieces = self.messages.by_block.remove(&block).unwrap_or_default();
        self.panic(&pieces)
    }

    fn panic(&mut self, pieces: &[Piece<'tcx>]) -> Result<()> {
        let (mut format, mut values) = (String::new(), Vec::new());
        for piece in pieces {
            match *piece {
                Piece::Text(ref text) => format += &text.replace('%', "%%"),
                Piece::Value(operand, is_hexadecimal) => match self.printable(operand)? {
                    Some((value, letter)) => {
                        values.push(value);
                        format.extend(['%', if is_hexadecimal { 'x' } else { letter }]);
                    }
                    None => format += "{}",
                },
            }
        }
        self.builder.panic("panic", &format, &values);
        Ok(())
    }

    /// The 32-bit number behind any references, and its letter in a format.
    fn printable(&mut self, operand: &Operand<'tcx>) -> Result<Option<(Value, char)>> {
        let ty = self.monomorphize(operand.ty(self.mir, self.tcx)).peel_refs();
        if !(ty.is_numeric() || ty.is_bool() || ty.is_char()) || self.builder.cx.layout_of(ty)?.size.bytes() > 4 {
            return Ok(None);
        }
        let mut typed = self.operand(operand)?;
        while typed.1.ty.is_ref() {
            let place = self.dereference(typed)?;
            typed = (self.load(place)?, place.layout);
        }
        Ok(match self.builder.kind(typed.0) {
            Kind::Float(32) => Some((typed.0, 'f')),
            Kind::Float(_) => None,
            _ => Some((self.builder.resize(typed.0, 32, ty.is_signed()), if ty.is_signed() { 'i' } else { 'u' })),
        })
    }

    pub(super) fn assert(
        &mut self,
        condition: &Operand<'tcx>,
        expected: bool,
        failure: &'tcx AssertKind<Operand<'tcx>>,
        target: BasicBlock,
    ) -> Result<()> {
        let condition = self.operand(condition)?.0;
        let is_off = failure.is_optional_overflow_check() && !self.tcx.sess.overflow_checks();
        if is_off || self.builder.cx.module.known(condition) == Some(expected.into()) {
            self.go_to(target);
            return Ok(());
        }
        let (onward, failed) = (self.label(target), self.builder.label());
        let [then, otherwise] = if expected { [onward, failed] } else { [failed, onward] };
        self.builder.terminate(Op::BranchConditional, &[condition.id, then, otherwise]);
        self.builder.start(failed);
        let overflow = |verb| format!("attempt to {verb} with overflow");
        let text = match failure {
            AssertKind::BoundsCheck { len, index } => {
                return self
                    .panic(&interleave(&["index out of bounds: the len is ", " but the index is "], [len, index]));
            }
            AssertKind::Overflow(BinOp::Add, ..) => overflow("add"),
            AssertKind::Overflow(BinOp::Sub, ..) => overflow("subtract"),
            AssertKind::Overflow(BinOp::Mul, ..) => overflow("multiply"),
            AssertKind::Overflow(BinOp::Div, ..) => overflow("divide"),
            AssertKind::Overflow(BinOp::Rem, ..) => overflow("calculate the remainder"),
            AssertKind::Overflow(BinOp::Shl, ..) => overflow("shift left"),
            AssertKind::Overflow(..) => overflow("shift right"),
            AssertKind::OverflowNeg(_) => overflow("negate"),
            AssertKind::DivisionByZero(_) => "attempt to divide by zero".into(),
            AssertKind::RemainderByZero(_) => "attempt to calculate the remainder with a divisor of zero".into(),
            _ => "a check that the compiler added failed".into(),
        };
        self.panic(&[Piece::Text(text)])
    }
}

fn interleave<'tcx>(texts: &[&str], values: impl IntoIterator<Item = &'tcx Operand<'tcx>>) -> Vec<Piece<'tcx>> {
    texts.iter().zip(values).flat_map(|(&text, value)| [Piece::Text(text.into()), Piece::Value(value, false)]).collect()
}

impl<'a, 'b, 'tcx> Tracer<'a, 'b, 'tcx> {
    fn new(body: &'a Body<'b, 'tcx>) -> Self {
        let mut definitions = FxHashMap::default();
        let mut define = |place: mir::Place<'tcx>, how| {
            let how = if place.projection.is_empty() { how } else { Definition::Unclear };
            definitions.entry(place.local).and_modify(|known| *known = Definition::Unclear).or_insert(how);
        };
        for data in body.mir.basic_blocks.iter() {
            let assignments = data.statements.iter().filter_map(|statement| statement.kind.as_assign());
            assignments.for_each(|(place, value)| define(*place, Definition::Assigned(value)));
            if let TerminatorKind::Call { func, args, destination, .. } = &data.terminator().kind {
                define(
                    *destination,
                    func.const_fn_def().map_or(Definition::Unclear, |(item, _)| Definition::Called(item, args)),
                );
            }
        }
        Self { body, definitions, visited: Vec::new() }
    }

    fn message(&mut self, item: DefId, arguments: Arguments<'tcx>) -> Vec<Piece<'tcx>> {
        let (name, operands) = (self.body.tcx.item_name(item), || arguments.iter().map(|argument| &argument.node));
        if let Some(first) = operands().next() {
            let text = self.bytes(first).map(|bytes| vec![Piece::Text(String::from_utf8_lossy(bytes).into())]);
            if let Some(pieces) = text.or_else(|| self.formatted(first)) {
                return pieces;
            }
            self.visited.clear();
        }
        let text = |text: &str| vec![Piece::Text(text.into())];
        match name.as_str() {
            "assert_failed" => interleave(&["assertion failed\n  left: ", "\n right: "], operands().skip(1)),
            "slice_index_fail" => {
                interleave(&["the range from ", " to ", " does not fit a slice of length "], operands())
            }
            "unwrap_failed" if arguments.is_empty() => text("called `Option::unwrap()` on a `None` value"),
            "unwrap_failed" => text("called `Result::expect()` on an `Err` value"),
            "expect_failed" => text("called `Option::expect()` on a `None` value"),
            "panic_display" | "panic_str_2015" | "panic_fmt" | "panic" => interleave(&[""], operands()),
            _ => {
                let values = operands().flat_map(|operand| [Piece::Text(" ".into()), Piece::Value(operand, false)]);
                text(&self.body.tcx.def_path(item).to_string_no_crate_verbose()[2..])
                    .into_iter()
                    .chain(values)
                    .collect()
            }
        }
    }

    /// What made an operand's value, through moves and references. The locals on the way are noted.
    fn origin(&mut self, operand: &Operand<'tcx>) -> Option<Definition<'tcx>> {
        let mut place = operand.place()?;
        for _ in 0..self.definitions.len() {
            place.projection.iter().all(|element| element == mir::ProjectionElem::Deref).then_some(())?;
            self.visited.push(place.local);
            match *self.definitions.get(&place.local)? {
                Definition::Assigned(
                    &(Rvalue::Use(Operand::Move(from) | Operand::Copy(from)) | Rvalue::Ref(_, _, from)),
                ) => place = from,
                other => return Some(other),
            }
        }
        None
    }

    /// The text of a constant string or template. Other code may use it too, so its locals stay.
    fn bytes(&mut self, operand: &'tcx Operand<'tcx>) -> Option<&'tcx [u8]> {
        let visited = self.visited.len();
        let origin = self.origin(operand);
        self.visited.truncate(visited);
        let constant = match origin {
            Some(Definition::Assigned(Rvalue::Use(operand))) => operand.constant()?,
            _ => operand.constant()?,
        };
        let (value, layout) = self.body.evaluate(constant).ok()?;
        match (value, layout.ty.builtin_deref(false)?.kind()) {
            (_, ty::Str) => value.try_get_slice_bytes_for_diagnostics(self.body.tcx),
            (ConstValue::Scalar(Scalar::Ptr(pointer, _)), ty::Array(element, _))
                if *element == self.body.tcx.types.u8 =>
            {
                let GlobalAlloc::Memory(memory) = self.body.tcx.global_alloc(pointer.provenance.alloc_id()) else {
                    return None;
                };
                Some(memory.inner().inspect_with_uninit_and_ptr_outside_interpreter(0..memory.inner().len()))
            }
            _ => None,
        }
    }

    /// The call of a function of `core::fmt` that made the operand.
    fn made_by_fmt(&mut self, operand: &Operand<'tcx>) -> Option<(rustc_span::Symbol, Arguments<'tcx>)> {
        let Definition::Called(item, arguments) = self.origin(operand)? else { return None };
        let tcx = self.body.tcx;
        let is_fmt = tcx.crate_name(item.krate) == sym::core
            && tcx.def_path(item).to_string_no_crate_verbose().starts_with("::fmt::");
        is_fmt.then(|| (tcx.item_name(item), arguments))
    }

    fn formatted(&mut self, operand: &Operand<'tcx>) -> Option<Vec<Piece<'tcx>>> {
        match self.made_by_fmt(operand)?.1 {
            [text] => Some(vec![Piece::Text(String::from_utf8_lossy(self.bytes(&text.node)?).into())]),
            [template, list] => {
                let template = self.bytes(&template.node)?;
                let Definition::Assigned(Rvalue::Aggregate(_, list)) = self.origin(&list.node)? else { return None };
                let value = |argument| {
                    let (name, arguments) = self.made_by_fmt(argument)?;
                    Some((&arguments.first()?.node, name.as_str().ends_with("hex")))
                };
                let values: Vec<_> = list.iter().map(value).collect::<Option<_>>()?;
                decode(template, &values)
            }
            _ => None,
        }
    }
}

/// Reads a template as `core::fmt::Arguments` documents it. Widths and precisions are dropped.
fn decode<'tcx>(mut template: &[u8], values: &[(&'tcx Operand<'tcx>, bool)]) -> Option<Vec<Piece<'tcx>>> {
    let number =
        |template: &mut &[u8]| Some(usize::from(u16::from_le_bytes(template.split_off(..2)?.try_into().ok()?)));
    let (mut pieces, mut next) = (Vec::new(), 0);
    loop {
        let length = match *template.split_off_first()? {
            0 => return Some(pieces),
            length @ ..0x80 => length.into(),
            0x80 => number(&mut template)?,
            fields => {
                let has = |bit: u8| usize::from(fields >> bit & 1);
                template.split_off(..4 * has(0) + 2 * has(1) + 2 * has(2))?;
                let position = if has(3) == 1 { number(&mut template)? } else { next };
                pieces.push(values.get(position).map(|&(value, is_hexadecimal)| Piece::Value(value, is_hexadecimal))?);
                next = position + 1;
                continue;
            }
        };
        pieces.push(Piece::Text(String::from_utf8_lossy(template.split_off(..length)?).into()));
    }
}
