//! What an instruction does besides giving its result.

use super::{Inst, Op, Operand, Pool};
use rspirv::spirv::{GlslStd450Op, MemoryAccess};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// The result depends on the operands alone.
    None,
    /// It depends on memory, neighbouring invocations or the way there: removable, but not movable.
    Reads,
    /// Must stay, used or not.
    Acts,
}

impl Inst {
    pub fn effect(&self, pool: &Pool) -> Effect {
        let between = |first: Op, last: Op| (first..=last).contains(&self.op);
        match self.op {
            Op::Load => match self.args.get(1) {
                Some(&Operand::Literal(access)) if access & MemoryAccess::VOLATILE.bits() != 0 => Effect::Acts,
                _ => Effect::Reads,
            },
            Op::Nop | Op::Phi | Op::Variable | Op::FunctionParameter | Op::ImageTexelPointer => Effect::Reads,
            Op::UntypedAccessChainKHR | Op::UntypedPtrAccessChainKHR => Effect::None,
            Op::ExtInst if self.is_about_addresses(pool) => Effect::None,
            Op::ExtInst => self.extended_effect(pool),
            Op::ImageWrite => Effect::Acts,
            _ if between(Op::AccessChain, Op::InBoundsPtrAccessChain)
                || between(Op::VectorExtractDynamic, Op::Transpose)
                || between(Op::ConvertFToU, Op::BitCount)
                || between(Op::CopyLogical, Op::PtrDiff) =>
            {
                Effect::None
            }
            _ if between(Op::SampledImage, Op::ImageQuerySamples) || between(Op::DPdx, Op::FwidthCoarse) => {
                Effect::Reads
            }
            _ => Effect::Acts,
        }
    }

    /// Such an instruction has to stay behind the check of its divisor.
    pub fn may_divide_by_zero(&self) -> bool {
        self.is_integer_division() && self.args[1].local().is_some()
    }

    pub fn is_integer_division(&self) -> bool {
        matches!(self.op, Op::UDiv | Op::SDiv | Op::UMod | Op::SRem | Op::SMod)
    }

    /// The function of `GLSL.std.450` that this instruction calls.
    pub fn glsl_function(&self, pool: &Pool) -> Option<GlslStd450Op> {
        (self.op == Op::ExtInst && pool.text_of(self.args[0]) == Some("GLSL.std.450")).then_some(())?;
        GlslStd450Op::from_u32(self.args[1].literal()?)
    }

    fn extended_effect(&self, pool: &Pool) -> Effect {
        use GlslStd450Op::{Frexp, InterpolateAtCentroid, InterpolateAtOffset, InterpolateAtSample, Modf};
        match self.glsl_function(pool) {
            None | Some(Modf | Frexp) => Effect::Acts,
            Some(InterpolateAtCentroid | InterpolateAtSample | InterpolateAtOffset) => Effect::Reads,
            Some(_) => Effect::None,
        }
    }

    /// Whether it only derives a pointer or handle from others. Logical SPIR-V lets such a value pass
    /// through no phi, so passes repeat the derivation next to each use instead.
    pub fn is_derivation(&self, pool: &Pool) -> bool {
        match self.op {
            Op::AccessChain | Op::InBoundsAccessChain | Op::ImageTexelPointer | Op::SampledImage | Op::Image => true,
            Op::CopyObject => pool.is_pointer(self.ty) || pool.is_handle(self.ty),
            Op::Load => pool.is_handle(self.ty),
            _ => false,
        }
    }
}
