//! naga forgets what instructions say about NaN: `x != x` becomes false, and `x.max(y)` may be NaN. Ordered
//! comparisons keep their meaning, so this spells out the rest with those.

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{GlslStd450Op, Op, Word};

fn opposite(op: Op) -> Option<Op> {
    Some(match op {
        Op::FUnordEqual => Op::FOrdNotEqual,
        Op::FUnordNotEqual => Op::FOrdEqual,
        Op::FUnordLessThan => Op::FOrdGreaterThanEqual,
        Op::FUnordLessThanEqual => Op::FOrdGreaterThan,
        Op::FUnordGreaterThan => Op::FOrdLessThanEqual,
        Op::FUnordGreaterThanEqual => Op::FOrdLessThan,
        _ => return None,
    })
}

pub fn negate_ordered(module: &mut Module) {
    let Some(header) = &mut module.header else { return };
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for instruction in std::mem::take(&mut block.instructions) {
            let Some(op) = opposite(instruction.class.opcode) else {
                block.instructions.push(instruction);
                continue;
            };
            let (ty, ordered) = (instruction.result_type, header.bound);
            header.bound += 1;
            block.instructions.extend([
                Instruction::new(op, ty, Some(ordered), instruction.operands),
                Instruction::new(Op::LogicalNot, ty, instruction.result_id, vec![Operand::IdRef(ordered)]),
            ]);
        }
    }
}

/// The minimum or maximum of a scalar and NaN is the scalar.
pub fn skip_nan_in_extremes(module: &mut Module) {
    let Some(header) = &mut module.header else { return };
    let mut new_id = || {
        header.bound += 1;
        header.bound - 1
    };
    let types = |op| module.types_global_values.iter().filter(move |it| it.class.opcode == op).map(|it| it.result_id);
    let (floats, declared): (Vec<_>, _) = (types(Op::TypeFloat).collect(), types(Op::TypeBool).next().flatten());
    let is_glsl = |set: &&Instruction| set.operands[0] == "GLSL.std.450".into();
    let glsl = module.ext_inst_imports.iter().find(is_glsl).and_then(|set| set.result_id);
    let (boolean, ids) =
        (declared.unwrap_or_else(&mut new_id), |ids: &[Word]| ids.iter().copied().map(Operand::IdRef).collect());
    for block in module.functions.iter_mut().flat_map(|function| &mut function.blocks) {
        for mut instruction in std::mem::take(&mut block.instructions) {
            use Operand::{IdRef, LiteralExtInstInteger};
            let (ty, result) = (instruction.result_type, instruction.result_id);
            let [left, right] = match instruction.operands[..] {
                [IdRef(set), LiteralExtInstInteger(number), IdRef(left), IdRef(right)]
                    if Some(set) == glsl
                        && matches!(GlslStd450Op::from_u32(number), Some(GlslStd450Op::NMin | GlslStd450Op::NMax))
                        && floats.contains(&ty) =>
                {
                    [left, right]
                }
                _ => {
                    block.instructions.push(instruction);
                    continue;
                }
            };
            let [extreme, left_is_number, right_is_number, unless_left_is_nan] = [(); 4].map(|()| new_id());
            instruction.result_id = Some(extreme);
            block.instructions.extend([
                instruction,
                Instruction::new(Op::FOrdEqual, Some(boolean), Some(left_is_number), ids(&[left, left])),
                Instruction::new(Op::FOrdEqual, Some(boolean), Some(right_is_number), ids(&[right, right])),
                Instruction::new(Op::Select, ty, Some(unless_left_is_nan), ids(&[right_is_number, extreme, left])),
                Instruction::new(Op::Select, ty, result, ids(&[left_is_number, unless_left_is_nan, right])),
            ]);
        }
    }
    if declared.is_none() {
        module.types_global_values.push(Instruction::new(Op::TypeBool, None, Some(boolean), Vec::new()));
    }
}
