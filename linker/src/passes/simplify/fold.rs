//! One walk of the dominator tree that folds constants, reuses equal values, and decides branches
//! whose outcome is known. Never looks into a decorated value, so deferred errors survive.

use super::facts::Facts;
use super::rewrite::Rewrite;
use super::{addresses, composites, scalars};
use crate::ir::{
    BlockId, Builder, Cfg, Decorations, Effect, Function, Inst, InstId, Op, Operand, Pool, Traits, is_loop_header,
    operands,
};
use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

#[derive(Default)]
pub struct Folded {
    /// A pointer became simpler, so a variable may now be promotable.
    pub freed_pointers: bool,
    /// Something changed behind the walk.
    pub more_to_fold: bool,
}

struct Folder<'a> {
    builder: Builder<'a>,
    cfg: &'a Cfg,
    homes: IndexVec<InstId, BlockId>,
    /// Blocks that turned out unreachable.
    dead: IndexVec<BlockId, bool>,
    /// By hash. An entry whose block does not dominate the current one will never do so again.
    values: FxHashMap<u64, (InstId, BlockId)>,
    facts: Facts<'a>,
    edges_changed: bool,
    freed_pointers: bool,
}

pub fn fold(pool: &mut Pool, function: &mut Function) -> Folded {
    let cfg = Cfg::new(function);
    let mut folder = Folder {
        cfg: &cfg,
        homes: function.homes(),
        dead: index_vec![false; function.blocks.len()],
        values: FxHashMap::with_capacity_and_hasher(function.insts.len() / 4, FxBuildHasher),
        facts: Facts::new(&cfg),
        edges_changed: false,
        freed_pointers: false,
        builder: Builder::new(pool, function, Function::ENTRY),
    };
    cfg.preorder.iter().for_each(|&block| folder.fold_block(block));
    let Folder { edges_changed, freed_pointers, .. } = folder;
    if edges_changed {
        function.order_blocks();
    }
    let has_loops = cfg.preorder.iter().any(|&block| is_loop_header(&cfg.predecessors, block));
    Folded { freed_pointers, more_to_fold: edges_changed | (has_loops && remove_trivial_phis(pool, function)) }
}

/// Replaces phis that can only give one value, around loops too. Returns whether there were any.
pub fn remove_trivial_phis(pool: &mut Pool, function: &mut Function) -> bool {
    let (cfg, homes) = (Cfg::new(function), function.homes());
    let mut phis: Vec<_> = function.body().rev().filter(|&id| function[id].is_plain(Op::Phi)).collect();
    let count = phis.len();
    loop {
        let before = phis.len();
        phis.retain(|&phi| {
            function.resolve_args(phi);
            let value = only_value(pool, function, &cfg, &homes, phi, |_| true);
            value.inspect(|&value| function.replace(phi, value)).is_none()
        });
        if phis.len() == before {
            return before < count;
        }
    }
}

fn only_value(
    pool: &mut Pool,
    function: &Function,
    cfg: &Cfg,
    homes: &IndexVec<InstId, BlockId>,
    phi: InstId,
    is_taken: impl Fn(BlockId) -> bool,
) -> Option<Operand> {
    let (mut only, mut has_undefined) = (None, false);
    for (value, _) in function[phi].incoming().filter(|&(value, from)| value != phi.into() && is_taken(from)) {
        if pool.is_undefined(value) {
            has_undefined = true;
        } else if *only.get_or_insert(value) != value {
            return None;
        }
    }
    match only {
        None => Some(pool.undefined(function[phi].ty)),
        Some(Operand::Local(value)) if has_undefined => {
            homes.get(value).filter(|&&home| home != homes[phi] && cfg.dominates(home, homes[phi])).and(only)
        }
        _ => only,
    }
}

