//! Finds where each loop of the source ends.
//!
//! The code before a `break` is not on a cycle, so the control flow alone puts it after the loop. But the invocations
//! that run a subgroup operation there are those that leave on the same trip. Spans tell where the code was written.

use rustc_data_structures::fx::{FxHashMap, FxHashSet};
use rustc_middle::mir::{BasicBlock, Body, TerminatorKind};
use rustc_span::Span;

/// For each loop's header, the blocks where control leaves the text of the loop. Only for loops with a call on a way out.
pub fn find_ends(mir: &Body<'_>) -> FxHashMap<BasicBlock, Vec<BasicBlock>> {
    let (blocks, dominators) = (&mir.basic_blocks, mir.basic_blocks.dominators());
    let span_of = |block: BasicBlock| blocks[block].terminator().source_info.span;
    let mut ends = FxHashMap::default();
    for &header in blocks.reverse_postorder() {
        let sources = || blocks.predecessors()[header].iter().copied().filter(|&from| dominators.is_reachable(from));
        let latches: Vec<_> = sources().filter(|&from| dominators.dominates(header, from)).collect();
        if latches.is_empty() {
            continue;
        }
        // rustc gives the jumps into a loop and back to its start the span of the whole loop.
        let jumps = sources().filter(|&from| matches!(blocks[from].terminator().kind, TerminatorKind::Goto { .. }));
        let around = jumps.map(span_of).filter(|&span| lies_in(span_of(header), span));
        let Some(whole) = around.min_by_key(|span| span.lo()) else { continue };

        let mut cycle = FxHashSet::from_iter([header]);
        let mut worklist = latches;
        while let Some(block) = worklist.pop() {
            if cycle.insert(block) {
                worklist.extend(&blocks.predecessors()[block]);
            }
        }
        let (mut seen, mut after, mut has_call) = (FxHashSet::default(), Vec::new(), false);
        worklist.push(header);
        while let Some(block) = worklist.pop() {
            let terminator = blocks[block].terminator();
            if !seen.insert(block) || blocks[block].is_cleanup || terminator.kind == TerminatorKind::Unreachable {
                continue;
            }
            if cycle.contains(&block) || lies_in(span_of(block), whole) && dominators.dominates(header, block) {
                let is_call = matches!(
                    terminator.kind,
                    TerminatorKind::Call { target: Some(_), .. } | TerminatorKind::InlineAsm { .. }
                );
                has_call |= is_call && !cycle.contains(&block);
                worklist.extend(terminator.successors());
            } else {
                after.push(block);
            }
        }
        ends.extend(has_call.then_some((header, after)));
    }
    ends
}

fn lies_in(inner: Span, outer: Span) -> bool {
    inner.find_ancestor_inside(outer).is_some()
}
