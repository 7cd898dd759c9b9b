//! Makes pointers legal without variable pointers.
//!
//! A legal pointer is a variable and a path into it, both known at link time but for array indices.
//! `place` finds that form, `choices` brings pointers chosen at run time into it, `specialize`
//! carries it across calls, and after that `storage_classes` need only look at each variable.

mod choices;
mod descriptors;
mod place;
mod specialize;
mod spread;
mod storage_classes;

#[cfg(test)]
pub use choices::resolve_choices;
pub use descriptors::{lacking_non_uniform, mark_non_uniform};
pub use specialize::{Log, specialize};
pub use storage_classes::infer_storage_classes;

use crate::ir::{Builder, Function, Operand, Pool, rewrite, sweep};

/// Repeats, at the builder's position, the derivation of a pointer or handle. `leaf` gives what to use
/// in place of an operand, or `None` to go on into the operand's own derivation.
pub fn rederive(
    builder: &mut Builder,
    value: Operand,
    leaf: &mut impl FnMut(&mut Builder, Operand) -> Option<Operand>,
) -> Operand {
    fn nested(
        builder: &mut Builder,
        value: Operand,
        leaf: &mut impl FnMut(&mut Builder, Operand) -> Option<Operand>,
        depth: u8,
    ) -> Operand {
        if let Some(replacement) = leaf(builder, value) {
            return replacement;
        }
        let derivation = value.local().map(|id| &builder.function[id]).filter(|inst| inst.is_derivation(builder.pool));
        let Some(mut inst) = derivation.filter(|_| depth < place::MAX_DERIVATIONS).cloned() else { return value };
        inst.args.iter_mut().for_each(|arg| *arg = nested(builder, *arg, leaf, depth + 1));
        builder.push(inst).into()
    }
    nested(builder, value, leaf, 0)
}

/// Derives each pointer and handle anew before each use, so that none crosses a block's end.
pub fn localize_pointers(pool: &mut Pool, function: &mut Function) {
    rewrite(pool, function, |builder, id| {
        if !builder.function[id].is_derivation(builder.pool) {
            let mut args = builder.function[id].args.clone();
            args.iter_mut().for_each(|arg| *arg = rederive(builder, *arg, &mut |_, _| None));
            builder.function[id].args = args;
        }
        builder.place(id);
    });
    sweep(pool, function);
}
