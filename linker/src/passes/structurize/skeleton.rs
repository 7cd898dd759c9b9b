//! The shape of a function's control flow, structured by SPIR-T.

use crate::ir::{BlockId, Function, Op};
use crate::limits;
use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spirt::cfg::{ControlFlowGraph, ControlInst, ControlInstKind, Structurizer};
use spirt::{
    Context, ControlNodeDef, ControlNodeKind, ControlRegionDef, DataInst, DataInstDef, DataInstFormDef, DataInstKind,
    EntityDefs, EntityList, FuncDefBody, SelectionKind, TypeKind, Value,
};

/// A branch with one arm that leaves the function abnormally. It counts as straight code.
#[derive(Clone, Copy)]
pub struct Guard {
    pub exit: BlockId,
    pub onward: BlockId,
}

pub struct Skeleton {
    pub body: FuncDefBody,
    /// The blocks that each marker stands for. The marker's value is the last one's condition.
    pub runs: FxHashMap<DataInst, Vec<BlockId>>,
    pub guards: IndexVec<BlockId, Option<Guard>>,
}

impl Skeleton {
    pub fn new(context: &Context, function: &Function) -> Result<Self, String> {
        let guards = find_guards(function);
        let successors = |block: BlockId| match guards[block] {
            Some(guard) => vec![guard.onward],
            None => distinct_targets(function, block),
        };
        if function.blocks.indices().filter(|&block| successors(block).len() > 1).count() > limits::BRANCHES {
            return Err(format!("a function passes the limit of {} branches", limits::BRANCHES));
        }
        let mut entries: IndexVec<BlockId, u32> = index_vec![0; function.blocks.len()];
        function.blocks.indices().flat_map(successors).for_each(|target| entries[target] += 1);

        let mut control_regions = EntityDefs::default();
        let entry = control_regions.define(context, ControlRegionDef::default());
        let (control_nodes, data_insts) = Default::default();
        let mut body = FuncDefBody { control_regions, control_nodes, data_insts, body: entry, unstructured_cfg: None };
        let (mut runs, mut graph) = (FxHashMap::default(), ControlFlowGraph::default());
        let mut regions = FxHashMap::from_iter([(Function::ENTRY, entry)]);
        let mut worklist = vec![(Function::ENTRY, entry)];
        while let Some((first, region)) = worklist.pop() {
            let mut run = vec![first];
            let mut targets = successors(first);
            while let [only] = targets[..]
                && entries[only] == 1
            {
                run.push(only);
                targets = successors(only);
            }
            let marker = add_marker(context, &mut body, region);
            let kind = match (targets.len(), function.terminator(run[run.len() - 1]).op) {
                (0, op) if is_abnormal_exit(op) => ControlInstKind::Unreachable,
                (0, _) => ControlInstKind::Return,
                (1, _) => ControlInstKind::Branch,
                (_, Op::BranchConditional) => ControlInstKind::SelectBranch(SelectionKind::BoolCond),
                _ => ControlInstKind::SelectBranch(SelectionKind::SpvInst(
                    spirt::spv::spec::Spec::get().well_known.OpSwitch.into(),
                )),
            };
            let inputs = if targets.len() > 1 { smallvec![Value::DataInstOutput(marker)] } else { smallvec![] };
            let region_of = |target| {
                *regions.entry(target).or_insert_with(|| {
                    let region = body.control_regions.define(context, ControlRegionDef::default());
                    worklist.push((target, region));
                    region
                })
            };
            let targets = targets.into_iter().map(region_of).collect();
            let exit =
                ControlInst { attrs: Default::default(), kind, inputs, targets, target_inputs: Default::default() };
            graph.control_inst_on_exit_from.insert(region, exit);
            runs.insert(marker, run);
        }

        if runs.len() > 1 {
            body.unstructured_cfg = Some(graph);
            Structurizer::new(context, &mut body).structurize_func();
        }
        // A function that never returns keeps a graph of one node.
        let leftover = body.unstructured_cfg.as_ref().and_then(|graph| graph.control_inst_on_exit_from.get(body.body));
        if leftover.is_some_and(|exit| !exit.targets.is_empty()) {
            return Err("a loop with more than one entry cannot be structured".into());
        }
        Ok(Self { body, runs, guards })
    }
}

/// In the order in which the terminator first names them, which is that of a selection's cases.
pub fn distinct_targets(function: &Function, block: BlockId) -> Vec<BlockId> {
    let targets: indexmap::IndexSet<_, rustc_hash::FxBuildHasher> = function.terminator(block).targets().collect();
    targets.into_iter().collect()
}

fn is_abnormal_exit(op: Op) -> bool {
    matches!(op, Op::Unreachable | Op::Kill | Op::TerminateInvocation | Op::TerminateRayKHR | Op::IgnoreIntersectionKHR)
}

fn find_guards(function: &Function) -> IndexVec<BlockId, Option<Guard>> {
    let predecessors = function.predecessors();
    // Each guard gets an exit of its own, so a shared one must have nothing but its terminator to copy.
    let is_exit = |block: BlockId| {
        is_abnormal_exit(function.terminator(block).op)
            && (predecessors[block].len() == 1 || function[block].insts.len() == 1)
    };
    let guard = |block| {
        let branch = Some(function.terminator(block)).filter(|branch| branch.op == Op::BranchConditional)?;
        let (then, otherwise) = (branch.args[1].block()?, branch.args[2].block()?);
        let arms = [Guard { exit: otherwise, onward: then }, Guard { exit: then, onward: otherwise }];
        arms.into_iter().find(|guard| then != otherwise && is_exit(guard.exit))
    };
    function.blocks.indices().map(guard).collect()
}

fn add_marker(context: &Context, body: &mut FuncDefBody, region: spirt::ControlRegion) -> DataInst {
    let kind = DataInstKind::SpvExtInst { ext_set: context.intern("marker"), inst: 0 };
    let form = context.intern(DataInstFormDef { kind, output_type: Some(context.intern(TypeKind::QPtr)) });
    let marker =
        body.data_insts.define(context, DataInstDef { attrs: Default::default(), form, inputs: smallvec![] }.into());
    let mut insts = EntityList::empty();
    insts.insert_last(marker, &mut body.data_insts);
    let node = ControlNodeDef { kind: ControlNodeKind::Block { insts }, outputs: smallvec![] };
    let node = body.control_nodes.define(context, node.into());
    body.control_regions[region].children.insert_last(node, &mut body.control_nodes);
    marker
}
