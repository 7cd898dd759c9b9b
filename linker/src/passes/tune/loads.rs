//! Takes a lane from a vector that was just loaded whole. A driver would read it from memory again.

use crate::ir::{Effect, Function, InstId, Op, Operand, Operands, Pool, operands};

const MAX_REMEMBERED: usize = 16;

/// Returns whether any load was replaced.
pub fn reuse_whole_loads(pool: &Pool, function: &mut Function) -> bool {
    let mut replacements = Vec::new();
    for block in &function.blocks {
        let mut wholes: Vec<(&[Operand], InstId)> = Vec::new();
        for &id in &block.insts {
            let inst = &function[id];
            if inst.effect(pool) == Effect::Acts {
                wholes.clear();
            } else if inst.is_plain(Op::Load)
                && inst.args.len() == 1
                && let Some(chain) = function.defined_by(inst.args[0], Op::AccessChain)
            {
                let mut recent = wholes.iter().rev().take(MAX_REMEMBERED);
                match recent.find_map(|&(path, whole)| extraction(pool, whole, chain.args.strip_prefix(path)?)) {
                    Some(args) => replacements.push((id, args)),
                    None if pool[inst.ty].op == Op::TypeVector => wholes.push((&chain.args, id)),
                    None => {}
                }
            }
        }
    }
    let changed = !replacements.is_empty();
    replacements.into_iter().for_each(|(id, args)| function[id].change(Op::CompositeExtract, args));
    changed
}

fn extraction(pool: &Pool, whole: InstId, rest: &[Operand]) -> Option<Operands> {
    let &[lane] = rest else { return None };
    Some(operands![whole, pool.index_value(lane)?])
}
