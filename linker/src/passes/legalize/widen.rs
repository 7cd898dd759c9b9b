//! Computes with 8-bit or 16-bit integers in 32 bits, where the target does not allow them.
//!
//! Rust gives most enums a one-byte tag, so ordinary code is full of `u8`. Every narrow value is held
//! zero-extended: operations that read a sign extend their operands first, and those that can
//! overflow mask their result. Memory that the host or another stage sees cannot change, so a narrow
//! integer there is an error, unless the target allows it in just such memory. Needs legal pointers.

use super::narrow_memory::convert_at_accesses;
use crate::allowed::{Allowed, capabilities_for_integer, missing_capability};
use crate::diagnostic::{Callers, Result};
use crate::ir::{
    Builder, Decoration, Function, FunctionId, Global, GlobalId, Inst, InstId, Op, Operand, Pool, Program, Traits,
    operands, rewrite,
};
use crate::passes::simplify::fold_values;
use rspirv::spirv::{Capability, GlslStd450Op, StorageClass};
use rustc_hash::FxHashMap;

struct Widener {
    width: u32,
    narrow: Traits,
    /// Whether memory that others see may hold narrow integers.
    keeps_memory: bool,
    twins: FxHashMap<GlobalId, GlobalId>,
}

enum Treatment {
    Unchanged,
    Adjusted { signed_operands: usize },
    Impossible,
}

pub fn widen_integers(program: &mut Program, allowed: &Allowed) -> Result<()> {
    for (width, capability) in [(8, Capability::Int8), (16, Capability::Int16)] {
        let keeps_memory = capabilities_for_integer(width).iter().any(|&any| allowed.has(any));
        // What cannot be widened then may still be valid, which the validator will tell.
        if !allowed.has(capability)
            && let Err((function, inst)) = widen_to_32_bits(program, width, keeps_memory)
            && !keeps_memory
        {
            let error = missing_capability(&format!("this use of {width}-bit integers"), &[capability]);
            return Err(Callers::new(program, &program.entry_points).locate_inst(error, function, inst).into());
        }
    }
    Ok(())
}

/// On failure, changes nothing and returns the instruction that needs the real type.
pub fn widen_to_32_bits(program: &mut Program, width: u32, keeps_memory: bool) -> Result<(), (FunctionId, InstId)> {
    let narrow = if width == 8 { Traits::INT8 } else { Traits::INT16 };
    let mut widener = Widener { width, narrow, keeps_memory, twins: FxHashMap::default() };
    let mut affected = program.live_functions();
    affected.retain(|&id| {
        let function = &program.functions[id];
        program.pool.has(function.result, narrow)
            || function.insts.iter().any(|inst| widener.touches(&program.pool, function, inst))
    });
    if affected.is_empty() {
        return Ok(());
    }
    for &id in &affected {
        let function = &program.functions[id];
        let impossible = |&inst: &InstId| {
            matches!(widener.treatment(&program.pool, function, &function[inst]), Treatment::Impossible)
        };
        if let Some(inst) = function.body().find(impossible) {
            return Err((id, inst));
        }
    }
    affected.iter().for_each(|&id| {
        program.edit(id, |pool, function, _| rewrite(pool, function, |builder, id| widener.adjust(builder, id)))
    });
    program.replace_globals(|pool, id| widener.twin(pool, id));
    affected.iter().for_each(|&id| program.edit(id, |pool, function, _| fold_values(pool, function)));
    for &id in affected.iter().filter(|_| keeps_memory) {
        let is_kept = |pool: &Pool, variable| widener.is_shared_with_others(pool, variable);
        program.edit(id, |pool, function, _| convert_at_accesses(pool, function, is_kept));
    }
    Ok(())
}

impl Widener {
    fn touches(&self, pool: &Pool, function: &Function, inst: &Inst) -> bool {
        pool.has(inst.ty, self.narrow)
            || inst.args.iter().any(|&arg| pool.has(function.type_of(pool, arg), self.narrow))
    }

    fn is_narrow(&self, pool: &Pool, ty: GlobalId) -> bool {
        pool.integer_type(ty).is_some_and(|(width, _)| width == self.width)
    }

    fn is_shared_with_others(&self, pool: &Pool, id: GlobalId) -> bool {
        let is_own = matches!(pool.storage_class(id), Some(StorageClass::Private | StorageClass::Workgroup));
        pool.has(id, self.narrow) && (pool[id].op == Op::Variable && !is_own || pool[id].op == Op::SpecConstant)
    }

