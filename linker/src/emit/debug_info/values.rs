//! What each number of each variable holds at each instruction of one function.
//!
//! A number that is bound in several places is known at the start of a block if all ways there agree. A debugger may
//! go by the latest `DebugValue` that ran, or, as RenderDoc does, by the latest in the module's order. So one is
//! written for each binding, and also wherever the latest in order would mislead. None is written out of its scope.

use super::flags::true_predecessors;
use super::scopes::{Description, Scope, Scopes};
use super::types::{Declared, Encoding, Types};
use super::{Debug, Writer};
use crate::binary::grammar;
use crate::ir::{Binding, BlockId, Cfg, Function, Held, InstId, Op, Pool, Variable, is_loop_header};
use index_vec::{IndexVec, index_vec};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::rc::Rc;

/// A position in [`Values::held`].
type Content = u32;
const UNKNOWN: Content = 0;

/// What a debugger is told of one part of a variable. [`Held::Stored`] is for a part that lives in memory.
#[derive(Clone)]
pub struct Shown {
    pub variable: u32,
    pub scope: Scope,
    pub path: Vec<u32>,
    pub size: u32,
    pub encoding: Encoding,
    pub held: Held,
}

struct Slot {
    shown: Shown,
    bindings: usize,
    /// Its place in a [`State`], if it has several bindings. Otherwise its binding, once that has been passed.
    changing: Option<usize>,
    only: Option<(BlockId, Content)>,
    is_fresh: bool,
    written: Content,
}

type State = Rc<Vec<Content>>;

#[derive(Default)]
pub struct Values {
    cfg: Option<Cfg>,
    held: IndexSet<Held, FxBuildHasher>,
    slots: Vec<Slot>,
    by_scope: IndexMap<Scope, Vec<usize>, FxBuildHasher>,
    /// Before each instruction: the slots that are bound, and to what.
    events: FxHashMap<InstId, Vec<(usize, Content)>>,
    /// At the start of each block.
    states: IndexVec<BlockId, State>,
    /// Where the writing is, and the scope for which nothing is left to tell.
    block: Option<BlockId>,
    state: State,
    settled: Option<Scope>,
}

/// One variable in one frame.
struct Instance {
    id: u32,
    scope: Scope,
    ty: Rc<Declared>,
}

fn declare(out: &mut Writer, scopes: &mut Scopes, types: &mut Types, variable: Variable) -> Option<Instance> {
    const IS_LOCAL: u32 = 4;
    let description = Description::of(out.declared.program, variable)?;
    let place = scopes.place_of(out, variable, &description)?;
    let ty = types.declare(out, variable.ty, place.file)?;
    let [source, line, column] = out.position(Some(place.file), (description.line, description.column));
    let mut operands =
        vec![out.string(&description.name), ty.id, source, line, column, place.scope.id, out.word(IS_LOCAL)];
    operands.extend((description.argument > 0).then(|| out.word(description.argument)));
    Some(Instance { id: out.share(Debug::DebugLocalVariable, &operands), scope: place.scope, ty })
}

/// Whether a value's part is a number with room for `size` bytes. Narrow integers may have been widened.
fn is_number(pool: &Pool, function: &Function, value: InstId, path: &[u32], size: u32) -> bool {
    let part = |ty, &index: &u32| pool.member_type(ty, index).filter(|_| Some(index) < pool.member_count(ty));
    grammar::shape(function[value].op).has_result
        && path
            .iter()
            .try_fold(function[value].ty, part)
            .is_some_and(|ty| pool.is_scalar(ty) && pool.extent(ty) >= size)
}

