//! Gives each operation that has a sign integer types of that sign, through bitcasts.
//!
//! In SPIR-V the opcode sets the sign. naga, and so wgpu, goes by the type instead, and would quietly shift
//! an unsigned type logically whatever the opcode says. It does heed the opcode of a comparison.
//!
//! Needs nothing. Has to follow every pass that writes such operations.

use crate::ir::{Builder, Function, Inst, InstId, Op, Pool, operands, rewrite};
use crate::passes::simplify::fold_values;
use rspirv::spirv::GlslStd450Op;
use std::ops::Range;

pub fn match_signs(pool: &mut Pool, function: &mut Function) {
    if !function.body().any(|id| sign(pool, &function[id]).is_some()) {
        return;
    }
    let count = function.insts.len();
    rewrite(pool, function, cast_around);
    if function.insts.len() > count {
        fold_values(pool, function);
    }
}

/// Whether it is signed, and the operands that share that with the result.
fn sign(pool: &Pool, inst: &Inst) -> Option<(bool, Range<usize>)> {
    use GlslStd450Op::{FindSMsb, FindUMsb, SAbs, SClamp, SMax, SMin, SSign, UClamp, UMax, UMin};
    Some(match (inst.op, inst.glsl_function(pool)) {
        (Op::SDiv | Op::SRem | Op::SMod, _) => (true, 0..2),
        (Op::SNegate | Op::ShiftRightArithmetic | Op::BitFieldSExtract, _) => (true, 0..1),
        (Op::SConvert | Op::ConvertSToF | Op::ConvertFToS, _) => (true, 0..1),
        (Op::ShiftRightLogical | Op::BitFieldUExtract | Op::UConvert | Op::ConvertUToF, _) => (false, 0..1),
        (_, Some(SAbs | SSign | SMin | SMax | SClamp | FindSMsb)) => (true, 2..inst.args.len()),
        (_, Some(UMin | UMax | UClamp | FindUMsb)) => (false, 2..inst.args.len()),
        _ => return None,
    })
}

fn cast_around(builder: &mut Builder, id: InstId) {
    if let Some((is_signed, positions)) = sign(builder.pool, &builder.function[id]) {
        let mut inst = builder.function[id].clone();
        for arg in &mut inst.args[positions] {
            let old = builder.type_of(*arg);
            let new = builder.pool.with_sign(old, is_signed);
            if new != old {
                *arg = builder.value(Op::Bitcast, new, operands![*arg]);
            }
        }
        let (old, new) = (inst.ty, builder.pool.with_sign(inst.ty, is_signed));
        if new != old {
            inst = Inst::new(Op::Bitcast, old, operands![builder.push(Inst { ty: new, ..inst })], builder.loc);
        }
        builder.function[id] = inst;
    }
    builder.place(id);
}
