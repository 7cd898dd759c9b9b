//! What stays narrow after `widen`: memory that others see, and the instructions that have no wider form.
//!
//! A target may allow narrow integers in such memory, and not in arithmetic.

use crate::ir::{Builder, Decoration, Function, GlobalId, Inst, InstId, Op, Operand, Pool, Traits, operands, rewrite};
use rustc_hash::FxHashMap;

/// The most bytes that one load or store is split for.
const MAX_SPLIT: u32 = 1024;

/// Before `widen`: loads and stores the narrow integers of a composite one by one, so that each can be converted.
pub fn split_accesses(
    pool: &mut Pool,
    function: &mut Function,
    narrow: Traits,
    is_kept: impl Fn(&Pool, GlobalId) -> bool,
) {
    rewrite(pool, function, |builder, id| {
        let inst = builder.function[id].clone();
        let is_due = inst.is_simple_access()
            && builder.function.root_of(inst.args[0]).global().is_some_and(|root| is_kept(builder.pool, root))
            && builder
                .pool
                .pointee(builder.type_of(inst.args[0]))
                .is_some_and(|ty| builder.pool.is_aggregate(ty) && builder.pool.extent(ty) <= MAX_SPLIT);
        if is_due {
            match access_parts(builder, narrow, inst.args[0], inst.args.get(1).copied()) {
                loaded if inst.op == Op::Load => builder.function.replace(id, loaded),
                _ => return,
            }
        }
        builder.place(id);
    });
}

/// Stores the value if there is one, and loads otherwise.
fn access_parts(builder: &mut Builder, narrow: Traits, pointer: Operand, value: Option<Operand>) -> Operand {
    let ty = builder.pool.pointee(builder.type_of(pointer)).unwrap_or(Pool::VOID);
    let Some(count) = builder.pool.member_count(ty).filter(|_| builder.pool.has(ty, narrow)) else {
        return match value {
            Some(value) => builder.value(Op::Store, Pool::VOID, operands![pointer, value]),
            None => builder.value(Op::Load, ty, operands![pointer]),
        };
    };
    let parts = (0..count).map(|index| {
        let member = builder.pool.member_type(ty, index).unwrap_or(Pool::VOID);
        let (to_member, step) = (builder.pool.generic_pointer(member), builder.pool.index(index));
        let pointer = builder.value(Op::AccessChain, to_member, operands![pointer, step]);
        let value = value.map(|whole| builder.value(Op::CompositeExtract, member, operands![whole, index]));
        access_parts(builder, narrow, pointer, value)
    });
    let parts = parts.collect();
    value.unwrap_or_else(|| builder.value(Op::CompositeConstruct, ty, parts))
}

/// Gives instructions back the types that their results and operands had.
pub fn convert_around(pool: &mut Pool, function: &mut Function, types: &FxHashMap<InstId, (GlobalId, Vec<GlobalId>)>) {
    rewrite(pool, function, |builder, id| {
        if let Some((result, operands)) = types.get(&id) {
            let mut inst = builder.function[id].clone();
            for (arg, &ty) in inst.args.iter_mut().zip(operands) {
                *arg = resize(builder, *arg, ty);
            }
            let (wide, narrow) = (inst.ty, builder.push(Inst { ty: *result, ..inst }));
            if wide == Pool::VOID {
                return;
            }
            let extended = resize(builder, narrow.into(), wide);
            builder.function.replace(id, extended);
        }
        builder.place(id);
    });
}

/// Cuts or zero-extends. `OpUConvert` gives only unsigned types.
fn resize(builder: &mut Builder, value: Operand, ty: GlobalId) -> Operand {
    if builder.type_of(value) == ty {
        return value;
    }
    let unsigned = builder.pool.with_sign(ty, false);
    let resized = builder.value(Op::UConvert, unsigned, operands![value]);
    builder.value(Op::Bitcast, ty, operands![resized])
}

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
