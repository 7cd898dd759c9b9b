//! Finds the variables that each number of an address can point into, for one entry point.
//!
//! Every value gets a set of variables, integers too, since Rust may copy a pointer as bytes. Sets flow from operands
//! to results, through calls, and through the contents of variables, whose fields are not told apart. This is
//! Andersen's analysis, with a worklist.

use super::numbers::decodes;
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
    set: FxHashSet<usize>,
    into: Vec<usize>,
    /// The nodes that are loaded through this one, and those that are stored through it.
    loaded: Vec<usize>,
    stored: Vec<usize>,
}

#[derive(Default)]
struct Graph {
    nodes: IndexSet<Node, FxBuildHasher>,
    flows: Vec<Flows>,
    edges: FxHashSet<(usize, usize)>,
    /// A node, and a variable that has just joined its set.
    news: Vec<(usize, usize)>,
}

impl Graph {
    fn node(&mut self, node: Node) -> usize {
        let index = self.nodes.insert_full(node).0;
        self.flows.resize_with(self.nodes.len(), Flows::default);
        index
    }

    fn add(&mut self, node: usize, variable: usize) {
        if self.flows[node].set.insert(variable) {
            self.news.push((node, variable));
        }
    }

    fn connect(&mut self, from: usize, to: usize) {
        if self.edges.insert((from, to)) {
            self.flows[from].into.push(to);
            self.flows[from].set.clone().into_iter().for_each(|variable| self.add(to, variable));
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
            self.add(own, own);
            holder = self.node(Node::Contents(own));
        }
        for part in pool[id].args.iter().filter_map(|arg| arg.global()) {
            self.global(pool, part).into_iter().for_each(|part| self.connect(part, holder));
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
                (Op::Variable, ..) => self.add(own, own),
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
                _ => args.into_iter().flatten().for_each(|arg| self.connect(arg, own)),
            }
        }
    }

    fn solve(&mut self) {
        while let Some((node, variable)) = self.news.pop() {
            self.flows[node].into.clone().into_iter().for_each(|to| self.add(to, variable));
            let contents = self.node(Node::Contents(variable));
            self.flows[node].loaded.clone().into_iter().for_each(|result| self.connect(contents, result));
            self.flows[node].stored.clone().into_iter().for_each(|value| self.connect(value, contents));
        }
    }
}

pub fn find_sources(program: &Program, entry: FunctionId) -> FxHashMap<(FunctionId, InstId), Vec<GlobalId>> {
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
        let mut variables: Vec<_> = graph.flows[node].set.iter().copied().collect();
        variables.sort_unstable();
        let global = |variable| if let Node::Global(id) = graph.nodes[variable] { Some(id) } else { None };
        ((id, at), variables.into_iter().filter_map(global).collect())
    };
    wanted.into_iter().map(sources).collect()
}
