//! Rewrites a freshly read function into the few forms that the other passes know.
//!
//! Removes `OpCopyMemory`, `OpSRem`, initialisers of variables, and local `OpUndef`. Gives what can never be
//! legal a deferred error of its own, since the front end notes those on an operand that may be folded away.

use crate::ir::{Builder, Decoration, Decorations, Function, InstId, Op, Pool, Traits, operands, rewrite};

pub fn normalize(pool: &mut Pool, function: &mut Function) {
    rewrite(pool, function, |builder, id| {
        let inst = &builder.function[id];
        match (inst.op, &inst.args[..]) {
            (Op::CopyMemory, &[target, source]) => {
                if let Some(ty) = builder.pool.pointee(builder.type_of(source)) {
                    let value = builder.value(Op::Load, ty, operands![source]);
                    builder.function[id].change(Op::Store, operands![target, value]);
                }
            }
            (Op::Variable, &[class, initial]) => {
                builder.function[id].change(Op::Variable, operands![class]);
                builder.place(id);
                return builder.statement(Op::Store, operands![id, initial]);
            }
            // Rust's `%` is defined for negative operands, and in Vulkan `OpSRem` is not.
            (Op::SRem, &[dividend, divisor]) => {
                let ty = inst.ty;
                let quotient = builder.value(Op::SDiv, ty, operands![dividend, divisor]);
                let multiple = builder.value(Op::IMul, ty, operands![quotient, divisor]);
                builder.function[id].change(Op::ISub, operands![dividend, multiple]);
            }
            (Op::Undef, _) => {
                let undefined = builder.pool.undefined(inst.ty);
                builder.function.replace(id, undefined);
            }
            (Op::Bitcast, &[array]) if is_array_to_slice(builder, id) => {
                builder.function[id].decorations = Decorations::NONE;
                builder.function.replace(id, array);
            }
            (Op::FunctionCall, &[callee, ..]) if callee.function().is_none() => {
                defer_error(builder, id, "indirect calls are not supported in SPIR-V");
            }
            _ => {}
        }
        builder.place(id);
    });
}

/// The front end calls this cast an error, but a slice is a pointer and a length, and the pointer
/// can only be indexed, which works the same on the array.
fn is_array_to_slice(builder: &Builder, cast: InstId) -> bool {
    let (pool, cast) = (&*builder.pool, &builder.function[cast]);
    let (Some(from), Some(to)) = (pool.pointee(builder.type_of(cast.args[0])), pool.pointee(cast.ty)) else {
        return false;
    };
    pool[from].op == Op::TypeArray
        && pool[to].op == Op::TypeRuntimeArray
        && pool.element_type(from) == pool.element_type(to)
}

fn defer_error(builder: &mut Builder, id: InstId, reason: &str) {
    if !builder.pool.decorations_have(builder.function[id].decorations, Traits::DEFERRED_ERROR) {
        builder.function[id].decorations = builder.pool.decorations(vec![Decoration::deferred_error(reason)]);
    }
}
