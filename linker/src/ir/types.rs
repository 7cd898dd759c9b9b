//! Questions about types. Each answers `None` or `false` for a global of any other kind.

use super::{GlobalId, Op, Operand, Pool, Traits, operands};
use rspirv::spirv::{Decoration, StorageClass};

impl Pool {
    pub fn pointer(&mut self, class: StorageClass, pointee: GlobalId) -> GlobalId {
        self.add(Op::TypePointer, Self::VOID, operands![class as u32, pointee])
    }

    /// The pointer type that all code uses until storage classes are inferred.
    pub fn generic_pointer(&mut self, pointee: GlobalId) -> GlobalId {
        self.pointer(StorageClass::Generic, pointee)
    }

    pub fn pointee(&self, ty: GlobalId) -> Option<GlobalId> {
        let ty = &self[ty];
        if ty.op == Op::TypePointer { ty.args[1].global() } else { None }
    }

    pub fn is_pointer(&self, ty: GlobalId) -> bool {
        self[ty].op == Op::TypePointer
    }

    pub fn is_handle(&self, ty: GlobalId) -> bool {
        matches!(self[ty].op, Op::TypeImage | Op::TypeSampler | Op::TypeSampledImage | Op::TypeAccelerationStructureKHR)
    }

    pub fn is_scalar(&self, ty: GlobalId) -> bool {
        matches!(self[ty].op, Op::TypeBool | Op::TypeInt | Op::TypeFloat)
    }

    /// Whether `OpConstantNull` may have this type.
    pub fn has_null(&self, ty: GlobalId) -> bool {
        (self.is_scalar(ty) || self.member_count(ty).is_some()) && !self.has(ty, Traits::POINTER | Traits::HANDLE)
    }

    /// Of a pointer type or a global variable.
    pub fn storage_class(&self, id: GlobalId) -> Option<StorageClass> {
        let global = &self[id];
        matches!(global.op, Op::TypePointer | Op::Variable).then_some(())?;
        StorageClass::from_u32(global.args[0].literal()?)
    }

    /// Width in bits, and whether it is signed.
    pub fn integer_type(&self, ty: GlobalId) -> Option<(u32, bool)> {
        match (self[ty].op, &self[ty].args[..]) {
            (Op::TypeInt, &[Operand::Literal(width @ 1..=64), Operand::Literal(sign)]) => Some((width, sign != 0)),
            _ => None,
        }
    }

    /// Any type but an integer or a vector of them stays as it is.
    pub fn with_sign(&mut self, ty: GlobalId, is_signed: bool) -> GlobalId {
        let is_vector = self[ty].op == Op::TypeVector;
        let scalar = self.element_type(ty).filter(|_| is_vector).unwrap_or(ty);
        let Some((width, _)) = self.integer_type(scalar).filter(|&(_, own)| own != is_signed) else { return ty };
        let scalar = self.add(Op::TypeInt, Self::VOID, operands![width, u32::from(is_signed)]);
        if is_vector { self.add(Op::TypeVector, Self::VOID, operands![scalar, self[ty].args[1]]) } else { scalar }
    }

    pub fn member_count(&self, ty: GlobalId) -> Option<u32> {
        let ty = &self[ty];
        match ty.op {
            Op::TypeStruct => Some(ty.args.len() as u32),
            Op::TypeVector | Op::TypeMatrix => ty.args[1].literal(),
            Op::TypeArray => self.index_value(ty.args[1]),
            _ => None,
        }
    }

    /// Of anything that may be indexed at run time.
    pub fn element_type(&self, ty: GlobalId) -> Option<GlobalId> {
        let ty = &self[ty];
        matches!(ty.op, Op::TypeVector | Op::TypeMatrix | Op::TypeArray | Op::TypeRuntimeArray).then_some(())?;
        ty.args[0].global()
    }

    pub fn member_type(&self, ty: GlobalId, index: u32) -> Option<GlobalId> {
        match self[ty].op {
            Op::TypeStruct => self[ty].args.get(index as usize)?.global(),
            _ => self.element_type(ty),
        }
    }

    /// Each member's index and type.
    pub fn members(&self, ty: GlobalId) -> Vec<(u32, GlobalId)> {
        let count = self.member_count(ty).unwrap_or(0);
        (0..count).filter_map(|index| Some((index, self.member_type(ty, index)?))).collect()
    }

    /// Whether a value is worth handling member by member. One that holds pointers or handles has to be.
    pub fn is_splittable(&self, ty: GlobalId) -> bool {
        let limit = if self.has(ty, Traits::POINTER | Traits::HANDLE) { 1024 } else { 64 };
        self.member_count(ty).is_some_and(|count| (1..=limit).contains(&count))
    }

    pub fn is_block(&self, ty: GlobalId) -> bool {
        self.decoration(self[ty].decorations, Decoration::Block).is_some()
    }

    /// Whether it is an array of buffers, images or the like.
    pub fn holds_descriptors(&self, ty: GlobalId) -> bool {
        self.element_type(ty).is_some_and(|element| self.is_block(element) || self.is_handle(element))
    }

    /// Whether it is a variable that connects stages, and so stays in an interface even if unused.
    pub fn is_stage_variable(&self, id: GlobalId) -> bool {
        use StorageClass::{PushConstant, StorageBuffer, Uniform, UniformConstant, Workgroup};
        !matches!(self.storage_class(id), Some(StorageBuffer | Uniform | UniformConstant | PushConstant | Workgroup))
    }
}
