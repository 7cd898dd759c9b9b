//! Addresses: the untyped pointers of our own front end, which `passes::memory` makes typed.
//!
//! An address starts at a variable, goes through [`Step`]s, and is loaded from or stored to at any type.
//! It may also pass through phis, calls, memory and integers. `OpBitcast` views one as a typed pointer.

use super::{Builder, GlobalId, Inst, Op, Operand, Pool, operands};
use rspirv::spirv::StorageClass;

pub const ADDRESS_BYTES: u32 = 4;

/// The instructions that SPIR-V has no word for.
const SET: &str = "NonSemantic.spirv-ld.Address";
/// Address, element count, stride.
const WITHIN: u32 = 0;
/// Two addresses into one object, and the stride that their distance is a multiple of.
const DISTANCE: u32 = 1;

/// How one address comes from another, or from a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    /// A number of bytes.
    Field(u32),
    /// To an element of an array. The index is below the count.
    Index { index: Operand, stride: u32, count: u32 },
    /// Pointer arithmetic: by any number of elements, in either direction. Only by bytes may it leave the variable.
    Offset { index: Operand, stride: u32 },
    /// No move, but a promise that all that is derived from here stays within these elements.
    Within { count: Operand, stride: u32 },
    /// From a buffer's descriptor to its first byte.
    Enter,
}

impl Pool {
    pub fn address_type(&mut self) -> GlobalId {
        self.add(Op::TypeUntypedPointerKHR, Self::VOID, operands![StorageClass::Generic as u32])
    }

    pub fn is_address(&self, ty: GlobalId) -> bool {
        self[ty].op == Op::TypeUntypedPointerKHR
    }

    /// The variable and the byte that a constant address names.
    pub fn constant_address(&self, address: Operand) -> Option<(GlobalId, u32)> {
        match (self[address.global()?].op, &self[address.global()?].args[..]) {
            (Op::SpecConstantOp, &[op, _, variable, offset]) if op == (Op::UntypedAccessChainKHR as u32).into() => {
                Some((variable.global()?, self.index_value(offset)?))
            }
            _ => None,
        }
    }

    pub fn address_in(&mut self, variable: GlobalId, offset: u32) -> Operand {
        let args = operands![Op::UntypedAccessChainKHR as u32, self.any_bytes(), variable, self.index(offset)];
        let ty = self.address_type();
        self.add(Op::SpecConstantOp, ty, args).into()
    }

    /// The value of a constant address that points at nothing, such as null.
    pub fn address_value(&self, address: Operand) -> Option<u32> {
        let global = Some(&self[address.global()?]).filter(|global| self.is_address(global.ty))?;
        match (global.op, &global.args[..]) {
            (Op::ConstantNull, _) => Some(0),
            (Op::SpecConstantOp, &[op, value]) if op == (Op::ConvertUToPtr as u32).into() => self.index_value(value),
            _ => None,
        }
    }

    pub fn address_from(&mut self, value: u32) -> Operand {
        let ty = self.address_type();
        if value == 0 {
            return self.add(Op::ConstantNull, ty, operands![]).into();
        }
        let value = self.index(value);
        self.add(Op::SpecConstantOp, ty, operands![Op::ConvertUToPtr as u32, value]).into()
    }

    fn any_bytes(&mut self) -> GlobalId {
        let byte = self.unsigned(8);
        self.add(Op::TypeRuntimeArray, Self::VOID, operands![byte])
    }

    /// The type that stands for a stride in an untyped access chain.
    fn bytes(&mut self, count: u32) -> GlobalId {
        let args = operands![self.unsigned(8), self.index(count)];
        self.add(Op::TypeArray, Self::VOID, args)
    }
}

impl Inst {
    pub(super) fn is_about_addresses(&self, pool: &Pool) -> bool {
        self.op == Op::ExtInst && pool.text_of(self.args[0]) == Some(SET)
    }

    /// The address or variable that it starts from, and how it goes on.
    pub fn step(&self, pool: &Pool) -> Option<(Operand, Step)> {
        match (self.op, &self.args[..]) {
            (Op::UntypedAccessChainKHR, &[Operand::Global(ty), base, index]) => Some((
                base,
                match pool[ty].op {
                    Op::TypeRuntimeArray => Step::Field(pool.index_value(index)?),
                    Op::TypeArray => {
                        let stride = pool.member_count(pool.element_type(ty)?)?;
                        Step::Index { index, stride, count: pool.member_count(ty)? }
                    }
                    _ => Step::Enter,
                },
            )),
            (Op::UntypedPtrAccessChainKHR, &[Operand::Global(ty), base, index]) => {
                Some((base, Step::Offset { index, stride: pool.member_count(ty)? }))
            }
            (Op::ExtInst, &[_, Operand::Literal(WITHIN), base, count, stride]) if self.is_about_addresses(pool) => {
                Some((base, Step::Within { count, stride: pool.index_value(stride)? }))
            }
            _ => None,
        }
    }

    /// The later and the earlier address whose distance it gives, and the stride that it counts in.
    pub fn distance(&self, pool: &Pool) -> Option<(Operand, Operand, u32)> {
        match self.args[..] {
            [_, Operand::Literal(DISTANCE), to, from, stride] if self.is_about_addresses(pool) => {
                Some((to, from, pool.index_value(stride)?))
            }
            _ => None,
        }
    }
}

impl Step {
    /// The instruction that takes this step from `base`.
    pub fn encode(self, pool: &mut Pool, base: Operand) -> (Op, super::Operands) {
        match self {
            Self::Field(offset) => (Op::UntypedAccessChainKHR, operands![pool.any_bytes(), base, pool.index(offset)]),
            Self::Index { index, stride, count } => {
                let array = operands![pool.bytes(stride), pool.index(count)];
                (Op::UntypedAccessChainKHR, operands![pool.add(Op::TypeArray, Pool::VOID, array), base, index])
            }
            Self::Offset { index, stride } => {
                (Op::UntypedPtrAccessChainKHR, operands![pool.bytes(stride), base, index])
            }
            Self::Within { count, stride } => {
                (Op::ExtInst, operands![pool.textual(Op::ExtInstImport, SET), WITHIN, base, count, pool.index(stride)])
            }
            Self::Enter => {
                let contents = pool.any_bytes();
                let block = pool.add(Op::TypeStruct, Pool::VOID, operands![contents]);
                (Op::UntypedAccessChainKHR, operands![block, base, pool.index(0)])
            }
        }
    }
}

impl Builder<'_> {
    pub fn step(&mut self, base: Operand, step: Step) -> Operand {
        let (op, args) = step.encode(self.pool, base);
        let ty = self.pool.address_type();
        self.value(op, ty, args)
    }
}
