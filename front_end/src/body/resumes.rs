//! Resumes an `async` function through the start of each loop that it awaits in.
//!
//! rustc jumps straight to the `await`, into the middle of those loops, and then nothing tells which invocations are in
//! the same trip. Here each such loop gets a new header, which switches on a note of where to go on.

use super::loops::{SourceLoop, find_loops};
use rustc_data_structures::fx::{FxHashSet, FxIndexSet};
use rustc_middle::mir::interpret::Scalar;
use rustc_middle::mir::{
    BasicBlock, BasicBlockData, Body, LocalDecl, Operand, Rvalue, START_BLOCK, SourceInfo, Statement, StatementKind,
    SwitchTargets, Terminator, TerminatorKind,
};
use rustc_middle::ty::{CoroutineArgs, CoroutineArgsExt, TyCtxt};

pub fn resume_through_headers<'tcx>(tcx: TyCtxt<'tcx>, mir: &'tcx Body<'tcx>) -> &'tcx Body<'tcx> {
    let by_state = mir.basic_blocks[START_BLOCK].terminator().kind.as_switch();
    let (Some(_), Some((_, states))) = (&mir.coroutine, by_state) else { return mir };
    let mut first_poll = mir.basic_blocks.clone();
    let target = states.target_for_value(CoroutineArgs::UNRESUMED as u128);
    first_poll.as_mut()[START_BLOCK].terminator_mut().kind = TerminatorKind::Goto { target };

    let mut body = mir.clone();
    let of_first_poll: FxHashSet<_> = first_poll.reverse_postorder().iter().copied().collect();
    for SourceLoop { header, inside, .. } in find_loops(&first_poll) {
        let is_entry = |from, to| to == header || inside.contains(&to) && !of_first_poll.contains(&from);
        add_header(tcx, &mut body, header, is_entry);
    }
    tcx.arena.alloc(body)
}

fn add_header<'tcx>(
    tcx: TyCtxt<'tcx>,
    body: &mut Body<'tcx>,
    start: BasicBlock,
    is_entry: impl Fn(BasicBlock, BasicBlock) -> bool,
) {
    let blocks = &body.basic_blocks;
    let edges: FxIndexSet<_> = (blocks.reverse_postorder().iter())
        .flat_map(|&from| blocks[from].terminator().successors().map(move |to| (from, to)))
        .filter(|&(from, to)| is_entry(from, to))
        .collect();
    let entries: FxIndexSet<_> = [start].into_iter().chain(edges.iter().map(|&(_, to)| to)).collect();
    if entries.len() == 1 {
        return;
    }
    let at_start = blocks[start].terminator().source_info;
    let wanted = body.local_decls.push(LocalDecl::new(tcx.types.u32, at_start.span));
    let blocks = body.basic_blocks.as_mut();
    let targets = SwitchTargets::new((0..).zip(entries.iter().copied()).skip(1), start);
    let switch = TerminatorKind::SwitchInt { discr: Operand::Copy(wanted.into()), targets };
    let header = blocks.push(block_of(Vec::new(), switch, at_start));
    for (from, to) in edges {
        // The spans of the source's own jumps to the start tell how far the loop goes.
        let old = blocks[from].terminator();
        let at = if to == start && old.kind.as_goto().is_some() { old.source_info } else { at_start };
        let number = Scalar::from_u32(entries.get_index_of(&to).unwrap_or_default() as u32);
        let number = Rvalue::Use(Operand::const_from_scalar(tcx, tcx.types.u32, number, at.span));
        let note = Statement::new(at, StatementKind::Assign(Box::new((wanted.into(), number))));
        let detour = blocks.push(block_of(vec![note], TerminatorKind::Goto { target: header }, at));
        blocks[from].terminator_mut().successors_mut(|target| {
            if *target == to {
                *target = detour;
            }
        });
    }
}

fn block_of<'tcx>(
    statements: Vec<Statement<'tcx>>,
    kind: TerminatorKind<'tcx>,
    at: SourceInfo,
) -> BasicBlockData<'tcx> {
    BasicBlockData::new_stmts(statements, Some(Terminator { source_info: at, kind }), false)
}
