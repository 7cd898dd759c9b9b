//! Keeps NVIDIA's own 64-bit division away from 64-bit comparisons. Beside it, the driver gets `saturating_sub` wrong,
//! and refuses a three-way comparison.
//!
//! So a division is done in halves even where the target has such integers. One by a constant is much faster in
//! the driver's hands, and there the comparisons are done in halves instead.

use super::division::{self, Divisions};
use super::halves::{Halves, Pair};
use super::twins::width_of;
use crate::ir::{Function, Inst, Op, Pool, Program, operands, rewrite};
use crate::passes::simplify::fold_values;

fn is_division(pool: &Pool, inst: &Inst) -> bool {
    matches!(inst.op, Op::UDiv | Op::SDiv | Op::UMod | Op::SRem) && width_of(pool, inst.ty) == Some(64)
}

fn is_comparison(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    (Op::UGreaterThan..=Op::SLessThanEqual).contains(&inst.op)
        && inst.ty == Pool::BOOL
        && width_of(pool, function.type_of(pool, inst.args[0])) == Some(64)
}

pub fn split_divisions(program: &mut Program) {
    let mut affected = program.live_functions();
    let is_by_constant = |pool: &Pool, inst: &Inst| pool.integer_value(inst.args[1]).is_some();
    let mut insts = affected.iter().flat_map(|&id| &program.functions[id].insts);
    let keeps_some = insts.any(|inst| is_division(&program.pool, inst) && is_by_constant(&program.pool, inst));
    let is_split = |pool: &Pool, function: &Function, inst: &Inst| {
        is_division(pool, inst) && !is_by_constant(pool, inst) || keeps_some && is_comparison(pool, function, inst)
    };
    affected.retain(|&id| {
        let function = &program.functions[id];
        function.insts.iter().any(|inst| is_split(&program.pool, function, inst))
    });
    if affected.is_empty() {
        return;
    }
    let divider = program.functions.push(division::function(&mut program.pool, 64));
    for id in affected {
        program.edit(id, |pool, function, _| {
            let mut divisions = Divisions::new(function, divider);
            rewrite(pool, function, |builder, id| {
                builder.function.resolve_args(id);
                if is_split(builder.pool, builder.function, &builder.function[id]) {
                    let inst = builder.function[id].clone();
                    let [a, b] = [inst.args[0], inst.args[1]].map(|whole| {
                        let [low, high] = [0, 4].map(|offset| builder.piece_of(whole, offset, Pool::U32));
                        Pair { low, high }
                    });
                    let mut halves = Halves::new(builder, 64);
                    let whole = if inst.ty == Pool::BOOL {
                        halves.compare(inst.op, a, b)
                    } else {
                        let Pair { low, high } = divisions.result(&mut halves, &inst, a, b);
                        builder.join_pieces(&[(0, low), (4, high)], inst.ty)
                    };
                    builder.function[id].change(Op::CopyObject, operands![whole]);
                }
                builder.place(id);
            });
            fold_values(pool, function);
        });
    }
}