    fn treatment(&self, pool: &Pool, function: &Function, inst: &Inst) -> Treatment {
        if !self.touches(pool, function, inst) {
            return Treatment::Unchanged;
        }
        let root = inst.args.first().and_then(|&first| function.root_of(first).global());
        if self.keeps_memory
            && root.is_some_and(|id| pool[id].op == Op::Variable && self.is_shared_with_others(pool, id))
        {
            let accessed =
                pool.pointee(function.type_of(pool, inst.args[0])).filter(|_| matches!(inst.op, Op::Load | Op::Store));
            return if accessed.is_none_or(|ty| pool.is_scalar(ty)) {
                Treatment::Unchanged
            } else {
                Treatment::Impossible
            };
        }
        if inst.args.iter().filter_map(|arg| arg.global()).any(|id| self.is_shared_with_others(pool, id)) {
            return Treatment::Impossible;
        }
        let first_is_narrow =
            inst.args.first().is_some_and(|&first| self.is_narrow(pool, function.type_of(pool, first)));
        let signed_operands = match (inst.op, inst.glsl_function(pool)) {
            (
                Op::Variable | Op::Load | Op::Store | Op::AccessChain | Op::InBoundsAccessChain | Op::Phi | Op::Select,
                _,
            )
            | (Op::FunctionCall | Op::ReturnValue | Op::Unreachable | Op::ExtInst, None) => {
                return Treatment::Unchanged;
            }
            (op, _) if (Op::VectorExtractDynamic..=Op::CopyObject).contains(&op) => return Treatment::Unchanged,
            (Op::Bitcast, _) if first_is_narrow && self.is_narrow(pool, inst.ty) => return Treatment::Unchanged,
            (
                Op::Switch
                | Op::IAdd
                | Op::ISub
                | Op::IMul
                | Op::UDiv
                | Op::UMod
                | Op::SNegate
                | Op::Not
                | Op::BitCount,
                _,
            )
            | (Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::ShiftLeftLogical | Op::ShiftRightLogical, _)
            | (Op::UConvert | Op::ConvertUToF | Op::ConvertFToU | Op::ConvertFToS | Op::IEqual | Op::INotEqual, _)
            | (Op::ULessThan | Op::ULessThanEqual | Op::UGreaterThan | Op::UGreaterThanEqual, _)
            | (_, Some(GlslStd450Op::UMin | GlslStd450Op::UMax | GlslStd450Op::UClamp)) => 0,
            (Op::ShiftRightArithmetic | Op::SConvert | Op::ConvertSToF, _) => 1,
            (
                Op::SDiv
                | Op::SRem
                | Op::SMod
                | Op::SLessThan
                | Op::SLessThanEqual
                | Op::SGreaterThan
                | Op::SGreaterThanEqual,
                _,
            )
            | (_, Some(GlslStd450Op::SMin | GlslStd450Op::SMax | GlslStd450Op::SClamp | GlslStd450Op::SAbs)) => {
                inst.args.len()
            }
            _ => return Treatment::Impossible,
        };
        if pool[inst.ty].op == Op::TypeVector { Treatment::Impossible } else { Treatment::Adjusted { signed_operands } }
    }

    /// Works on the old types, which are all replaced afterwards.
    fn adjust(&self, builder: &mut Builder, id: InstId) {
        let mut inst = builder.function[id].clone();
        let Treatment::Adjusted { signed_operands } = self.treatment(builder.pool, builder.function, &inst) else {
            return builder.place(id);
        };
        let mask = (1 << self.width) - 1;
        for arg in &mut inst.args[..signed_operands] {
            let ty = builder.type_of(*arg);
            if self.is_narrow(builder.pool, ty) {
                let spare = builder.pool.index(32 - self.width);
                let high = builder.value(Op::ShiftLeftLogical, ty, operands![*arg, spare]);
                *arg = builder.value(Op::ShiftRightArithmetic, ty, operands![high, spare]);
            }
        }
        let width_after =
            |ty| builder.pool.integer_type(ty).map(|(width, _)| if width == self.width { 32 } else { width });
        match inst.op {
            Op::UConvert | Op::SConvert if width_after(inst.ty) == width_after(builder.type_of(inst.args[0])) => {
                inst.op = Op::Bitcast
            }
            Op::Switch => {
                inst.args.iter_mut().for_each(|arg| *arg = arg.literal().map_or(*arg, |case| (case & mask).into()))
            }
            _ => {}
        }
        let stays_in_range = matches!(
            inst.op,
            Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::ShiftRightLogical | Op::UDiv | Op::UMod
        );
        if self.is_narrow(builder.pool, inst.ty) && !stays_in_range {
            let (ty, mask) = (inst.ty, builder.pool.index(mask));
            inst = Inst::new(Op::BitwiseAnd, ty, operands![builder.push(inst), mask], builder.loc);
        }
        builder.function[id] = inst;
        builder.place(id);
    }

    fn twin(&mut self, pool: &mut Pool, id: GlobalId) -> GlobalId {
        if !pool.has(id, self.narrow) || self.is_shared_with_others(pool, id) {
            return id;
        }
        if let Some(&twin) = self.twins.get(&id) {
            return twin;
        }
        let original = pool[id].clone();
        let widen = |(position, &arg): (usize, &Operand)| match (original.op, position, arg) {
            (Op::TypeInt, 0, _) => Operand::Literal(32),
            (Op::Constant, _, Operand::Literal(bits)) => Operand::Literal(bits & ((1 << self.width) - 1)),
            (_, _, Operand::Global(part)) => self.twin(pool, part).into(),
            _ => arg,
        };
        let args = original.args.iter().enumerate().map(widen).collect();
        let decorations = pool.without(original.decorations, Decoration::is_layout);
        let twin = Global { ty: self.twin(pool, original.ty), args, decorations, ..original };
        let twin = pool.derive(id, twin);
        self.twins.insert(id, twin);
        twin
    }
}
