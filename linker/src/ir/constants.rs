//! Making and reading constants. A decorated one may carry a deferred error, so it is never read.

use super::{Decorations, Global, GlobalId, Op, Operand, Pool, Traits, operands};
use rspirv::spirv::{Decoration, StorageClass};

impl Pool {
    fn plain(&self, operand: Operand) -> Option<&Global> {
        let id = operand.global()?;
        (self[id].decorations == Decorations::NONE && !self.has(self[id].ty, Traits::DEFERRED_ERROR)).then(|| &self[id])
    }

    pub fn undefined(&mut self, ty: GlobalId) -> Operand {
        self.add(Op::Undef, ty, operands![]).into()
    }

    pub fn is_undefined(&self, operand: Operand) -> bool {
        self.plain(operand).is_some_and(|global| global.op == Op::Undef)
    }

    /// Whether it may be a member of an `OpConstantComposite`.
    pub fn is_constant(&self, operand: Operand) -> bool {
        self.plain(operand).is_some_and(|global| {
            matches!(
                global.op,
                Op::Constant
                    | Op::ConstantTrue
                    | Op::ConstantFalse
                    | Op::ConstantComposite
                    | Op::ConstantNull
                    | Op::Undef
            )
        })
    }

    pub fn boolean(value: bool) -> Operand {
        if value { Self::TRUE } else { Self::FALSE }.into()
    }

    pub fn boolean_value(operand: Operand) -> Option<bool> {
        [false, true].into_iter().find(|&value| Self::boolean(value) == operand)
    }

    /// The constant of an integer type that has the low bits of `value`.
    pub fn integer(&mut self, ty: GlobalId, value: u64) -> Option<Operand> {
        let (width, signed) = self.integer_type(ty)?;
        let value = if signed { Self::sign_extend(value, width) as u64 } else { truncate(value, width) };
        let args = if width > 32 { operands![value as u32, (value >> 32) as u32] } else { operands![value as u32] };
        Some(self.add(Op::Constant, ty, args).into())
    }

    pub fn index(&mut self, value: u32) -> Operand {
        self.add(Op::Constant, Self::U32, operands![value]).into()
    }

    /// An integer constant's bits, zero-extended, and its width.
    pub fn integer_value(&self, operand: Operand) -> Option<(u64, u32)> {
        let global = self.plain(operand)?;
        let (width, _) = self.integer_type(global.ty)?;
        let bits = match (global.op, &global.args[..]) {
            (Op::ConstantNull, _) => 0,
            (Op::Constant, &[Operand::Literal(low)]) => low.into(),
            (Op::Constant, &[Operand::Literal(low), Operand::Literal(high)]) => u64::from(high) << 32 | u64::from(low),
            _ => return None,
        };
        Some((truncate(bits, width), width))
    }

    pub fn index_value(&self, operand: Operand) -> Option<u32> {
        self.integer_value(operand)?.0.try_into().ok()
    }

    pub fn constant_member(&mut self, composite: Operand, index: u32) -> Option<Operand> {
        let global = self.plain(composite)?;
        match global.op {
            Op::ConstantComposite => global.args.get(index as usize).copied(),
            op @ (Op::Undef | Op::ConstantNull) => {
                let ty = self.member_type(global.ty, index)?;
                Some(self.add(op, ty, operands![]).into())
            }
            _ => None,
        }
    }

    /// What a variable holds, if it stands for a Rust constant and so is never written.
    pub fn constant_behind(&self, pointer: Operand) -> Option<Operand> {
        let id = pointer.global()?;
        let variable = &self[id];
        let read_only = variable.op == Op::Variable
            && self.storage_class(id) == Some(StorageClass::Private)
            && self.decoration(variable.decorations, Decoration::NonWritable).is_some()
            && !self.decorations_have(variable.decorations, Traits::DEFERRED_ERROR);
        variable.args.get(1).copied().filter(|_| read_only)
    }

    pub fn sign_extend(value: u64, width: u32) -> i64 {
        ((value << (64 - width)) as i64) >> (64 - width)
    }
}

fn truncate(value: u64, width: u32) -> u64 {
    value & (u64::MAX >> (64 - width))
}
