//! Dead code elimination within a function.
//!
//! Needs nothing of copies or order in the arena. Removes every instruction that neither acts nor
//! feeds one that does, and every plain copy. Keeps parameters and all control flow. Afterwards the
//! arena holds exactly the live instructions, in order, with the variables first.

use super::{Effect, Function, Inst, InstId, Loc, Op, Operand, Operands, Pool};
use index_vec::{IndexVec, index_vec};

pub fn sweep(pool: &Pool, function: &mut Function) {
    let mut live: IndexVec<InstId, bool> = index_vec![false; function.insts.len()];
    let mut worklist = function.params.clone();
    worklist.extend(function.body().filter(|&id| function[id].effect(pool) == Effect::Acts));
    worklist.iter().for_each(|&id| live[id] = true);
    let mut count = 0;
    while let Some(id) = worklist.pop() {
        count += 1;
        function.resolve_args(id);
        let used = function[id].args.iter().filter_map(|arg| arg.local());
        worklist.extend(used.filter(|&used| !std::mem::replace(&mut live[used], true)));
    }

    function.settle_bindings(pool, &live);
    let Function { params, insts, blocks, .. } = function;
    blocks.iter_mut().for_each(|block| block.insts.retain(|&id| live[id]));
    let is_later = |&id: &InstId| insts[id].op != Op::Variable;
    if !blocks[Function::ENTRY].insts.is_sorted_by_key(is_later) {
        blocks[Function::ENTRY].insts.sort_by_key(is_later);
    }
    let order = params.iter().chain(blocks.iter().flat_map(|block| &block.insts));
    if order.copied().eq(insts.indices()) {
        return;
    }
    let mut renumbered = index_vec![InstId::new(0); insts.len()];
    let mut kept = IndexVec::<InstId, Inst>::with_capacity(count);
    for id in params.iter_mut().chain(blocks.iter_mut().flat_map(|block| &mut block.insts)) {
        let new = kept
            .push(std::mem::replace(&mut insts[*id], Inst::new(Op::Nop, Pool::VOID, Operands::new(), Loc::UNKNOWN)));
        renumbered[*id] = new;
        *id = new;
    }
    for arg in kept.iter_mut().flat_map(|inst| &mut inst.args) {
        if let Operand::Local(id) = arg {
            *id = renumbered[*id];
        }
    }
    *insts = kept;
    function.renumber_bindings(&renumbered);
}
