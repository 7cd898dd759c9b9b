//! `core`'s intrinsics. Many never get here, since rustc lowers them in MIR, and some have a body to fall back on.

use super::cast::{VTABLE_ALIGN, VTABLE_SIZE};
use super::floats::c_name;
use super::place::Home;
use super::{Body, Typed};
use crate::context::{Layout, Result, unsupported};
use crate::module::{Kind, Value, sets};
use rspirv::spirv::{MemoryAccess, Op};
use rustc_middle::mir::BinOp;
use rustc_middle::ty::Instance;
use rustc_middle::ty::layout::ValidityRequirement;

impl<'tcx> Body<'_, 'tcx> {
    /// `None` asks for the intrinsic's own body.
    pub(super) fn intrinsic(
        &mut self,
        instance: Instance<'tcx>,
        arguments: &[Typed<'tcx>],
        result: Layout<'tcx>,
    ) -> Result<Option<Value>> {
        let (tcx, symbol) = (self.tcx, self.tcx.item_name(instance.def_id()));
        let (name, ty) = (symbol.as_str(), self.builder.cx.carrier(result)?);
        let values: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
        let signed = arguments.first().is_some_and(|first| first.1.ty.is_signed());
        if let Some(name) = c_name(name) {
            return self.math(name, &values, ty).map(Some);
        }
        if let Some(name) = name.strip_prefix("atomic_") {
            return self.atomic(name, instance, arguments, result).map(Some);
        }
        if let Some(requirement) = ValidityRequirement::from_intrinsic(symbol) {
            let query = self.builder.cx.typing_env().as_query_input(instance.args.type_at(0));
            if !tcx.check_validity_requirement((requirement, query)).unwrap_or(true) {
                self.builder.panic("panic", "attempted to make an invalid value", &[]);
            }
            return Ok(Some(self.builder.cx.module.nothing()));
        }
        let builder = &mut self.builder;
        Ok(Some(match (name, &values[..]) {
            ("ctpop", &[value]) => builder.count_ones(value),
            ("ctlz" | "ctlz_nonzero", &[value]) => builder.count_zeros(value, true),
            ("cttz" | "cttz_nonzero", &[value]) => builder.count_zeros(value, false),
            ("bswap" | "bitreverse", &[value]) => builder.reverse(value, name == "bitreverse"),
            ("rotate_left" | "rotate_right", &[value, amount]) => builder.rotate(value, amount, name == "rotate_left"),
            ("saturating_add", &[left, right]) => builder.saturating(Op::IAdd, left, right, signed),
            ("saturating_sub", &[left, right]) => builder.saturating(Op::ISub, left, right, signed),
            ("float_to_int_unchecked", &[value]) => {
                builder.saturating_cast(value, builder.cx.module.width(ty), result.ty.is_signed())
            }
            ("select_unpredictable", &[condition, then, otherwise])
                if matches!(builder.kind(then), Kind::Bool | Kind::Int { .. } | Kind::Float(_) | Kind::Address) =>
            {
                builder.select(condition, then, otherwise)
            }
            // Only steps by bytes may leave their variable.
            ("arith_offset", &[address, count]) => {
                let stride = builder.cx.layout_of(instance.args.type_at(0))?.size.bytes();
                let bytes = builder.with_constant(Op::IMul, count, stride.into());
                builder.offset(address, bytes, 1)
            }
            ("black_box", &[value]) => value,
            ("is_val_statically_known", _) => builder.cx.module.boolean(false),
            ("cold_path" | "breakpoint", _) => builder.cx.module.nothing(),
            ("abort", _) => {
                builder.panic("abort", "intrinsics::abort() called", &[]);
                builder.cx.module.nothing()
            }
            ("vtable_size", &[vtable]) => self.vtable_entry(vtable, VTABLE_SIZE, false),
            ("vtable_align", &[vtable]) => self.vtable_entry(vtable, VTABLE_ALIGN, false),
            ("size_of_val" | "align_of_val", &[pointer]) => {
                let metadata = self.split_pointer(pointer).1;
                let (size, align) = self.measure(self.pointee(arguments[0].1.ty)?, metadata);
                if name == "size_of_val" { size } else { align }
            }
            ("caller_location", _) => return unsupported("`Location::caller` is not supported\nhelp: pass `line!()`"),
            _ => match (operator(name), self.memory_intrinsic(name, arguments, result)?) {
                (Some(operator), _) => self.binary(operator, arguments[0], arguments[1], result)?,
                (_, Some(value)) => value,
                _ if tcx.intrinsic(instance.def_id()).is_some_and(|own| !own.must_be_overridden) => return Ok(None),
                _ => return unsupported(format!("the intrinsic `{name}` is not supported")),
            },
        }))
    }

    fn memory_intrinsic(
        &mut self,
        name: &str,
        arguments: &[Typed<'tcx>],
        result: Layout<'tcx>,
    ) -> Result<Option<Value>> {
        let (ty, nothing) = (self.builder.cx.carrier(result)?, self.builder.cx.module.nothing());
        let volatile = MemoryAccess::VOLATILE.bits();
        Ok(Some(match (name, arguments) {
            ("copy", &[from, to, count])
            | ("volatile_copy_memory" | "volatile_copy_nonoverlapping_memory", &[to, from, count]) => {
                self.copy(from, to.0, count.0, true).map(|()| nothing)?
            }
            ("write_bytes" | "volatile_set_memory", &[start, byte, count]) => {
                self.fill(start, byte.0, count.0).map(|()| nothing)?
            }
            ("raw_eq", &[left, right]) => self.raw_equal(left, right.0)?,
            ("compare_bytes", &[left, right, count]) => {
                self.builder.call_runtime(name, ty, &[left.0, right.0, count.0])
            }
            ("volatile_load" | "volatile_store" | "nontemporal_store", &[(_, pointer), ..])
                if self.pointee(pointer.ty)?.is_zst() =>
            {
                nothing
            }
            ("volatile_load", &[(address, _)]) => self.builder.value(Op::Load, ty, &[address.id, volatile]),
            ("volatile_store" | "nontemporal_store", &[(address, _), (value, _)]) => {
                self.builder.statement(Op::Store, &[address.id, value.id, volatile]);
                nothing
            }
            ("unaligned_volatile_load" | "unaligned_volatile_store", &[pointer, ref stored @ ..]) => {
                let mut place = self.dereference(pointer)?;
                if let Home::Memory(memory) = &mut place.home {
                    memory.is_unaligned = true;
                }
                match stored {
                    [(value, _)] => self.write(place, *value).map(|()| nothing)?,
                    _ => self.load(place)?,
                }
            }
            ("typed_swap_nonoverlapping", &[left, right]) => {
                let (left, right) = (self.dereference(left)?, self.dereference(right)?);
                let (first, second) = (self.load(left)?, self.load(right)?);
                self.write(left, second).and(self.write(right, first)).map(|()| nothing)?
            }
            ("ptr_offset_from" | "ptr_offset_from_unsigned", &[(to, pointer), (from, _)]) => {
                let stride = self.pointee(pointer.ty)?.size.bytes().max(1) as u32;
                let stride = self.builder.cx.module.word(stride);
                self.builder.extended(sets::ADDRESS, sets::DISTANCE, ty, &[to.id, from.id, stride.id])
            }
            ("ptr_mask", &[(address, _), (mask, _)]) => {
                let number = self.builder.bits_of(address);
                let masked = self.builder.arithmetic(Op::BitwiseAnd, number, mask);
                let moved = self.builder.arithmetic(Op::ISub, masked, number);
                self.builder.offset(address, moved, 1)
            }
            _ => return Ok(None),
        }))
    }
}

/// The operator that gives all that the intrinsic promises.
fn operator(name: &str) -> Option<BinOp> {
    Some(match name {
        "fadd_fast" | "fadd_algebraic" => BinOp::Add,
        "fsub_fast" | "fsub_algebraic" => BinOp::Sub,
        "fmul_fast" | "fmul_algebraic" => BinOp::Mul,
        "fdiv_fast" | "fdiv_algebraic" | "exact_div" => BinOp::Div,
        "frem_fast" | "frem_algebraic" => BinOp::Rem,
        "disjoint_bitor" => BinOp::BitOr,

        _ => return None,
    })
}
