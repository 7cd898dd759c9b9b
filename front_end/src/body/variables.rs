//! Tells the linker which values and memory are the source's named variables. These notes make no code.

use super::Body;
use super::locals::Storage;
use crate::module::{Id, Value, sets};
use rustc_data_structures::fx::FxHashMap;
use rustc_middle::mir::interpret::Scalar;
use rustc_middle::mir::{self, ConstValue, Local, ProjectionElem, VarDebugInfo, VarDebugInfoContents};
use rustc_middle::ty::InstanceKind;
use rustc_span::sym;

/// A variable, or a field of one that rustc has taken apart.
#[derive(Clone, Copy)]
struct Variable {
    /// Its description, its type's, and the offset of the field.
    operands: [Id; 3],
    is_argument: bool,
    is_mutable: bool,
}

/// Those that each local stands for, and that the linker has not been told of.
#[derive(Default)]
pub struct Variables(FxHashMap<Local, Vec<Variable>>);

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn find_variables(&mut self) {
        let InstanceKind::Item(item) = self.instance.def else { return };
        // These would be most of all variables, and the least wanted: another crate's one-liners are mostly operators.
        let is_standard = [sym::core, sym::alloc, sym::compiler_builtins].contains(&self.tcx.crate_name(item.krate));
        let has_only_arguments = self.mir.var_debug_info.iter().all(|info| info.argument_index.is_some());
        if is_standard || has_only_arguments && !item.is_local() {
            return;
        }
        for info in &self.mir.var_debug_info {
            match info.value {
                VarDebugInfoContents::Place(place) => {
                    if let Some(local) = place.as_local()
                        && let Some(variable) = self.describe(info, place.ty(self.mir, self.tcx).ty)
                    {
                        self.variables.0.entry(local).or_default().push(variable);
                    }
                }
                VarDebugInfoContents::Const(constant) => _ = self.name_constant(info, &constant),
            }
        }
    }

    fn describe(&mut self, info: &VarDebugInfo<'tcx>, ty: rustc_middle::ty::Ty<'tcx>) -> Option<Variable> {
        let span = info.source_info.span;
        if span.desugaring_kind().is_some() || span.in_external_macro(self.tcx.sess.source_map()) {
            return None;
        }
        let whole = self.layout_of(info.composite.as_ref().map_or(ty, |composite| composite.ty)).ok()?;
        let (cx, mut part, mut offset) = (&mut *self.builder.cx, whole, 0);
        for element in info.composite.iter().flat_map(|composite| &composite.projection) {
            let ProjectionElem::Field(index, _) = element else { return None };
            offset += part.fields.offset(index.index()).bytes() as u32;
            part = part.field(&cx.layouts, index.index());
        }
        let ty = cx.debug_type(whole)?;
        let (declared, scope) = (cx.location(span)?, cx.location(self.mir.source_scopes[info.source_info.scope].span)?);
        let ([line, _, column, _], [first, last, start, end]) = (declared.range, scope.range);
        let (name, argument) = (info.name.as_str(), info.argument_index.unwrap_or(0));
        let description = match info.source_info.scope {
            mir::OUTERMOST_SOURCE_SCOPE => format!("[{name:?},{argument},{line},{column},null]"),
            _ => format!("[{name:?},{argument},{line},{column},[[{first},{start}],[{last},{end}]]]"),
        };
        Some(Variable {
            operands: [cx.module.string(&description), ty, cx.module.word(offset).id],
            is_argument: argument > 0,
            // MIR keeps this only for locals. The span is the pattern's, with its `mut`.
            is_mutable: (span.hi() - span.lo()).0 as usize > name.len(),
        })
    }

    fn name_constant(&mut self, info: &VarDebugInfo<'tcx>, constant: &mir::ConstOperand<'tcx>) -> Option<()> {
        let variable = self.describe(info, constant.ty())?;
        let (ConstValue::Scalar(number @ Scalar::Int(_)), layout) = self.evaluate(constant).ok()? else { return None };
        let value = self.builder.cx.scalar_constant(number, layout).ok()?;
        self.tell(sets::VALUE, variable, value);
        Some(())
    }

    fn tell(&mut self, kind: u32, variable: Variable, value: Value) {
        if !self.builder.is_nothing(value.ty) {
            self.builder.note(kind, &[&variable.operands[..], &[value.id]].concat());
        }
    }

    /// For when a whole local is set.
    pub(super) fn name_value(&mut self, local: Local, value: Value) {
        let Some(variables) = self.variables.0.get_mut(&local) else { return };
        let is_final = |it: &mut Variable| self.storage[local] != Storage::Variable || it.is_argument && !it.is_mutable;
        for variable in variables.extract_if(.., is_final).collect::<Vec<_>>() {
            self.tell(sets::VALUE, variable, value);
        }
    }

    /// For when a local gets its memory.
    pub(super) fn name_memory(&mut self, local: Local, memory: Value) {
        let variables = self.variables.0.remove(&local).unwrap_or_default();
        // rustc lets `let mut a = b` share a local with `b`, which must not seem to change.
        let changes = variables.iter().any(|variable| variable.is_mutable);
        for variable in variables.into_iter().filter(|variable| variable.is_mutable == changes) {
            self.tell(sets::MEMORY, variable, memory);
        }
    }
}
