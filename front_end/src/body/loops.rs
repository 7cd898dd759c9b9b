//! Finds where each loop of the source ends.
//!
//! The code before a `break` is not on a cycle, so the control flow alone puts it after the loop. But the invocations
//! that run a subgroup operation there are those that leave on the same trip. Spans tell where the code was written.

use rustc_data_structures::fx::{FxHashMap, FxHashSet};
use rustc_middle::mir::{BasicBlock, BasicBlocks, TerminatorKind};
use rustc_span::Span;

pub struct SourceLoop {
    pub header: BasicBlock,
    /// The header, and the blocks that follow it within the text of the loop.
    pub inside: FxHashSet<BasicBlock>,
    /// Where control leaves that text.
    ends: Vec<BasicBlock>,
    calls_on_a_way_out: bool,
}

/// For each loop's header, its ends. Only for loops with a call on a way out.
pub fn find_ends(blocks: &BasicBlocks<'_>) -> FxHashMap<BasicBlock, Vec<BasicBlock>> {
    find_loops(blocks).filter(|found| found.calls_on_a_way_out).map(|found| (found.header, found.ends)).collect()
}

/// Outer loops come first.
pub fn find_loops(blocks: &BasicBlocks<'_>) -> impl Iterator<Item = SourceLoop> {
    blocks.reverse_postorder().iter().filter_map(|&header| loop_at(blocks, header))
}

fn loop_at(blocks: &BasicBlocks<'_>, header: BasicBlock) -> Option<SourceLoop> {
    let dominators = blocks.dominators();
    let span_of = |block: BasicBlock| blocks[block].terminator().source_info.span;
    let sources = |to: BasicBlock| blocks.predecessors()[to].iter().copied().filter(|&it| dominators.is_reachable(it));
    let mut worklist: Vec<_> = sources(header).filter(|&from| dominators.dominates(header, from)).collect();
    if worklist.is_empty() {
        return None;
    }
    let mut cycle = FxHashSet::from_iter([header]);
    while let Some(block) = worklist.pop() {
        if cycle.insert(block) {
            worklist.extend(sources(block));
        }
    }
    // rustc gives the jumps into a loop and back to its start the span of the whole loop.
    let jumps = sources(header).filter(|&from| matches!(blocks[from].terminator().kind, TerminatorKind::Goto { .. }));
    let whole = jumps.map(span_of).filter(|&span| lies_in(span_of(header), span)).min_by_key(|span| span.lo());

    let mut found = SourceLoop { header, inside: FxHashSet::default(), ends: Vec::new(), calls_on_a_way_out: false };
    let mut seen = FxHashSet::default();
    worklist.push(header);
    while let Some(block) = worklist.pop() {
        let terminator = blocks[block].terminator();
        if !seen.insert(block) || blocks[block].is_cleanup || terminator.kind == TerminatorKind::Unreachable {
            continue;
        }
        let is_in_text = || whole.is_some_and(|whole| lies_in(span_of(block), whole));
        if cycle.contains(&block) || is_in_text() && dominators.dominates(header, block) {
            let is_call = matches!(
                terminator.kind,
                TerminatorKind::Call { target: Some(_), .. } | TerminatorKind::InlineAsm { .. }
            );
            found.calls_on_a_way_out |= is_call && !cycle.contains(&block);
            found.inside.insert(block);
            worklist.extend(terminator.successors());
        } else {
            found.ends.push(block);
        }
    }
    Some(found)
}

fn lies_in(inner: Span, outer: Span) -> bool {
    inner.find_ancestor_inside(outer).is_some()
}
