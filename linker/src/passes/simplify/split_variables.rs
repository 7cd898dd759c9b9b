//! Splits aggregate variables into a variable per part.
//!
//! Each variable gets a tree of its members, grown only as far as constant indices reach into it. A
//! node is pinned when a pointer to it escapes or is indexed at run time. Logical SPIR-V cannot get
//! from a part back to the whole, so every leaf and every pinned node can be a variable of its own.

use crate::ir::{Builder, Function, GlobalId, Inst, InstId, Op, Operand, Pool, operands, rewrite};
use index_vec::{IndexVec, index_vec};
use std::ops::Range;

struct Node {
    ty: GlobalId,
    members: Range<usize>,
    pinned: bool,
    variable: Option<InstId>,
}

impl Node {
    fn new(ty: GlobalId) -> Self {
        Self { ty, members: 0..0, pinned: false, variable: None }
    }

    fn is_split(&self) -> bool {
        !self.pinned && !self.members.is_empty()
    }
}

struct Splitter {
    nodes: Vec<Node>,
    /// The node that each pointer points at.
    targets: IndexVec<InstId, Option<u32>>,
    variables: Vec<InstId>,
}

pub fn split_variables(pool: &mut Pool, function: &mut Function) {
    let mut splitter =
        Splitter { nodes: Vec::new(), targets: index_vec![None; function.insts.len()], variables: Vec::new() };
    splitter.grow_trees(pool, function);
    if splitter.nodes.iter().all(|node| node.members.is_empty()) {
        return;
    }
    splitter.pin_escapes(function);
    rewrite(pool, function, |builder, id| splitter.visit(builder, id));
    function.declare(splitter.variables);
}

impl Splitter {
    fn target(&self, pointer: Operand) -> Option<usize> {
        Some((*self.targets.get(pointer.local()?)?)? as usize)
    }

    fn split_target(&self, pointer: Operand) -> Option<usize> {
        self.target(pointer).filter(|&node| self.nodes[node].is_split())
    }

    fn grow_trees(&mut self, pool: &Pool, function: &mut Function) {
        for id in function.body().collect::<Vec<_>>() {
            function.resolve_args(id);
            let inst = &function[id];
            let node = if inst.is_plain(Op::Variable) {
                pool.pointee(inst.ty).filter(|&ty| pool.is_splittable(ty)).map(|ty| {
                    self.nodes.push(Node::new(ty));
                    self.nodes.len() - 1
                })
            } else if is_plain_chain(inst) {
                let base = self.target(inst.args[0]);
                base.and_then(|base| {
                    inst.args[1..].iter().try_fold(base, |node, &index| self.descend(pool, node, index))
                })
            } else {
                None
            };
            self.targets[id] = node.map(|node| node as u32);
        }
    }

    fn descend(&mut self, pool: &Pool, node: usize, index: Operand) -> Option<usize> {
        let ty = self.nodes[node].ty;
        let index =
            pool.index_value(index).filter(|&index| pool.is_splittable(ty) && Some(index) < pool.member_count(ty));
        self.nodes[node].pinned |= index.is_none();
        let index = index?;
        if self.nodes[node].members.is_empty() {
            let start = self.nodes.len();
            self.nodes.extend(pool.members(ty).into_iter().map(|(_, member)| Node::new(member)));
            self.nodes[node].members = start..self.nodes.len();
        }
        self.nodes[node].members.clone().nth(index as usize)
    }

    fn pin_escapes(&mut self, function: &Function) {
        for inst in function.body().map(|id| &function[id]) {
            let harmless = usize::from(is_plain_chain(inst) || inst.is_simple_access());
            for &arg in &inst.args[harmless..] {
                if let Some(node) = self.target(arg) {
                    self.nodes[node].pinned = true;
                }
            }
        }
    }

    fn visit(&mut self, builder: &mut Builder, id: InstId) {
        let inst = &builder.function[id];
        let base = inst.args.first().and_then(|&pointer| self.split_target(pointer));
        match base {
            Some(node) if inst.op == Op::Load => {
                let value = self.load(builder, node);
                builder.function.replace(id, value);
            }
            Some(node) if inst.op == Op::Store => {
                let value = inst.args[1];
                return self.store(builder, node, value);
            }
            Some(mut node) => {
                let mut indices = inst.args[1..].iter();
                while self.nodes[node].is_split() {
                    let Some(index) = indices.next().and_then(|&index| builder.pool.index_value(index)) else { return };
                    node = self.nodes[node].members.start + index as usize;
                }
                let (op, mut args) = (inst.op, indices.copied().collect::<crate::ir::Operands>());
                args.insert(0, self.variable(builder, node));
                let op = if args.len() == 1 { Op::CopyObject } else { op };
                builder.function[id].change(op, args);
                self.targets[id] = None;
            }
            None if inst.op == Op::Variable && self.split_target(id.into()).is_some() => return,
            // Whatever lies below a node that stays whole stays as it is.
            None => self.targets[id] = None,
        }
        builder.place(id);
    }

    fn variable(&mut self, builder: &mut Builder, node: usize) -> Operand {
        let Node { ty, variable, .. } = &mut self.nodes[node];
        let variable = variable.get_or_insert_with(|| {
            let variable = builder.function.new_variable(builder.pool, *ty, builder.loc);
            self.variables.push(variable);
            variable
        });
        (*variable).into()
    }

    fn load(&mut self, builder: &mut Builder, node: usize) -> Operand {
        let (op, args) = match self.nodes[node].is_split() {
            true => (
                Op::CompositeConstruct,
                self.nodes[node].members.clone().map(|part| self.load(builder, part)).collect(),
            ),
            false => (Op::Load, operands![self.variable(builder, node)]),
        };
        builder.value(op, self.nodes[node].ty, args)
    }

    fn store(&mut self, builder: &mut Builder, node: usize, value: Operand) {
        if !self.nodes[node].is_split() {
            let variable = self.variable(builder, node);
            return builder.statement(Op::Store, operands![variable, value]);
        }
        for (part, index) in self.nodes[node].members.clone().zip(0_u32..) {
            let member = builder.value(Op::CompositeExtract, self.nodes[part].ty, operands![value, index]);
            self.store(builder, part, member);
        }
    }
}

fn is_plain_chain(inst: &Inst) -> bool {
    inst.is_access_chain() && inst.is_plain(inst.op)
}
