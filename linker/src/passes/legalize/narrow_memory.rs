//! After `widen`: converts narrow integers as they are loaded from and stored to memory that others see.
//!
//! A target may allow them there, and not in arithmetic.

use crate::ir::{Builder, Decoration, Function, GlobalId, Inst, InstId, Op, Operand, Pool, operands, rewrite};

/// `is_kept` tells the variables whose types were not widened, though those of the pointers into them were.
pub fn convert_at_accesses(pool: &mut Pool, function: &mut Function, is_kept: impl Fn(&Pool, GlobalId) -> bool) {
    rewrite(pool, function, |builder, id| {
        let variable = builder.function[id].args.first().and_then(|&first| builder.function.root_of(first).global());
        if variable.is_some_and(|variable| is_kept(builder.pool, variable)) {
            convert(builder, id);
        }
        builder.place(id);
    });
}

fn convert(builder: &mut Builder, id: InstId) -> Option<()> {
    let inst = builder.function[id].clone();
    let held = builder.pool.pointee(builder.type_of(inst.args[0]))?;
    // With the other sign, a later pass would add a cast, which is not allowed on the narrow type either.
    let (width, is_signed) = builder.pool.integer_type(held).unwrap_or_default();
    let conversion = if is_signed { Op::SConvert } else { Op::UConvert };
    match inst.op {
        Op::AccessChain | Op::InBoundsAccessChain | Op::CopyObject => {
            let pool = &mut *builder.pool;
            let part = |ty, &index: &Operand| pool.member_type(ty, pool.index_value(index).unwrap_or(0));
            let part = inst.args[1..].iter().try_fold(held, part)?;
            builder.function[id].ty = pool.generic_pointer(part);
        }
        Op::Load if inst.ty != held => {
            let wide = inst.ty;
            let loaded = builder.push(Inst { ty: held, ..inst });
            let mut extended = builder.value(conversion, wide, operands![loaded]);
            if is_signed {
                // `widen` holds every narrow value zero-extended.
                let mask = builder.pool.integer(wide, (1 << width) - 1)?;
                extended = builder.value(Op::BitwiseAnd, wide, operands![extended, mask]);
            }
            builder.function[id] = Inst::new(Op::CopyObject, wide, operands![extended], builder.loc);
        }
        Op::Store if builder.type_of(inst.args[1]) != held => {
            // Folding it would make a narrow constant, which is no more allowed than arithmetic.
            let decorations = builder.pool.decorations(vec![Decoration::opaque()]);
            let cut = Inst { decorations, ..Inst::new(conversion, held, operands![inst.args[1]], builder.loc) };
            builder.function[id].args[1] = builder.push(cut).into();
        }
        _ => {}
    }
    Some(())
}
