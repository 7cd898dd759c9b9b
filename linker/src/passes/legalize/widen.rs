//! Computes with 8-bit or 16-bit integers in 32 bits.
//!
//! Rust gives most enums a one-byte tag, so ordinary code is full of `u8`. Many targets do not allow such types, and
//! where they do, NVIDIA's driver miscompiles their negation, `min` and `max`. Every narrow value is held
//! zero-extended: operations that read a sign extend their operands first, and those that can
//! overflow mask their result. Memory that the host or another stage sees cannot change, so a narrow
//! integer there is an error, unless the target allows it in just such memory. Needs legal pointers.

use super::narrow_memory::{convert_around, convert_at_accesses, split_accesses};
use crate::allowed::{Allowed, capabilities_for_integer, missing_capability};
use crate::diagnostic::{Callers, Result};
use crate::ir::{
    Builder, Decoration, Function, FunctionId, Global, GlobalId, Inst, InstId, Op, Operand, Pool, Program, Traits,
    operands, rewrite,
};
use crate::passes::simplify::fold_values;
use rspirv::spirv::{Capability, GlslStd450Op, StorageClass};
use rustc_hash::FxHashMap;

/// Where the target allows narrow integers.
#[derive(Clone, Copy, PartialEq)]
pub enum Room {
    Nowhere,
    /// In memory that the host or another stage sees.
    Interface,
    Everywhere,
}

struct Widener {
    width: u32,
    narrow: Traits,
    room: Room,
    twins: FxHashMap<GlobalId, GlobalId>,
}

enum Treatment {
    Unchanged,
    Adjusted {
        signed_operands: usize,
    },
    /// It gets narrow operands back, and its result is extended.
    Narrow,
    Impossible,
}

pub fn widen_integers(program: &mut Program, allowed: &Allowed) -> Result<()> {
    for (width, capability) in [(8, Capability::Int8), (16, Capability::Int16)] {
        let room = match capabilities_for_integer(width).iter().any(|&any| allowed.has(any)) {
            true if allowed.has(capability) => Room::Everywhere,
            true => Room::Interface,
            false => Room::Nowhere,
        };
        // What cannot be widened then may still be valid, which the validator will tell.
        if let Err((function, inst)) = widen_to_32_bits(program, width, room)
            && room == Room::Nowhere
        {
            let error = missing_capability(&format!("this use of {width}-bit integers"), &[capability]);
            return Err(Callers::new(program, &program.entry_points).locate_inst(error, function, inst).into());
        }
    }
    Ok(())
}

/// On failure, changes no type and returns the instruction that needs the real type.
pub fn widen_to_32_bits(program: &mut Program, width: u32, room: Room) -> Result<(), (FunctionId, InstId)> {
    let narrow = if width == 8 { Traits::INT8 } else { Traits::INT16 };
    let mut widener = Widener { width, narrow, room, twins: FxHashMap::default() };
    let mut affected = program.live_functions();
    affected.retain(|&id| {
        let function = &program.functions[id];
        program.pool.has(function.result, narrow)
            || function.insts.iter().any(|inst| widener.touches(&program.pool, function, inst))
    });
    if affected.is_empty() {
        return Ok(());
    }
    let mut staying = Vec::new();
    for &id in &affected {
        if room != Room::Nowhere {
            let is_kept = |pool: &Pool, variable| widener.is_kept(pool, variable);
            program.edit(id, |pool, function, _| split_accesses(pool, function, narrow, is_kept));
        }
        let (pool, function) = (&program.pool, &program.functions[id]);
        let mut types = FxHashMap::default();
        for inst in function.body() {
            match widener.treatment(pool, function, &function[inst]) {
                Treatment::Impossible => return Err((id, inst)),
                Treatment::Narrow => {
                    let operands = function[inst].args.iter().map(|&arg| function.type_of(pool, arg)).collect();
                    types.insert(inst, (function[inst].ty, operands));
                }
                _ => {}
            }
        }
        staying.push(types);
    }
    affected.iter().for_each(|&id| {
        program.edit(id, |pool, function, _| rewrite(pool, function, |builder, id| widener.adjust(builder, id)))
    });
    program.replace_globals(|pool, id| widener.twin(pool, id));
    for (&id, types) in affected.iter().zip(&staying) {
        program.edit(id, |pool, function, _| {
            convert_around(pool, function, types);
            fold_values(pool, function);
            if room != Room::Nowhere {
                convert_at_accesses(pool, function, |pool, variable| widener.is_kept(pool, variable));
            }
        });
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

    /// Whether its type stays. Workgroup memory is too scarce to widen without need.
    fn is_kept(&self, pool: &Pool, id: GlobalId) -> bool {
        let is_own = match pool.storage_class(id) {
            Some(StorageClass::Private) => true,
            Some(StorageClass::Workgroup) => self.room != Room::Everywhere,
            _ => false,
        };
        pool.has(id, self.narrow) && (pool[id].op == Op::Variable && !is_own || pool[id].op == Op::SpecConstant)
    }

    fn treatment(&self, pool: &Pool, function: &Function, inst: &Inst) -> Treatment {
        if !self.touches(pool, function, inst) {
            return Treatment::Unchanged;
        }
        let root = inst.args.first().and_then(|&first| function.root_of(first).global());
        if self.room != Room::Nowhere && root.is_some_and(|id| pool[id].op == Op::Variable && self.is_kept(pool, id)) {
            let accessed =
                pool.pointee(function.type_of(pool, inst.args[0])).filter(|_| matches!(inst.op, Op::Load | Op::Store));
            let is_fit = accessed.map_or(!pool.has(inst.ty, self.narrow) || pool.is_pointer(inst.ty), |ty| {
                pool.is_scalar(ty) || !pool.has(ty, self.narrow)
            });
            return if is_fit && inst.op != Op::CooperativeMatrixStoreKHR {
                Treatment::Unchanged
            } else {
                Treatment::Impossible
            };
        }
        if inst.args.iter().filter_map(|arg| arg.global()).any(|id| self.is_kept(pool, id)) {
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
            _ => return self.last_resort(pool, function, inst),
        };
        if pool[inst.ty].op == Op::TypeVector {
            self.last_resort(pool, function, inst)
        } else {
            Treatment::Adjusted { signed_operands }
        }
    }

    fn last_resort(&self, pool: &Pool, function: &Function, inst: &Inst) -> Treatment {
        let converts = |ty| !pool.has(ty, self.narrow) || matches!(pool[ty].op, Op::TypeInt | Op::TypeVector);
        let mut types = inst.args.iter().map(|&arg| function.type_of(pool, arg)).chain([inst.ty]);
        if self.room == Room::Everywhere && types.all(converts) { Treatment::Narrow } else { Treatment::Impossible }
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
        // What was never written has other bits too. Its bytes may yet be copied into a word beside others that matter.
        let source = builder.type_of(inst.args[0]);
        if inst.op == Op::UConvert && self.is_narrow(builder.pool, source) {
            let mask = builder.pool.index(mask);
            inst.args[0] = builder.value(Op::BitwiseAnd, source, operands![inst.args[0], mask]);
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
        if !pool.has(id, self.narrow) || self.is_kept(pool, id) {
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
