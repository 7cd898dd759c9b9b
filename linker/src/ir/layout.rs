//! Where the parts of a type lie in Rust's view of memory, and how to make types with a layout.

use super::{ADDRESS_BYTES, Decoration, Global, GlobalId, Op, Operand, Pool, operands};
use rspirv::spirv;

/// A part of a struct, vector or array.
#[derive(Clone, Copy)]
pub struct Member {
    pub index: u32,
    pub ty: GlobalId,
    pub offset: u32,
}

impl Pool {
    pub fn unsigned(&mut self, width: u32) -> GlobalId {
        self.add(Op::TypeInt, Self::VOID, operands![width, 0])
    }

    /// The bytes up to the end of its last part, so without trailing padding. An unsized type has `u32::MAX`.
    pub fn extent(&self, ty: GlobalId) -> u32 {
        match self[ty].op {
            Op::TypeBool => 1,
            Op::TypeInt | Op::TypeFloat => self[ty].args[0].literal().unwrap_or(0) / 8,
            Op::TypeStruct => {
                let ends = self.laid_out(ty).into_iter().map(|part| part.offset.saturating_add(self.extent(part.ty)));
                ends.max().unwrap_or(0)
            }
            Op::TypeRuntimeArray => u32::MAX,
            _ => match (self.element_type(ty), self.member_count(ty)) {
                (Some(element), Some(count)) => {
                    self.stride(ty).saturating_mul(count.saturating_sub(1)).saturating_add(self.extent(element))
                }
                // `spirv-std` gives each opaque type the size of a pointer.
                _ => ADDRESS_BYTES,
            },
        }
    }

    /// Of anything that has an element type.
    pub fn stride(&self, ty: GlobalId) -> u32 {
        match (self.decoration(self[ty].decorations, spirv::Decoration::ArrayStride), self.element_type(ty)) {
            (Some(&[stride]), _) => stride.max(1),
            (_, Some(element)) if !self.is_block(element) => self.extent(element).max(1),
            _ => ADDRESS_BYTES,
        }
    }

    /// Each member and its offset, in the order of their indices.
    pub fn laid_out(&self, ty: GlobalId) -> Vec<Member> {
        let mut members: Vec<_> =
            self.members(ty).into_iter().map(|(index, ty)| Member { index, ty, offset: 0 }).collect();
        if self[ty].op != Op::TypeStruct {
            let stride = if members.is_empty() { 0 } else { self.stride(ty) };
            members.iter_mut().for_each(|member| member.offset = member.index.wrapping_mul(stride));
            return members;
        }
        for decoration in self[self[ty].decorations].iter().filter(|decoration| decoration.op == Op::MemberDecorate) {
            if let Some((spirv::Decoration::Offset, &[offset])) = decoration.parts()
                && let Some(member) = members.get_mut(decoration.words[0] as usize)
            {
                member.offset = offset;
            }
        }
        members
    }

    /// `None` makes it unsized.
    pub fn array(&mut self, element: GlobalId, count: Option<u32>, stride: u32) -> GlobalId {
        let stride = Decoration::with_words(Op::Decorate, &[spirv::Decoration::ArrayStride as u32, stride]);
        let decorations = self.decorations(vec![stride]);
        let array = match count {
            Some(count) => Global::new(Op::TypeArray, Self::VOID, operands![element, self.index(count)]),
            None => Global::new(Op::TypeRuntimeArray, Self::VOID, operands![element]),
        };
        self.intern(Global { decorations, ..array })
    }
}

impl Pool {
    /// The member of an aggregate that has the byte at `offset`, if that is no padding.
    pub fn member_at(&self, ty: GlobalId, offset: u32) -> Option<Member> {
        let holds = |member: &Member| member.offset <= offset && offset - member.offset < self.extent(member.ty);
        let Some(element) = self.element_type(ty) else { return self.laid_out(ty).into_iter().find(holds) };
        let (index, stride) = (offset / self.stride(ty), self.stride(ty));
        let member = Member { index, ty: element, offset: index * stride };
        (holds(&member) && self.member_count(ty).is_none_or(|count| index < count)).then_some(member)
    }

    /// The part of a constant that lies at `offset` and has this type, or else the scalar that has the byte there.
    /// Also gives how far into it that byte is.
    pub fn constant_at(&mut self, mut constant: Operand, mut offset: u32, ty: GlobalId) -> Option<(Operand, u32)> {
        loop {
            let own = self[constant.global()?].ty;
            if (own, offset) == (ty, 0) || !self.is_aggregate(own) {
                return Some((constant, offset));
            }
            let member = self.member_at(own, offset)?;
            (constant, offset) = (self.constant_member(constant, member.index)?, offset - member.offset);
        }
    }

    /// The bytes of a scalar constant, as a number. What is undefined is zero.
    pub fn constant_bits(&self, constant: Operand) -> Option<u64> {
        let global = &self[constant.global()?];
        match global.op {
            Op::ConstantTrue => Some(1),
            Op::ConstantFalse | Op::ConstantNull | Op::Undef => Some(0),
            Op::Constant => {
                Some(super::Inst::case_value(&global.args) & u64::MAX >> (64 - 8 * self.extent(global.ty).clamp(1, 8)))
            }
            _ => self.address_value(constant).map(u64::from),
        }
    }

    /// The constant of a scalar or address type that has the low bytes of `bits`.
    pub fn scalar_with_bits(&mut self, ty: GlobalId, bits: u64) -> Option<Operand> {
        match (self[ty].op, self.extent(ty)) {
            (Op::TypeBool, _) => Some(Self::boolean(bits as u8 != 0)),
            (Op::TypeUntypedPointerKHR, _) => Some(self.address_from(bits as u32)),
            (Op::TypeFloat, 4) => Some(self.add(Op::Constant, ty, operands![bits as u32]).into()),
            (Op::TypeFloat, 8) => Some(self.add(Op::Constant, ty, operands![bits as u32, (bits >> 32) as u32]).into()),
            _ => self.integer(ty, bits),
        }
    }
}
