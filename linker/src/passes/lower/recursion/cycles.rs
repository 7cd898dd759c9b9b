//! The strongly connected parts of the graph of calls, by Kosaraju's two walks.

use crate::ir::{FunctionId, Program};
use index_vec::{IndexVec, index_vec};

/// Each live function is in one group, with all that both reach it and are reached by it. Callees come first.
pub fn groups(program: &Program) -> Vec<Vec<FunctionId>> {
    let live = program.live_functions();
    let mut callers: IndexVec<FunctionId, Vec<FunctionId>> = index_vec![Vec::new(); program.functions.len()];
    for &id in &live {
        program.functions[id].calls().for_each(|(_, callee)| callers[callee].push(id));
    }
    let mut is_placed = index_vec![false; program.functions.len()];
    let mut groups = Vec::new();
    for &first in live.iter().rev() {
        let mut is_new = |&id: &FunctionId| !std::mem::replace(&mut is_placed[id], true);
        let mut group = Vec::from_iter(Some(first).filter(&mut is_new));
        let mut next = 0;
        while let Some(&id) = group.get(next) {
            group.extend(callers[id].iter().copied().filter(&mut is_new));
            next += 1;
        }
        groups.extend((!group.is_empty()).then_some(group));
    }
    groups.reverse();
    groups
}
