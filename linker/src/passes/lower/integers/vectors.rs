//! Turns operations on vectors of wide integers into one for each lane, since their twins are arrays.

use super::operations::only_moves;
use super::twins::Twins;
use crate::ir::{Builder, Function, GlobalId, Inst, InstId, Op, Operand, Operands, Pool, operands, rewrite};

/// Leaves alone what it does not know.
pub fn scalarize(pool: &mut Pool, function: &mut Function, twins: &Twins) {
    rewrite(pool, function, |builder, id| {
        let inst = &builder.function[id];
        let mut types = inst.args.iter().map(|&arg| builder.type_of(arg)).chain([inst.ty]);
        if types.any(|ty| twins.is_wide_vector(builder.pool, ty))
            && let Some((op, args)) = by_lanes(builder, twins, id)
        {
            builder.function[id].change(op, args);
        }
        builder.place(id);
    });
}

/// Of anything but a vector, the value itself.
fn lanes(builder: &mut Builder, value: Operand) -> Operands {
    let ty = builder.type_of(value);
    if builder.pool[ty].op != Op::TypeVector {
        return operands![value];
    }
    let members = builder.pool.members(ty);
    let lane = |(index, ty)| {
        let constant = builder.pool.constant_member(value, index);
        constant.unwrap_or_else(|| builder.value(Op::CompositeExtract, ty, operands![value, index]))
    };
    members.into_iter().map(lane).collect()
}

fn is_lane(builder: &mut Builder, index: Operand, lane: usize) -> Option<Operand> {
    let lane = builder.pool.integer(builder.type_of(index), lane as u64)?;
    Some(builder.value(Op::IEqual, Pool::BOOL, operands![index, lane]))
}

fn by_lanes(builder: &mut Builder, twins: &Twins, id: InstId) -> Option<(Op, Operands)> {
    let Inst { op, ty, args, .. } = builder.function[id].clone();
    let lane_type = builder.pool.element_type(ty).filter(|_| builder.pool[ty].op == Op::TypeVector);
    if op == Op::VectorExtractDynamic {
        let all = lanes(builder, args[0]);
        let chosen = all.iter().enumerate().skip(1).try_fold(*all.first()?, |others, (lane, &value)| {
            let is_chosen = is_lane(builder, args[1], lane)?;
            Some(builder.value(Op::Select, ty, operands![is_chosen, value, others]))
        });
        return Some((Op::CopyObject, operands![chosen?]));
    }
    if only_moves(op) && op != Op::CompositeConstruct {
        return None;
    }
    let (lane_type, count) = (lane_type?, builder.pool.member_count(ty)? as usize);
    let parts: Vec<_> = args.iter().map(|&arg| lanes(builder, arg)).collect();
    let is_lanewise = (Op::ConvertFToU..=Op::BitCount).contains(&op) || op == Op::ExtInst;
    let members = match op {
        Op::CompositeConstruct => parts.into_iter().flatten().collect(),
        Op::VectorShuffle => {
            let (all, undefined) = ([&parts[0][..], &parts[1]].concat(), builder.pool.undefined(lane_type));
            let pick = |index: &Operand| Some(all.get(index.literal()? as usize).copied().unwrap_or(undefined));
            args[2..].iter().map(pick).collect::<Option<_>>()?
        }
        Op::VectorInsertDynamic => {
            let insert = |(lane, &old)| {
                let is_chosen = is_lane(builder, args[2], lane)?;
                Some(builder.value(Op::Select, lane_type, operands![is_chosen, args[1], old]))
            };
            parts[0].iter().enumerate().map(insert).collect::<Option<_>>()?
        }
        Op::Bitcast if parts[0].len() != count => regroup(builder, twins, &parts[0], lane_type, count)?,
        _ if is_lanewise => {
            let mut compute = |lane| {
                let args = parts.iter().map(|part| part.get(lane).or(part.first()).copied()).collect::<Option<_>>()?;
                Some(builder.value(op, lane_type, args))
            };
            (0..count).map(&mut compute).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some((Op::CompositeConstruct, members))
}

/// A bitcast between wide lanes and a greater number of narrow ones.
fn regroup(builder: &mut Builder, twins: &Twins, from: &[Operand], to: GlobalId, count: usize) -> Option<Operands> {
    let splits = !twins.is_wide(builder.pool, to);
    let (narrow, ratio) = match splits {
        true => (to, count.checked_div(from.len())?),
        false => (builder.type_of(*from.first()?), from.len().checked_div(count)?),
    };
    (ratio > 1).then_some(())?;
    let group = builder.pool.add(Op::TypeVector, Pool::VOID, operands![narrow, ratio as u32]);
    let mut members = Operands::new();
    for chunk in from.chunks(if splits { 1 } else { ratio }) {
        let part = if splits { chunk[0] } else { builder.value(Op::CompositeConstruct, group, chunk.into()) };
        let cast = builder.value(Op::Bitcast, if splits { group } else { to }, operands![part]);
        members.extend(lanes(builder, cast));
    }
    Some(members)
}
