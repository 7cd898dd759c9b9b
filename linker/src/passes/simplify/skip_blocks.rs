//! Sends branches past blocks that only branch on. Leaves alone the edges into a loop's header:
//! nested loops would fuse, and invocations would then meet at barriers in other iterations.

use crate::ir::{Function, Op, Operand, is_loop_header};

/// Returns whether any branch changed.
pub fn skip_empty_blocks(function: &mut Function) -> bool {
    let predecessors = function.predecessors();
    let mut changed = false;
    for empty in function.blocks.indices().skip(1).rev() {
        let branch = function.terminator(empty);
        let (1, Op::Branch, &[Operand::Block(target)]) = (function[empty].insts.len(), branch.op, &branch.args[..])
        else {
            continue;
        };
        if is_loop_header(&predecessors, empty) || is_loop_header(&predecessors, target) {
            continue;
        }
        function.skip_bindings(empty, target, predecessors[target][..] == [empty]);
        let has_phis = function.phis(target).next().is_some();
        let mut sources = predecessors[empty].clone();
        // A phi can take only one value from each block.
        sources.retain(|from| !has_phis || function.terminator(*from).targets().all(|other| other != target));
        function.jump_past(empty, target, &sources);
        changed |= !sources.is_empty();
    }
    if changed {
        function.order_blocks();
    }
    changed
}
