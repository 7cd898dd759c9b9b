//! Folding rules for composites and for pointers into them.

use super::rewrite::Rewrite;
use crate::ir::{Function, GlobalId, Inst, InstId, Op, Operand, Operands, Pool, Traits, operands};

/// Inserting into a larger composite stays an insertion, so that filling it costs linear time.
const MAX_REBUILT_MEMBERS: u32 = 16;

pub fn rewrite(pool: &mut Pool, function: &Function, id: InstId) -> Option<Rewrite> {
    let inst = &function[id];
    match inst.op {
        Op::CompositeExtract => extract(pool, function, inst.args[0], &inst.args[1..]),
        Op::CompositeInsert => insert(pool, function, inst),
        Op::CompositeConstruct => construct(pool, function, inst),
        Op::Bitcast if pool[inst.ty].op == Op::TypeVector => cast_constant(pool, inst),
        Op::VectorExtractDynamic => {
            let count = pool.member_count(function.type_of(pool, inst.args[0]))?;
            let index = pool.index_value(inst.args[1]).filter(|&index| index < count)?;
            Some(Rewrite::Inst(Op::CompositeExtract, operands![inst.args[0], index]))
        }
        Op::AccessChain | Op::InBoundsAccessChain => access_chain(pool, function, inst),
        // A pointer is undefined only on paths that never run, such as to the payload of a `None`.
        Op::Load if pool.is_undefined(inst.args[0]) => Some(Rewrite::Value(pool.undefined(inst.ty))),
        Op::Store if inst.args[..2].iter().any(|&arg| pool.is_undefined(arg)) => {
            Some(Rewrite::Inst(Op::Nop, operands![]))
        }
        Op::Load => load_constant(pool, function, inst.args[0]).map(Rewrite::Value),
        _ => None,
    }
}

/// The members of a composite that was built from exactly those.
fn members<'a>(pool: &Pool, function: &'a Function, composite: Operand) -> Option<&'a [Operand]> {
    let construct = function.defined_by(composite, Op::CompositeConstruct)?;
    (pool.member_count(construct.ty) == Some(construct.args.len() as u32)).then_some(&construct.args)
}

fn extract(pool: &mut Pool, function: &Function, composite: Operand, path: &[Operand]) -> Option<Rewrite> {
    let from = |source: Operand, parts: &[&[Operand]]| {
        let path = parts.iter().flat_map(|part| part.iter().copied());
        Some(Rewrite::Inst(Op::CompositeExtract, [source].into_iter().chain(path).collect()))
    };
    let Some((first, rest)) = path.split_first() else { return Some(Rewrite::Value(composite)) };
    let first = first.literal()?;
    if let Some(member) = pool.constant_member(composite, first) {
        return from(member, &[rest]);
    }
    if let Some(members) = members(pool, function, composite) {
        return from(*members.get(first as usize)?, &[rest]);
    }
    if let Some(outer) = function.defined_by(composite, Op::CompositeExtract) {
        return from(outer.args[0], &[&outer.args[1..], path]);
    }
    let insert = function.defined_by(composite, Op::CompositeInsert)?;
    let written = &insert.args[2..];
    match path.strip_prefix(written) {
        Some(within) => from(insert.args[0], &[within]),
        None if written.starts_with(path) => None,
        None => from(insert.args[1], &[path]),
    }
}

fn insert(pool: &mut Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    let &[member, composite, Operand::Literal(index)] = &inst.args[..] else { return None };
    let count = pool.member_count(inst.ty).filter(|&count| index < count && count <= MAX_REBUILT_MEMBERS)?;
    let mut rebuilt: Operands = match members(pool, function, composite) {
        Some(members) => members.into(),
        None if count == 1 => operands![member],
        None => (0..count).map(|index| pool.constant_member(composite, index)).collect::<Option<_>>()?,
    };
    *rebuilt.get_mut(index as usize)? = member;
    Some(Rewrite::Inst(Op::CompositeConstruct, rebuilt))
}

fn construct(pool: &mut Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    (pool.member_count(inst.ty) == Some(inst.args.len() as u32)).then_some(())?;
    if inst.args.iter().all(|&member| pool.is_undefined(member)) {
        return Some(Rewrite::Value(pool.undefined(inst.ty)));
    }
    // The member's type is checked so that constants nest no deeper than types do.
    let is_constant = |(&member, index)| {
        pool.is_constant(member) && pool.member_type(inst.ty, index) == Some(function.type_of(pool, member))
    };
    if inst.args.iter().zip(0..).all(is_constant) && !pool.has(inst.ty, Traits::POINTER | Traits::HANDLE) {
        return Some(Rewrite::Value(pool.add(Op::ConstantComposite, inst.ty, inst.args.clone()).into()));
    }

    // A composite that was taken apart and put together again.
    let (_, source) = function.defined_by(inst.args[0], Op::CompositeExtract)?.args.split_last()?;
    let is_from_source = |(&member, index): (&Operand, u32)| {
        let extract = function.defined_by(member, Op::CompositeExtract);
        extract.is_some_and(|extract| extract.args.split_last() == Some((&index.into(), source)))
    };
    let source_type = type_at(pool, function.type_of(pool, *source.first()?), &source[1..]);
    (source_type == Some(inst.ty) && inst.args.iter().zip(0..).all(is_from_source))
        .then(|| Rewrite::Inst(Op::CompositeExtract, source.into()))
}

/// Some instructions insist on a constant, which may be one of signed integers.
fn cast_constant(pool: &mut Pool, cast: &Inst) -> Option<Rewrite> {
    let (vector, element) = (cast.args[0], pool.element_type(cast.ty)?);
    let count =
        pool.member_count(pool[vector.global()?].ty).filter(|&count| Some(count) == pool.member_count(cast.ty))?;
    let lane = |index| {
        let lane = pool.constant_member(vector, index)?;
        super::scalars::evaluate(pool, Op::Bitcast, element, &[lane])
    };
    let lanes = (0..count).map(lane).collect::<Option<_>>()?;
    Some(Rewrite::Value(pool.add(Op::ConstantComposite, cast.ty, lanes).into()))
}

fn type_at(pool: &Pool, ty: GlobalId, path: &[Operand]) -> Option<GlobalId> {
    path.iter().try_fold(ty, |ty, index| pool.member_type(ty, index.literal()?))
}

fn access_chain(pool: &mut Pool, function: &Function, inst: &Inst) -> Option<Rewrite> {
    let (&base, indices) = inst.args.split_first()?;
    if indices.is_empty() {
        return Some(Rewrite::Value(base));
    }
    if pool.is_undefined(base) {
        return Some(Rewrite::Value(pool.undefined(inst.ty)));
    }
    let outer = Some(&function[base.local()?]).filter(|outer| outer.is_access_chain() && outer.is_plain(outer.op))?;
    let op = if outer.op == inst.op { inst.op } else { Op::AccessChain };
    let fits = outer.args.len() + indices.len() <= usize::from(crate::limits::NESTING);
    fits.then(|| Rewrite::Inst(op, outer.args.iter().chain(indices).copied().collect()))
}

fn load_constant(pool: &mut Pool, function: &Function, pointer: Operand) -> Option<Operand> {
    let Some(chain) = pointer.local().map(|id| &function[id]) else { return pool.constant_behind(pointer) };
    (chain.is_access_chain() && chain.is_plain(chain.op)).then_some(())?;
    let whole = pool.constant_behind(chain.args[0])?;
    chain.args[1..]
        .iter()
        .try_fold(whole, |composite, &index| pool.constant_member(composite, pool.index_value(index)?))
}
