//! Sees through the flags of structured code. A `break` or a panic sets one, joins the other ways at a merge block,
//! and is parted from them again by a test. What it did on its way says nothing of where the others go.

use crate::ir::{BlockId, Function, Op, Operand, Pool, Predecessors};
use index_vec::index_vec;
use rustc_hash::FxHashMap;

/// Whether a block only passes values on and tests a flag, so that no line of the source stands for it.
pub fn is_junction(function: &Function, block: BlockId) -> bool {
    let (insts, end) = (&function[block].insts, function.terminator(block));
    let tests_flag = end.op == Op::BranchConditional && function.defined_by(end.args[0], Op::Phi).is_some();
    (tests_flag || end.op == Op::Branch) && function.phis(block).count() + 1 == insts.len()
}

/// For each block, those from which control really comes, past any junctions whose outcome is known.
pub fn true_predecessors(pool: &Pool, function: &Function) -> Predecessors {
    let mut predecessors: Predecessors = index_vec![Default::default(); function.blocks.len()];
    let mut worklist = vec![Function::ENTRY];
    while let Some(origin) = worklist.pop() {
        for first in function.terminator(origin).targets() {
            let (mut from, mut at, mut known) = (origin, first, FxHashMap::<Operand, Operand>::default());
            while from < at && is_junction(function, at) && function.bindings_in(at).is_empty() {
                for phi in function.phis(at) {
                    let value = function[phi].value_from(from).map(|value| *known.get(&value).unwrap_or(&value));
                    known.extend(value.map(|value| (phi.into(), value)));
                }
                let end = function.terminator(at);
                let next = end.args[0].block().or_else(|| end.target_for(pool, *known.get(&end.args[0])?));
                let Some(next) = next else { break };
                (from, at) = (at, next);
            }
            worklist.extend(predecessors[at].is_empty().then_some(at));
            predecessors[at].push(origin);
        }
    }
    predecessors
}
