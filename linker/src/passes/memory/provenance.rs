//! Finds the variables that each number of an address can point into, for one entry point.
//!
//! Every value gets a set of variables, integers too, since Rust may copy a pointer as bytes. Sets flow from operands
//! to results, through calls, and through the contents of variables, whose fields are not told apart. This is
//! Andersen's analysis, with a worklist. Each variable in a set has its [`Phase`] there.

use super::numbers::decodes;
use super::phase::{Phase, Shift};
use crate::ir::{FunctionId, GlobalId, InstId, Op, Operand, Pool, Program, Traits};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Local(FunctionId, InstId),
    Global(GlobalId),
    Result(FunctionId),
    /// Of the variable that is this node.
    Contents(usize),
}

#[derive(Default)]
struct Flows {
    /// The nodes of variables.
    set: FxHashMap<usize, Phase>,
    into: Vec<(usize, Shift)>,
    /// The nodes that are loaded through this one, and those that are stored through it.
    loaded: Vec<usize>,
    stored: Vec<usize>,
}

#[derive(Default)]
struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    flows: Vec<Flows>,
    edges: FxHashSet<(usize, usize, Shift)>,
    /// A node, and a variable that has just joined its set or changed its phase.
    news: Vec<(usize, usize)>,
}

impl Graph {
    fn node(&mut self, node: Node) -> usize {
        let index = self.nodes.insert_full(node).0;
        self.flows.resize_with(self.nodes.len(), Flows::default);
        index
    }

    fn add(&mut self, node: usize, variable: usize, phase: Phase) {
        let set = &mut self.flows[node].set;
        let joined = set.get(&variable).map_or(phase, |known| known.or(phase));
        if set.insert(variable, joined) != Some(joined) {
            self.news.push((node, variable));
        }
    }

    fn connect(&mut self, from: usize, to: usize) {
        self.connect_by(from, to, Shift::NONE);
    }

    fn connect_by(&mut self, from: usize, to: usize, shift: Shift) {
        if self.edges.insert((from, to, shift)) {
            self.flows[from].into.push((to, shift));
            self.flows[from]
                .set
                .clone()
                .into_iter()
                .for_each(|(variable, phase)| self.add(to, variable, phase.after(shift)));
        }
    }

    /// The reader limits how deeply globals nest, and so this recursion.
    fn global(&mut self, pool: &Pool, id: GlobalId) -> Option<usize> {
        (pool[id].op == Op::Variable || pool.has(id, Traits::ADDRESS) && !pool[id].op.is_type()).then_some(())?;
        if let Some(known) = self.nodes.get_index_of(&Node::Global(id)) {
            return Some(known);
        }
        let mut holder = self.node(Node::Global(id));
        let own = holder;
        if pool[id].op == Op::Variable {
            self.add(own, own, Phase::START);
            holder = self.node(Node::Contents(own));
        }
        let shift = pool.constant_address(id.into()).map_or(Shift::NONE, |(_, offset)| Shift::by(offset));
        for part in pool[id].args.iter().filter_map(|arg| arg.global()) {
            self.global(pool, part).into_iter().for_each(|part| self.connect_by(part, holder, shift));
        }
        Some(own)
    }

    fn operand(&mut self, pool: &Pool, function: FunctionId, operand: Operand) -> Option<usize> {
        match operand {
            Operand::Local(id) => Some(self.node(Node::Local(function, id))),
            Operand::Global(id) => self.global(pool, id),
            _ => None,
        }
    }

    fn describe(&mut self, program: &Program, id: FunctionId) {
        let (pool, function) = (&program.pool, &program.functions[id]);
        for (at, inst) in function.body().map(|at| (at, &function[at])) {
            let own = self.node(Node::Local(id, at));
            let base = inst.step(pool).map(|(base, _)| [base]);
            let args = base.as_ref().map_or(&inst.args[..], |base| base).iter();
            let args: Vec<_> = args.map(|&arg| self.operand(pool, id, arg)).collect();
            match (inst.op, inst.callee(), &args[..]) {
                (Op::Variable, ..) => self.add(own, own, Phase::START),
                (Op::Load, _, &[Some(pointer), ..]) => self.flows[pointer].loaded.push(own),
                (Op::Store, _, &[Some(pointer), Some(value), ..]) => self.flows[pointer].stored.push(value),
                (Op::ReturnValue, _, &[Some(value)]) => {
                    let result = self.node(Node::Result(id));
                    self.connect(value, result);
                }
                (_, Some(callee), _) => {
                    for (argument, &param) in args[1..].iter().zip(&program.functions[callee].params) {
                        let param = self.node(Node::Local(callee, param));
                        argument.iter().for_each(|&argument| self.connect(argument, param));
                    }
                    let result = self.node(Node::Result(callee));
                    self.connect(result, own);
                }
                _ if matches!(inst.ty, Pool::VOID | Pool::BOOL)
                    || inst.op == Op::UntypedArrayLengthKHR
                    || inst.distance(pool).is_some() => {}
                _ => {
                    let shift = match (inst.op, inst.step(pool)) {
                        (_, Some((_, step))) => Shift::of(pool, step),
                        (
                            Op::Phi
                            | Op::Select
                            | Op::CopyObject
                            | Op::CompositeConstruct
                            | Op::CompositeExtract
                            | Op::CompositeInsert,
                            _,
                        ) => Shift::NONE,
                        _ => Shift::ANY,
                    };
                    args.into_iter().flatten().for_each(|arg| self.connect_by(arg, own, shift))
                }
            }
        }
    }

    fn solve(&mut self) {
        while let Some((node, variable)) = self.news.pop() {
            let phase = self.flows[node].set[&variable];
            self.flows[node]
                .into
                .clone()
                .into_iter()
                .for_each(|(to, shift)| self.add(to, variable, phase.after(shift)));
            let contents = self.node(Node::Contents(variable));
            self.flows[node].loaded.clone().into_iter().for_each(|result| self.connect(contents, result));
            self.flows[node].stored.clone().into_iter().for_each(|value| self.connect(value, contents));
        }
    }
}

pub fn find_sources(program: &Program, entry: FunctionId) -> FxHashMap<(FunctionId, InstId), Vec<(GlobalId, Phase)>> {
    let live = program.callees_first(&[entry]);
    let decoding = |&id: &FunctionId| {
        let function = &program.functions[id];
        function.body().filter(move |&at| decodes(&program.pool, &function[at])).map(move |at| (id, at))
    };
    let wanted: Vec<_> = live.iter().flat_map(decoding).collect();
    let mut graph = Graph::default();
    live.iter().filter(|_| !wanted.is_empty()).for_each(|&id| graph.describe(program, id));
    graph.solve();
    let sources = |(id, at)| {
        let node = graph.node(Node::Local(id, at));
        let mut variables: Vec<_> = graph.flows[node].set.clone().into_iter().collect();
        variables.sort_unstable_by_key(|&(variable, _)| variable);
        let global =
            |(variable, phase)| if let Node::Global(id) = graph.nodes[variable] { Some((id, phase)) } else { None };
        ((id, at), variables.into_iter().filter_map(global).collect())
    };
    wanted.into_iter().map(sources).collect()
}
