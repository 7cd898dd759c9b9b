//! Atomic operations. Vulkan has none on an invocation's own memory, where plain loads and stores do as well.

use super::uses::class_of;
use super::{Copier, select_by_tag};
use crate::ir::{Builder, GlobalId, Inst, InstId, Op, Operand, Pool, operands};
use crate::passes::memory::access::branch_on;
use crate::passes::memory::shape::Target;
use crate::passes::memory::storage::is_own;

impl Copier<'_, '_> {
    pub(super) fn atomic(&mut self, builder: &mut Builder, id: InstId) {
        let (inst, original) = (builder.function[id].clone(), self.template[id].args[0]);
        let view = self.template.defined_by(original, Op::Bitcast).map(|view| view.args[0]);
        let address = self.address(builder.pool, view.unwrap_or(original));
        let expected = builder.pool.pointee(self.template.type_of(builder.pool, original)).unwrap_or(Pool::VOID);
        let is_private = |pool: &Pool, target: &Target| {
            target.shape.root.filter(|&root| self.origin(root).is_some()).map(|root| is_own(class_of(pool, root)))
        };
        let kinds: Vec<_> = address.targets.iter().map(|target| is_private(builder.pool, target)).collect();
        let old = if !kinds.contains(&Some(true)) {
            if builder.pool.pointee(builder.type_of(inst.args[0])).is_none_or(|actual| actual == expected) {
                return builder.place(id);
            }
            operate(builder, inst, expected, false)
        } else {
            let condition =
                select_by_tag(builder, &address, |builder, target| is_private(builder.pool, target).map(Pool::boolean));
            let condition = condition.filter(|_| kinds.contains(&Some(false)));
            branch_on(builder, condition.as_slice(), inst.ty, |builder, arm| {
                let (mut inst, mut address) = (inst.clone(), address.clone());
                for (target, &kind) in address.targets.iter_mut().zip(&kinds) {
                    target.shape.root.take_if(|_| kind != Some(arm == 0));
                }
                inst.args[0] = self.typed_pointer(builder, &address, expected);
                operate(builder, inst, expected, arm == 0)
            })
        };
        if let Some(old) = old {
            self.give(builder, id, old);
        }
    }
}

/// Gives the operation the sign of the memory that it works on, and its result the type `expected`.
fn operate(builder: &mut Builder, mut inst: Inst, expected: GlobalId, is_private: bool) -> Option<Operand> {
    let actual = builder.pool.pointee(builder.type_of(inst.args[0])).unwrap_or(expected);
    let first_value = if inst.op == Op::AtomicCompareExchange { 4 } else { 3 };
    inst.args.iter_mut().skip(first_value).for_each(|value| *value = builder.reinterpret(*value, actual));
    let has_result = inst.op != Op::AtomicStore;
    let old = if is_private {
        let old = builder.value(Op::Load, actual, operands![inst.args[0]]);
        if let Some(new) = new_value(builder, inst.op, old, &inst.args[first_value..]) {
            builder.statement(Op::Store, operands![inst.args[0], new]);
        }
        old
    } else {
        builder.push(Inst { ty: if has_result { actual } else { inst.ty }, ..inst }).into()
    };
    has_result.then(|| builder.reinterpret(old, expected))
}

fn new_value(builder: &mut Builder, op: Op, old: Operand, values: &[Operand]) -> Option<Operand> {
    let ty = builder.type_of(old);
    let value = match op {
        Op::AtomicIIncrement | Op::AtomicIDecrement => builder.pool.integer(ty, 1)?,
        _ => *values.first()?,
    };
    let replaces = match op {
        Op::AtomicIAdd | Op::AtomicIIncrement => return Some(builder.binary(Op::IAdd, old, value)),
        Op::AtomicISub | Op::AtomicIDecrement => return Some(builder.binary(Op::ISub, old, value)),
        Op::AtomicAnd => return Some(builder.binary(Op::BitwiseAnd, old, value)),
        Op::AtomicOr => return Some(builder.binary(Op::BitwiseOr, old, value)),
        Op::AtomicXor => return Some(builder.binary(Op::BitwiseXor, old, value)),
        Op::AtomicSMin => builder.test(Op::SLessThan, value, old),
        Op::AtomicSMax => builder.test(Op::SGreaterThan, value, old),
        Op::AtomicUMin => builder.test(Op::ULessThan, value, old),
        Op::AtomicUMax => builder.test(Op::UGreaterThan, value, old),
        Op::AtomicCompareExchange => builder.test(Op::IEqual, old, values[1]),
        _ => return Some(value),
    };
    Some(builder.select(replaces, value, old))
}
