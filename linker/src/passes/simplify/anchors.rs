//! Removes the anchors that hold nothing convergent, so that other loops pay nothing for them.

use super::simplify;
use crate::ir::{Anchor, Cfg, Convergent, Function, FunctionId, Loops, Pool, Program, sweep};
use index_vec::{IndexVec, index_vec};

/// Needs functions fresh from a raw module, in which an anchor directly follows what it was made for.
pub fn drop_anchors_of_plain_calls(program: &mut Program, roots: &[FunctionId]) {
    let order = program.callees_first(roots);
    let convergent = Convergent::new(program, &order);
    for id in order {
        let (pool, function) = (&program.pool, &mut program.functions[id]);
        if !has_anchors(pool, function) {
            continue;
        }
        let mut is_named: IndexVec<_, bool> = index_vec![false; function.insts.len()];
        let body: Vec<_> = function.body().collect();
        for (position, &inst) in body.iter().enumerate().rev() {
            let Some((kind, within)) = function[inst].anchor(pool) else { continue };
            let follows_convergent =
                || body[..position].last().is_some_and(|&it| convergent.holds_of(pool, &function[it]));
            if is_named[inst] || kind == Anchor::Operation && convergent.function(id) && follows_convergent() {
                within.into_iter().for_each(|header| is_named[header] = true);
            } else {
                function.remove(inst);
            }
        }
        sweep(pool, function);
    }
}

/// For the link, which knows what the imports lead to.
pub fn drop_anchors_of_plain_loops(program: &mut Program) {
    let mut order = program.live_functions();
    let convergent = Convergent::new(program, &order);
    order.retain(|&id| has_anchors(&program.pool, &program.functions[id]));
    for id in order {
        program.edit(id, |pool, function, _| {
            let (loops, homes) = (Loops::new(pool, function, &Cfg::new(function)), function.homes());
            // For a header, whether its loop has a convergent operation.
            let mut holds: IndexVec<_, bool> = index_vec![false; function.blocks.len()];
            for block in function.blocks.indices().rev() {
                holds[block] |= function[block].insts.iter().any(|&id| convergent.holds_of(pool, &function[id]));
                if let Some(header) = loops.around(block) {
                    holds[header] |= holds[block];
                }
            }
            let mut is_named: IndexVec<_, bool> = index_vec![false; function.insts.len()];
            let mut changed = false;
            for inst in function.body().rev().collect::<Vec<_>>() {
                let Some((kind, within)) = function[inst].anchor(pool) else { continue };
                let held_by = within.and_then(|header| loops.innermost[homes[header]]);
                if is_named[inst] || kind == Anchor::Operation && held_by.is_some_and(|header| holds[header]) {
                    within.into_iter().for_each(|header| is_named[header] = true);
                } else {
                    function.remove(inst);
                    changed = true;
                }
            }
            if changed {
                simplify(pool, function);
            }
        });
    }
}

fn has_anchors(pool: &Pool, function: &Function) -> bool {
    function.insts.iter().any(|inst| inst.anchor(pool).is_some())
}
