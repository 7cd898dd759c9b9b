//! Computes before a loop those of its values that stay the same, or move by a fixed step.

use super::loops::{Loop, constant_step};
use crate::ir::{BlockId, Builder, Effect, Inst, InstId, Op, Operand, Pool, operands};
use index_vec::IndexVec;
use rspirv::spirv::{Decoration, StorageClass};

const MAX_DEPTH: u8 = 12;

/// A value on the first trip, and what each trip adds to it.
type Affine = (Operand, Option<Operand>);

pub struct Hoister<'a, 'b> {
    /// In a block on the way into the loop.
    pub builder: &'a mut Builder<'b>,
    pub it: &'a Loop,
    pub homes: &'a IndexVec<InstId, BlockId>,
}

impl Hoister<'_, '_> {
    pub fn affine(&mut self, value: Operand) -> Option<Affine> {
        self.nested(value, 0)
    }

    pub fn invariant(&mut self, value: Operand) -> Option<Operand> {
        self.affine(value).filter(|affine| affine.1.is_none()).map(|affine| affine.0)
    }

    fn nested(&mut self, value: Operand, depth: u8) -> Option<Affine> {
        let (it, homes) = (self.it, self.homes);
        let Some(id) = value.local().filter(|&id| homes.get(id).is_some_and(|&home| it.contains(home))) else {
            return Some((value, None));
        };
        let mut inst =
            Some(self.builder.function[id].clone()).filter(|inst| depth < MAX_DEPTH && inst.is_plain(inst.op))?;
        if inst.op == Op::Phi {
            let next = self
                .builder
                .function
                .defined_by(
                    inst.value_from(it.latch).filter(|_| homes[id] == it.header && inst.ty == Pool::U32)?,
                    Op::IAdd,
                )
                .cloned();
            let step = match constant_step(self.builder.pool, self.builder.function, id, it.latch) {
                Some(step) => self.builder.pool.index(step as u32),
                None => {
                    self.nested(next.filter(|next| next.args[0] == value)?.args[1], depth + 1)
                        .filter(|step| step.1.is_none())?
                        .0
                }
            };
            return Some((inst.value_from(it.entry)?, Some(step)));
        }
        let is_linear =
            matches!(inst.op, Op::IAdd | Op::ISub | Op::IMul | Op::ShiftLeftLogical) && inst.ty == Pool::U32;

        (inst.effect(self.builder.pool) == Effect::None && !inst.may_divide_by_zero() || self.reads_parameter(&inst))
            .then_some(())?;
        let parts: Vec<_> = inst.args.iter().map(|&arg| self.nested(arg, depth + 1)).collect::<Option<_>>()?;
        let (builder, op) = (&mut *self.builder, inst.op);
        let step = match parts[..] {
            _ if parts.iter().all(|part| part.1.is_none()) => None,
            [(_, a), (_, b)] if is_linear && matches!(op, Op::IAdd | Op::ISub) => {
                let zero = builder.pool.index(0);
                Some(builder.value(op, Pool::U32, operands![a.unwrap_or(zero), b.unwrap_or(zero)]))
            }
            [(_, Some(step)), (factor, None)] if is_linear => {
                Some(builder.value(op, Pool::U32, operands![step, factor]))
            }
            [(factor, None), (_, Some(step))] if is_linear && op == Op::IMul => {
                Some(builder.value(op, Pool::U32, operands![step, factor]))
            }
            _ => return None,
        };
        inst.args = parts.iter().map(|part| part.0).collect();
        Some((builder.push(inst).into(), step))
    }

    /// Whether it loads from a place that is always there, and that no shader writes.
    fn reads_parameter(&self, inst: &Inst) -> bool {
        let (pool, function) = (&*self.builder.pool, &*self.builder.function);
        let chain = Some(inst)
            .filter(|inst| inst.op == Op::Load)
            .and_then(|load| function.defined_by(load.args[0], Op::AccessChain));
        chain.zip(chain.and_then(|chain| chain.args[0].global())).is_some_and(|(chain, variable)| {
            let is_fixed =
                matches!(pool.storage_class(variable), Some(StorageClass::Uniform | StorageClass::PushConstant))
                    || pool.decoration(pool[variable].decorations, Decoration::NonWritable).is_some();
            let is_sized = pool.pointee(pool[variable].ty).is_some_and(|ty| pool.extent(ty) < u32::MAX);
            is_fixed && is_sized && chain.args[1..].iter().all(|&index| pool.index_value(index).is_some())
        })
    }
}
