//! Float functions, from `core`'s intrinsics and from `libm`, and casts from floats.
//!
//! A function is the GPU's instruction where that follows Rust's rules, and one of `runtime` where the instruction
//! needs help. Any other function of `libm` runs its own code.

use super::{Body, Builder, Typed};
use crate::context::{Layout, Result, unsupported};
use crate::module::{Kind, Type, Value};
use rspirv::spirv::{Decoration, GlslStd450Op as Glsl, Op};
use rustc_middle::ty::{self, Instance};

enum Math {
    Instruction(Glsl),
    Runtime,
    CopySign,
}

/// By the function's name in C, without the suffix for its width.
fn lowering(name: &str, width: u32) -> Option<Math> {
    Some(Math::Instruction(match (name, width) {
        ("sqrt", _) => Glsl::Sqrt,
        ("floor", _) => Glsl::Floor,
        ("ceil", _) => Glsl::Ceil,
        ("trunc", _) => Glsl::Trunc,
        ("rint" | "roundeven", _) => Glsl::RoundEven,
        ("fabs", _) => Glsl::FAbs,
        ("fma", _) => Glsl::Fma,
        ("fmin", _) => Glsl::NMin,
        ("fmax", _) => Glsl::NMax,
        ("copysign", _) => return Some(Math::CopySign),
        ("round" | "fmod" | "powi" | "scalbn", 32 | 64) => return Some(Math::Runtime),
        (_, 64) => return None,
        ("sin", _) => Glsl::Sin,
        ("cos", _) => Glsl::Cos,
        ("tan", _) => Glsl::Tan,
        ("asin", _) => Glsl::Asin,
        ("acos", _) => Glsl::Acos,
        ("atan", _) => Glsl::Atan,
        ("exp", _) => Glsl::Exp,
        ("exp2", _) => Glsl::Exp2,
        ("log", _) => Glsl::Log,
        ("log2", _) => Glsl::Log2,
        ("pow" | "cbrt" | "hypot" | "log10" | "exp10" | "log1p" | "expm1" | "atan2" | "sincos", 32)
        | ("sinh" | "cosh" | "tanh" | "asinh" | "acosh" | "atanh" | "tgamma" | "lgamma_r", 32) => {
            return Some(Math::Runtime);
        }
        _ => return None,
    }))
}

/// The name in C of an intrinsic such as `sqrtf32`.
pub fn c_name(intrinsic: &str) -> Option<&str> {
    let stem = ["f16", "f32", "f64", "f128"].iter().find_map(|width| intrinsic.strip_suffix(width));
    Some(match stem.or((intrinsic == "fabs").then_some(intrinsic))? {
        "round_ties_even_" => "roundeven",
        "fmuladd" => "fma",
        "minimum_number_nsz_" => "fmin",
        "maximum_number_nsz_" => "fmax",
        "minimum" | "maximum" => return None,
        stem => stem,
    })
}

pub fn check_float(layout: Layout<'_>) -> Result<()> {
    if *layout.ty.kind() == ty::Float(ty::FloatTy::F128) { unsupported("`f128` is not supported") } else { Ok(()) }
}

impl<'tcx> Body<'_, 'tcx> {
    pub(super) fn math(&mut self, name: &str, operands: &[Value], result: Type) -> Result<Value> {
        let (width, builder) = (self.builder.width(operands[0]), &mut self.builder);
        Ok(match lowering(name, width).filter(|_| width < 128) {
            Some(Math::Instruction(function)) => builder.glsl(function, operands),
            Some(Math::Runtime) => builder.call_runtime(&format!("{name}_f{width}"), result, operands),
            Some(Math::CopySign) => {
                let (sign, [magnitude, source]) = (1 << (width - 1), [0, 1].map(|at| builder.bits_of(operands[at])));
                let magnitude = builder.with_constant(Op::BitwiseAnd, magnitude, !sign);
                let sign = builder.with_constant(Op::BitwiseAnd, source, sign);
                let bits = builder.arithmetic(Op::BitwiseOr, magnitude, sign);
                builder.convert(bits, result)
            }
            None => return unsupported(format!("a GPU has no `{name}` for `f{width}`\nhelp: call `libm::{name}`")),
        })
    }

    /// A driver may rearrange float arithmetic. `libm` cannot bear that: it rounds with `x + BIG - BIG`.
    pub(super) fn float_arithmetic(&mut self, op: Op, left: Value, right: Value) -> Value {
        let result = self.builder.value(op, left.ty, &[left.id, right.id]);
        if self.tcx.crate_name(self.instance.def_id().krate).as_str() == "libm" {
            self.builder.cx.module.decorate(result.id, Decoration::NoContraction, &[]);
        }
        result
    }

    /// Translates a call of a function of `libm` or `num-traits` that the GPU has a better way for.
    pub(super) fn library_function(
        &mut self,
        instance: Instance<'tcx>,
        arguments: &[Typed<'tcx>],
        result: Layout<'tcx>,
    ) -> Result<Option<Value>> {
        let (item, values) = (instance.def_id(), arguments.iter().map(|argument| argument.0).collect::<Vec<_>>());
        let Some(&Kind::Float(width)) = values.first().map(|&first| self.builder.kind(first)) else { return Ok(None) };
        let Some(name) = self.tcx.opt_item_name(item) else { return Ok(None) };
        let is_free = instance.args.is_empty() && self.tcx.def_kind(item) == rustc_hir::def::DefKind::Fn;
        let name = match (self.tcx.crate_name(item.krate).as_str(), name.as_str()) {
            // On the CPU this is `std`'s, which rounds differently from the fallback.
            ("num_traits", "powi") => Some("powi"),
            ("libm", "lgammaf_r") if is_free => Some("lgamma_r"),
            ("libm", name) if is_free && width == 32 => name.strip_suffix('f'),
            ("libm", name) if is_free => Some(name),
            _ => None,
        };
        let Some(name) = name.filter(|name| lowering(name, width).is_some()) else { return Ok(None) };
        let result = self.builder.cx.carrier(result)?;
        self.math(name, &values, result).map(Some)
    }
}

impl Builder<'_, '_> {
    /// `x as iN` or `x as uN`: what is out of range saturates, and NaN is zero. SPIR-V leaves both undefined.
    pub fn saturating_cast(&mut self, mut value: Value, width: u32, signed: bool) -> Value {
        if self.width(value) < 32 {
            let single = self.cx.module.ty(Kind::Float(32));
            value = self.value(Op::FConvert, single, &[value.id]);
        }
        let (computed, is_double) = (width.max(32), self.width(value) == 64);
        let bits =
            |number: f64| if is_double { u128::from(number.to_bits()) } else { (number as f32).to_bits().into() };
        let magnitude = width - u32::from(signed);
        let (limit, greatest) = (2f64.powi(magnitude as i32), u128::MAX >> (128 - magnitude));

        let converted = self.integer(if signed { Op::ConvertFToS } else { Op::ConvertFToU }, computed, &[value]);
        let [zero, least, greatest] = [0, !greatest, greatest].map(|bits| self.like(converted, bits));
        let is_above = self.compare_with(Op::FOrdGreaterThanEqual, value, bits(limit));
        let is_inside = self.compare_with(Op::FOrdGreaterThan, value, bits(if signed { -limit } else { 0.0 }));
        let outside = if signed {
            let is_negative = self.compare_with(Op::FOrdLessThan, value, 0);
            self.select(is_negative, least, zero)
        } else {
            zero
        };
        let not_above = self.select(is_inside, converted, outside);
        let result = self.select(is_above, greatest, not_above);
        self.resize(result, width, false)
    }
}