impl Values {
    pub fn new(out: &mut Writer, scopes: &mut Scopes, types: &mut Types, function: &Function) -> Self {
        let mut values = Self::default();
        if function.variables.is_empty() {
            return values;
        }
        let (pool, cfg) = (&out.declared.program.pool, Cfg::new(function));
        values.held.insert(Held::Unknown);
        let instance = |variable| Some((variable, declare(out, scopes, types, variable)?));
        let instances: FxHashMap<_, _> = function.variables.all().into_iter().filter_map(instance).collect();
        let mut numbered = FxHashMap::default();
        let mut bind = |values: &mut Self, before: InstId, shown: Shown| {
            let content = values.held.insert_full(shown.held.clone()).0 as Content;
            let key = (shown.variable, shown.scope, shown.path.clone());
            let slot = *numbered.entry(key).or_insert_with(|| values.add_slot(shown));
            values.slots[slot].bindings += 1;
            values.events.entry(before).or_default().push((slot, content));
        };

        for resident in &function.variables.residents {
            let memory = &function[resident.memory];
            if let Some(&Instance { id: variable, scope, ref ty }) = instances.get(&resident.variable)
                && memory.op == Op::Variable
                && function[Function::ENTRY].insts.contains(&resident.memory)
                && let Some(path) = pool.pointee(memory.ty).and_then(|holds| ty.part_like(pool, holds, resident.offset))
            {
                let (held, encoding) = (Held::Stored(resident.memory, Default::default()), Encoding::Unsigned);
                bind(&mut values, resident.memory, Shown { variable, scope, path, size: 0, encoding, held });
            }
        }
        // Blocks follow their dominators, so a value that is not yet here cannot reach the binding.
        let mut homes: IndexVec<InstId, Option<BlockId>> = index_vec![None; function.insts.len()];
        function.params.iter().for_each(|&param| homes[param] = Some(Function::ENTRY));
        for (block, insts) in function.blocks.iter_enumerated() {
            function.phis(block).for_each(|phi| homes[phi] = Some(block));
            for &id in &insts.insts {
                let bindings = function.variables.before(id).iter().cloned();
                for binding in bindings.flat_map(|binding| binding.in_words(pool, &function.insts)) {
                    let Some(instance) = instances.get(&binding.variable) else { continue };
                    let reaches = |value: InstId| homes[value].is_some_and(|home| cfg.dominates(home, block));
                    instance.shown(pool, function, &binding, reaches).for_each(|shown| bind(&mut values, id, shown));
                }
                homes[id] = Some(block);
            }
        }
        values.find_states(pool, function, &cfg);
        Self { cfg: Some(cfg), ..values }
    }

    fn add_slot(&mut self, shown: Shown) -> usize {
        self.by_scope.entry(shown.scope).or_default().push(self.slots.len());
        self.slots.push(Slot { shown, bindings: 0, changing: None, only: None, is_fresh: false, written: UNKNOWN });
        self.slots.len() - 1
    }

    fn find_states(&mut self, pool: &Pool, function: &Function, cfg: &Cfg) {
        let mut sizes = Vec::new();
        for slot in self.slots.iter_mut().filter(|slot| slot.bindings > 1) {
            slot.changing = Some(sizes.len());
            sizes.push(slot.shown.size);
        }
        self.states = index_vec![Rc::new(vec![UNKNOWN; sizes.len()]); function.blocks.len()];
        let mut ends: IndexVec<BlockId, Option<State>> = index_vec![None; function.blocks.len()];
        let (origins, homes) = (true_predecessors(pool, function), function.homes());
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (block, insts) in function.blocks.iter_enumerated() {
                let ways = cfg.predecessors[block].iter().filter_map(|&from| ends[from].as_ref());
                let mut state = ways.cloned().reduce(agree).unwrap_or_else(|| self.states[block].clone());
                if function.phis(block).next().is_some() && !is_loop_header(&cfg.predecessors, block) {
                    for (at, content) in Rc::make_mut(&mut state).iter_mut().enumerate().filter(|it| *it.1 == UNKNOWN) {
                        let held = |from: BlockId| Some(&self.held[ends[from].as_ref()?[at] as usize]);
                        let joined = joining_phi(pool, function, block, sizes[at], held);
                        *content = joined.map_or(UNKNOWN, |phi| self.held.insert_full(phi).0 as Content);
                    }
                }
                let true_ways = origins[block].iter().filter_map(|&from| ends[from].clone());
                if let Some(truth) = true_ways.reduce(agree).filter(|truth| *truth != state) {
                    for (content, &truth) in Rc::make_mut(&mut state).iter_mut().zip(truth.iter()) {
                        let is_out_of_reach = matches!(self.held[truth as usize], Held::Value(value, _) if homes[value] == block || !cfg.dominates(homes[value], block));
                        if *content == UNKNOWN && !is_out_of_reach {
                            *content = truth;
                        }
                    }
                }
                // A block only ever forgets, so this ends.
                if ends[block].is_some() {
                    state = agree(state, self.states[block].clone());
                }
                if ends[block].is_some() && state == self.states[block] {
                    continue;
                }
                self.states[block] = state.clone();
                for &(slot, content) in insts.insts.iter().filter_map(|id| self.events.get(id)).flatten() {
                    self.slots[slot].changing.into_iter().for_each(|at| Rc::make_mut(&mut state)[at] = content);
                }
                (ends[block], has_changed) = (Some(state), true);
            }
        }
    }

    /// Those that have variables.
    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.by_scope.keys().copied()
    }

    pub fn enter(&mut self, block: BlockId) {
        (self.block, self.settled) = (Some(block), None);
        self.state = self.states.get(block).cloned().unwrap_or_default();
    }

    /// Takes in the bindings before an instruction.
    pub fn reach(&mut self, id: InstId) {
        for &(slot, content) in self.events.get(&id).into_iter().flatten() {
            let slot = &mut self.slots[slot];
            match slot.changing {
                Some(at) => Rc::make_mut(&mut self.state)[at] = content,
                None => slot.only = self.block.map(|block| (block, content)),
            }
            (slot.is_fresh, self.settled) = (true, None);
        }
    }

    /// What a debugger must now be told of the variables that `scope` and the frames around it see.
    pub fn changes(&mut self, scopes: &Scopes, scope: Scope) -> Vec<Shown> {
        let mut changes = Vec::new();
        let (Some(cfg), Some(block), false) = (&self.cfg, self.block, self.settled.replace(scope) == Some(scope))
        else {
            return changes;
        };
        for &slot in scopes.outwards(scope).filter_map(|scope| self.by_scope.get(&scope)).flatten() {
            let slot = &mut self.slots[slot];
            let content = match (slot.changing, slot.only) {
                (Some(at), _) => self.state[at],
                (_, Some((home, content))) if cfg.dominates(home, block) => content,
                _ => continue,
            };
            if std::mem::take(&mut slot.is_fresh) && content != UNKNOWN || slot.written != content {
                slot.written = content;
                changes.push(Shown { held: self.held[content as usize].clone(), ..slot.shown.clone() });
            }
        }
        changes
    }
}

