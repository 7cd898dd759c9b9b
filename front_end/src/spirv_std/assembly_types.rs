//! Types in `asm!`: those that it declares, and those that it leaves to us with `_`.

use crate::module::{Kind, Member, Module, Type};
use rspirv::spirv::Op;

/// The type that an `OpType...` instruction with these operands declares.
pub fn declared(module: &mut Module, op: Op, operands: &[u32], number: impl Fn(u32) -> Option<u32>) -> Option<Type> {
    let kind = match (op, operands) {
        (Op::TypeVoid, []) => Kind::Void,
        (Op::TypeBool, []) => Kind::Bool,
        (Op::TypeInt, &[width, signed]) => Kind::Int { width, signed: signed != 0 },
        (Op::TypeFloat, &[width]) => Kind::Float(width),
        (Op::TypeVector, &[element, count]) => Kind::Vector(module.as_type(element)?, count),
        (Op::TypeMatrix, &[column, count]) => Kind::Matrix(module.as_type(column)?, count),
        (Op::TypePointer, &[_, pointee]) => Kind::Pointer(module.as_type(pointee)?),
        (Op::TypeArray | Op::TypeRuntimeArray, &[element, ref length @ ..]) => {
            let count = if let &[length] = length { Some(number(length)?) } else { None };
            Kind::Array { element: module.as_type(element)?, count, stride: None }
        }
        (Op::TypeStruct, _) => {
            let (mut members, mut end) = (Vec::new(), 0_u32);
            for &member in operands {
                let ty = module.as_type(member)?;
                let size = module.width(ty) / 8;
                members.push(Member { ty, offset: end.next_multiple_of(size.min(8)), name: None });
                end = end.next_multiple_of(size.min(8)) + size;
            }
            Kind::Struct { members: members.into(), name: None }
        }
        _ => Kind::Opaque(op, operands.into()),
    };
    Some(module.ty(kind))
}

fn element(module: &Module, ty: Type) -> Option<Type> {
    module.members(ty).first().map(|member| member.ty)
}

fn opaque_operand(module: &Module, ty: Type, wanted: Op) -> Option<Type> {
    match module.kind(ty) {
        Kind::Opaque(op, operands) if *op == wanted => module.as_type(operands[0]),
        _ => None,
    }
}

/// The result type that follows from the types of the operands that are values, and from the literal ones.
pub fn inferred(module: &mut Module, op: Op, values: &[Type], literals: &[u32]) -> Option<Type> {
    let (first, between) = (*values.first()?, |from: Op, to: Op| (from..=to).contains(&op));
    match op {
        _ if let Kind::Pointer(pointee) = *module.kind(first) => Some(pointee),
        Op::CompositeExtract => {
            literals.iter().try_fold(first, |ty, &index| Some(module.members(ty).get(index as usize)?.ty))
        }
        Op::VectorExtractDynamic | Op::Dot | Op::MatrixTimesVector => element(module, first),
        Op::CompositeInsert | Op::Select => values.get(1).copied(),
        Op::CooperativeMatrixMulAddKHR => values.get(2).copied(),
        Op::SampledImage => Some(module.ty(Kind::Opaque(Op::TypeSampledImage, [first.0].into()))),
        Op::Image => opaque_operand(module, first, Op::TypeSampledImage),
        Op::Any | Op::All | Op::GroupNonUniformElect | Op::GroupNonUniformAllEqual => Some(module.bool()),
        _ if between(Op::ImageSampleImplicitLod, Op::ImageRead) => {
            let image = opaque_operand(module, first, Op::TypeSampledImage).unwrap_or(first);
            let texel = opaque_operand(module, image, Op::TypeImage)?;
            let is_compared = between(Op::ImageSampleDrefImplicitLod, Op::ImageSampleDrefExplicitLod)
                || between(Op::ImageSampleProjDrefImplicitLod, Op::ImageSampleProjDrefExplicitLod);
            Some(if is_compared { texel } else { module.ty(Kind::Vector(texel, 4)) })
        }
        _ if between(Op::IsNan, Op::LogicalNot) || between(Op::IEqual, Op::FUnordGreaterThanEqual) => {
            let boolean = module.bool();
            Some(if let Kind::Vector(_, count) = *module.kind(first) {
                module.ty(Kind::Vector(boolean, count))
            } else {
                boolean
            })
        }
        // The first operand is the scope.
        _ if between(Op::GroupNonUniformAll, Op::GroupNonUniformQuadSwap) => values.get(1).copied(),
        _ if between(Op::ConvertFToU, Op::Bitcast) || op == Op::CompositeConstruct => None,
        _ => Some(first),
    }
}
