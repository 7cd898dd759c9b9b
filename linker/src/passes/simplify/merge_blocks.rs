//! Joins each block to its only predecessor, where that has no other successor. Keeps structured
//! control flow structured.

use crate::ir::{BlockId, Function, InstId, Merge, Op, Operand};
use index_vec::{IndexVec, index_vec};

/// Returns whether any were joined.
pub fn merge_blocks(function: &mut Function) -> bool {
    let mut entries: IndexVec<BlockId, u32> = index_vec![0; function.blocks.len()];
    for block in function.blocks.indices() {
        let declared = match function[block].merge {
            Some(Merge::Selection(merge)) => [merge, None],
            Some(Merge::Loop { merge, next_iteration, .. }) => [merge, Some(next_iteration)],
            None => [None; 2],
        };
        function.terminator(block).targets().chain(declared.into_iter().flatten()).for_each(|to| entries[to] += 1);
    }

    let mut owners: IndexVec<BlockId, BlockId> = function.blocks.indices().collect();
    let mut kept = Vec::with_capacity(owners.len());
    for block in function.blocks.indices() {
        if owners[block] != block {
            continue;
        }
        kept.push(block);
        while let (Op::Branch, &[Operand::Block(next)]) =
            (function.terminator(block).op, &function.terminator(block).args[..])
        {
            // A loop's header may take on a branch, but neither another header's job nor an exit.
            let header_allows = function[next].merge.is_none() && function.terminator(next).targets().next().is_some();
            if entries[next] != 1 || function[block].merge.is_some() && !header_allows {
                break;
            }
            owners[next] = block;
            let mut next = std::mem::take(&mut function[next]);
            let (end, insts) = (function.terminator_id(block), &function.insts);
            let stays = |id: InstId| id != end && insts[id].op != Op::Phi && !insts[id].is_plain(Op::CopyObject);
            function.variables.move_on([end].into_iter().chain(next.insts.iter().copied()), stays);
            next.insts.retain(|&id| {
                let only_value = (function[id].op == Op::Phi).then(|| function[id].args[0]);
                only_value.inspect(|&value| function.replace(id, value));
                !function[id].is_plain(Op::CopyObject)
            });
            let block = &mut function[block];
            block.merge = block.merge.or(next.merge);
            block.insts.pop();
            block.insts.extend(next.insts);
        }
    }
    if kept.len() == owners.len() {
        return false;
    }
    for id in function.body().collect::<Vec<_>>() {
        function.resolve_args(id);
        if function[id].op == Op::Phi {
            function[id].args.iter_mut().for_each(|arg| *arg = arg.block().map_or(*arg, |from| owners[from].into()));
        }
    }
    function.keep_blocks(&kept);
    true
}