/// A phi that takes what each way into its block has `held`. Ways that only a panic takes give it nothing.
fn joining_phi<'a>(
    pool: &Pool,
    function: &Function,
    block: BlockId,
    size: u32,
    held: impl Fn(BlockId) -> Option<&'a Held>,
) -> Option<Held> {
    function.phis(block).find_map(|phi| {
        let ways = || function[phi].incoming().filter(|&(value, _)| !pool.is_undefined(value));
        let path = match held(ways().next()?.1)? {
            Held::Value(_, path) => path.clone(),
            Held::Bits(_) => Default::default(),
            _ => return None,
        };
        let takes = |(value, from)| {
            held(from).is_some_and(|held| *held != Held::Unknown && *held == Held::of(pool, value, path.clone()))
        };
        (ways().all(takes) && is_number(pool, function, phi, &path, size)).then_some(Held::Value(phi, path))
    })
}

fn agree(mut state: State, other: State) -> State {
    if state != other {
        let differing = Rc::make_mut(&mut state).iter_mut().zip(other.iter()).filter(|(own, other)| own != other);
        differing.for_each(|(own, _)| *own = UNKNOWN);
    }
    state
}

impl Instance {
    /// What a binding makes of each number that it overlaps.
    fn shown(
        &self,
        pool: &Pool,
        function: &Function,
        binding: &Binding,
        reaches: impl Fn(InstId) -> bool,
    ) -> impl Iterator<Item = Shown> {
        let bytes = |offset: u32, size: u32| (u64::from(offset), u64::from(offset) + u64::from(size));
        let (start, end) = bytes(binding.offset, binding.size);
        self.ty.numbers.iter().filter_map(move |number| {
            let (from, to) = Some(bytes(number.offset, number.size)).filter(|&(from, to)| from < end && start < to)?;
            let held = match &binding.held {
                Held::Bits(bits) if start <= from && to <= end && end - start <= 8 => {
                    Held::Bits(bits >> (8 * (from - start)) & u64::MAX >> (64 - 8 * number.size))
                }
                Held::Value(value, path)
                    if (from, to) == (start, end)
                        && reaches(*value)
                        && is_number(pool, function, *value, path, number.size) =>
                {
                    binding.held.clone()
                }
                _ => Held::Unknown,
            };
            let (size, encoding, path) = (number.size, number.encoding, number.path.clone());
            Some(Shown { variable: self.id, scope: self.scope, path, size, encoding, held })
        })
    }
}