impl Folder<'_> {
    fn is_taken(&self, from: BlockId, to: BlockId) -> bool {
        is_taken(self.builder.function, &self.dead, self.edges_changed, from, to)
    }

    fn fold_block(&mut self, block: BlockId) {
        let predecessors = &self.cfg.predecessors[block];
        let enters = |&from: &BlockId| !self.cfg.dominates(block, from) && self.is_taken(from, block);
        if block != Function::ENTRY && !predecessors.iter().any(enters) {
            self.dead[block] = true;
            return;
        }
        self.facts.enter(self.builder.pool, self.builder.function, block);
        self.builder.block = block;
        let insts = &mut self.builder.function[block].insts;
        for id in std::mem::replace(insts, Vec::with_capacity(insts.len())) {
            self.builder.keep_bindings(id);
            if self.fold_inst(id) {
                self.builder.place(id);
            }
        }
    }

    /// Returns whether the instruction is still needed.
    fn fold_inst(&mut self, id: InstId) -> bool {
        let inst = &self.builder.function[id];
        if inst.op == Op::Nop || inst.is_plain(Op::CopyObject) {
            return false;
        }
        self.builder.loc = inst.loc;
        self.builder.function.resolve_args(id);
        while self.builder.function[id].decorations == Decorations::NONE {
            match self.rewrite(id) {
                Some(Rewrite::Inst(op, args)) => self.builder.function[id].change(op, args),
                Some(Rewrite::Value(value)) => return self.replace(id, value),
                None => break,
            }
        }
        let (pool, function, block) = (&*self.builder.pool, &*self.builder.function, self.builder.block);
        let inst = &function[id];
        if inst.op == Op::Nop {
            return false;
        }
        if inst.effect(pool) == Effect::None || inst.op == Op::Load && reads_constant_memory(pool, function, inst) {
            fn key(inst: &Inst) -> impl std::hash::Hash + PartialEq {
                (inst.op, inst.ty, inst.decorations, &inst.args[..])
            }
            let (earlier, home) = self.values.entry(FxBuildHasher.hash_one(key(inst))).or_insert((id, block));
            if *earlier != id && self.cfg.dominates(*home, block) && key(&function[*earlier]) == key(inst) {
                let earlier = *earlier;
                self.builder.function[id].decorations = Decorations::NONE;
                self.builder.function.replace(id, earlier.into());
                return false;
            }
            (*earlier, *home) = (id, block);
        }
        true
    }

    fn replace(&mut self, id: InstId, value: Operand) -> bool {
        let pool = &*self.builder.pool;
        let ty = self.builder.function[id].ty;
        self.freed_pointers |=
            pool.is_pointer(ty) || pool.has(ty, Traits::ADDRESS) || pool.integer_value(value).is_some();
        self.builder.function.replace(id, value);
        false
    }

    fn rewrite(&mut self, id: InstId) -> Option<Rewrite> {
        let Builder { pool, function, block, .. } = &mut self.builder;
        let inst = &function[id];
        match inst.op {
            Op::Phi => {
                let taken = |from| from == *block || is_taken(function, &self.dead, self.edges_changed, from, *block);
                only_value(pool, function, self.cfg, &self.homes, id, taken).map(Rewrite::Value)
            }
            Op::BranchConditional | Op::Switch => {
                let rewrite =
                    if inst.op == Op::Switch { self.rewrite_switch(id) } else { self.rewrite_conditional(id) };
                rewrite.inspect(|_| self.edges_changed = true)
            }
            Op::Select => {
                let (condition, arms) = (inst.args[0], [inst.args[2], inst.args[1]]);
                let known = self.known(condition).map(|holds| Rewrite::Value(arms[usize::from(holds)]));
                known.or_else(|| scalars::rewrite(self.builder.pool, self.builder.function, id))
            }
            _ => composites::rewrite(pool, function, id)
                .or_else(|| addresses::rewrite(pool, function, id))
                .or_else(|| scalars::rewrite(pool, function, id)),
        }
    }

    fn known(&mut self, condition: Operand) -> Option<bool> {
        self.facts.decide(self.builder.pool, self.builder.function, condition, self.builder.block)
    }

    /// Whether going there is undefined behaviour, so that the edge may be dropped.
    fn is_dead_end(&self, target: Operand) -> bool {
        let function = &*self.builder.function;
        let insts = target.block().map_or(&[][..], |block| &function[block].insts);
        matches!(insts, &[only] if function[only].op == Op::Unreachable && !function[only].is_panic())
    }

    fn rewrite_conditional(&mut self, id: InstId) -> Option<Rewrite> {
        let &[condition, then, otherwise] = &self.builder.function[id].args[..] else { return None };
        let target = match self.known(condition) {
            Some(holds) => [otherwise, then][usize::from(holds)],
            None if then == otherwise || self.is_dead_end(otherwise) => then,
            None if self.is_dead_end(then) => otherwise,
            None => {
                let negated = self.builder.function.defined_by(condition, Op::LogicalNot)?.args[0];
                return Some(Rewrite::Inst(Op::BranchConditional, operands![negated, otherwise, then]));
            }
        };
        Some(Rewrite::Inst(Op::Branch, operands![target]))
    }

    fn rewrite_switch(&mut self, id: InstId) -> Option<Rewrite> {
        let (pool, function) = (&mut *self.builder.pool, &*self.builder.function);
        let switch = &function[id];
        let (selector, mut default) = (switch.args[0], switch.args[1]);
        if let Some(target) = switch.target_for(pool, selector) {
            return Some(Rewrite::Inst(Op::Branch, operands![target]));
        }
        if let Some(select) = function.defined_by(selector, Op::Select)
            && let [Some(then), Some(otherwise)] = [1, 2].map(|arm| switch.target_for(pool, select.args[arm]))
        {
            return Some(Rewrite::Inst(Op::BranchConditional, operands![select.args[0], then, otherwise]));
        }

        let (mut cases, count) = (Vec::new(), switch.cases().count());
        for (literals, target) in switch.cases() {
            match self.facts.decide_case(pool, function, switch, literals, self.builder.block) {
                Some(true) => return Some(Rewrite::Inst(Op::Branch, operands![target])),
                Some(false) => {}
                None => cases.push((literals, target)),
            }
        }
        cases.retain(|&(_, target)| !self.is_dead_end(target.into()));
        if let (true, Some(&(_, last))) = (self.is_dead_end(default), cases.last()) {
            default = last.into();
        }
        cases.retain(|&(_, target)| default != target.into());
        match cases[..] {
            [] => Some(Rewrite::Inst(Op::Branch, operands![default])),
            [(literals, target)] => {
                let value = Inst::case_value(literals);
                let constant = self.builder.pool.integer(self.builder.type_of(selector), value)?;
                let equal = self.builder.function.insts.push(Inst::new(
                    Op::IEqual,
                    Pool::BOOL,
                    operands![selector, constant],
                    self.builder.loc,
                ));
                if self.fold_inst(equal) {
                    self.builder.place(equal);
                }
                let equal = self.builder.function.resolve(equal.into());
                Some(Rewrite::Inst(Op::BranchConditional, operands![equal, target, default]))
            }
            _ if cases.len() == count => None,
            _ => {
                let cases =
                    cases.iter().flat_map(|&(literals, target)| literals.iter().copied().chain([target.into()]));
                Some(Rewrite::Inst(Op::Switch, [selector, default].into_iter().chain(cases).collect()))
            }
        }
    }
}

fn is_taken(
    function: &Function,
    dead: &IndexVec<BlockId, bool>,
    edges_changed: bool,
    from: BlockId,
    to: BlockId,
) -> bool {
    !edges_changed || !dead[from] && function.terminator(from).targets().any(|target| target == to)
}

/// Whether a load is from memory that no shader writes.
fn reads_constant_memory(pool: &Pool, function: &Function, load: &Inst) -> bool {
    use rspirv::spirv::{Decoration::NonWritable, StorageClass::PushConstant, StorageClass::Uniform};
    let chain = load.args[0].local().map(|id| &function[id]).filter(|inst| inst.is_access_chain());
    let Some(variable) = chain.map_or(load.args[0], |chain| chain.args[0]).global() else { return false };
    let is_block = pool.pointee(pool[variable].ty).is_some_and(|ty| pool.is_block(ty));
    load.args.len() == 1
        && (pool.decoration(pool[variable].decorations, NonWritable).is_some()
            || is_block && matches!(pool.storage_class(variable), Some(PushConstant | Uniform)))
}
