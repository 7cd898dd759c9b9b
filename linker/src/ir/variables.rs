//! What the source's named variables hold, for a debugger.
//!
//! It lies beside the code, and is no use of any value, so the code is the same with it and without. A [`Binding`]
//! takes effect before some instruction. If that goes, the binding moves on to the next. If its value goes, it is
//! traced to one that stays, or else says that the variable is unknown. A pass that knows nothing of this at worst
//! loses bindings, or leaves them where their values do not reach, which `emit` checks.

use super::{BlockId, Function, GlobalId, Inst, InstId, Loc, Op, Operand, Pool, Text, Traits};
use index_vec::IndexVec;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// A value with more numbers than this is followed only while it is in memory.
const MAX_NUMBERS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable {
    /// This and the type are the front end's JSON, which only `emit` reads.
    pub description: Text,
    pub ty: Text,
    /// Where its function was written, and the calls at which that was inlined.
    pub function: Loc,
}

/// Indices into nested composites, outermost first.
pub type Path = SmallVec<[u32; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Held {
    Unknown,
    Bits(u64),
    Value(InstId, Path),
    /// What an `OpVariable` has at that point. It lasts only until `promote`.
    Stored(InstId, Path),
}

/// Some bytes of a variable, which are one number if they are known.
#[derive(Clone, Debug)]
pub struct Binding {
    pub variable: Variable,
    pub offset: u32,
    pub size: u32,
    pub held: Held,
}

/// Throughout a function, an `OpVariable` holds a variable's bytes from `offset` on.
#[derive(Clone, Copy, Debug)]
pub struct Resident {
    pub variable: Variable,
    pub offset: u32,
    pub memory: InstId,
}

#[derive(Clone, Debug, Default)]
pub struct Variables {
    before: FxHashMap<InstId, Vec<Binding>>,
    pub residents: Vec<Resident>,
}

impl Variable {
    /// Bindings for each number in `value`, which has the type `ty` and lies at `offset`.
    pub fn bind(self, pool: &Pool, offset: u32, ty: GlobalId, value: Operand) -> Vec<Binding> {
        let mut numbers = Vec::new();
        if find_numbers(pool, ty, offset, &mut Path::new(), &mut numbers).is_none() {
            return vec![Binding { variable: self, offset, size: pool.extent(ty), held: Held::Unknown }];
        }
        let bind = |(offset, size, path)| Binding { variable: self, offset, size, held: Held::of(pool, value, path) };
        numbers.into_iter().map(bind).collect()
    }
}

/// Collects offsets, sizes and paths. Fails if there are too many, or the offsets have been erased.
fn find_numbers(pool: &Pool, ty: GlobalId, at: u32, path: &mut Path, found: &mut Vec<(u32, u32, Path)>) -> Option<()> {
    match pool[ty].op {
        Op::TypeBool | Op::TypeInt | Op::TypeFloat => found.push((at, pool.extent(ty), path.clone())),
        op @ (Op::TypeVector | Op::TypeStruct | Op::TypeArray) => {
            let has_offsets = op == Op::TypeVector || pool.decorations_have(pool[ty].decorations, Traits::LAYOUT);
            (has_offsets && pool.member_count(ty)? as usize <= MAX_NUMBERS).then_some(())?;
            for member in pool.laid_out(ty) {
                path.push(member.index);
                find_numbers(pool, member.ty, at.checked_add(member.offset)?, path, found)?;
                path.pop();
            }
        }
        _ => {}
    }
    (found.len() <= MAX_NUMBERS).then_some(())
}

impl Held {
    pub fn of(pool: &Pool, mut value: Operand, path: Path) -> Self {
        let mut indices = path.iter();
        while let Operand::Global(id) = value {
            match (pool[id].op, indices.next()) {
                (Op::ConstantComposite, Some(&index)) if let Some(&part) = pool[id].args.get(index as usize) => {
                    value = part
                }
                (Op::ConstantNull, _) | (Op::Constant | Op::ConstantTrue | Op::ConstantFalse, None) => {
                    return pool.constant_bits(value).map_or(Self::Unknown, Self::Bits);
                }
                _ => return Self::Unknown,
            }
        }
        value.local().map_or(Self::Unknown, |id| Self::Value(id, path))
    }

    fn renumber(&mut self, new: impl Fn(InstId) -> InstId) {
        if let Self::Value(id, _) | Self::Stored(id, _) = self {
            *id = new(*id);
        }
    }
}

/// Follows a binding's value back through copies, and through what only moves bits, to one that `stays`.
fn trace(pool: &Pool, insts: &IndexVec<InstId, Inst>, held: &mut Held, stays: impl Fn(InstId) -> bool) {
    // Nothing checks the code that never runs, in which copies may go round in a circle.
    let mut steps = 0..insts.len();
    while let Held::Value(id, path) = held
        && !stays(*id)
    {
        let (inst, mut path) = (&insts[*id], std::mem::take(path));
        let indices = |from: usize| inst.args[from..].iter().filter_map(|index| index.literal());
        let shape = |ty: GlobalId| (pool.member_count(ty), pool.extent(ty), pool.has(ty, Traits::ADDRESS));
        let source = match (inst.op, &inst.args[..]) {
            (Op::CopyObject, &[value]) => Some(value),
            (Op::Bitcast, &[Operand::Local(value)]) if shape(inst.ty) == shape(insts[value].ty) => Some(value.into()),
            (Op::CompositeExtract, &[whole, ..]) => {
                path.insert_many(0, indices(1));
                Some(whole)
            }
            (Op::CompositeConstruct, parts)
                if !path.is_empty() && pool.member_count(inst.ty) == Some(parts.len() as u32) =>
            {
                parts.get(path.remove(0) as usize).copied()
            }
            (Op::CompositeInsert, &[part, whole, ..]) if path.len() >= indices(2).count() => {
                let is_inserted = indices(2).zip(&path).all(|(a, &b)| a == b);
                path.drain(..if is_inserted { indices(2).count() } else { 0 });
                Some(if is_inserted { part } else { whole })
            }
            _ => None,
        };
        *held = steps.next().and(source).map_or(Held::Unknown, |value| Held::of(pool, value, path));
    }
}

impl Binding {
    fn unknown(self) -> Self {
        Self { held: Held::Unknown, ..self }
    }

    /// A wide integer may have become a vector of words.
    pub fn in_words(self, pool: &Pool, insts: &IndexVec<InstId, Inst>) -> SmallVec<[Self; 1]> {
        if let (Held::Value(id, path), 8 | 16) = (&self.held, self.size)
            && let Some(ty) = path.iter().try_fold(insts[*id].ty, |ty, &index| pool.member_type(ty, index))
            && pool[ty].op == Op::TypeVector
        {
            let word = |index: u32| {
                let held = Held::Value(*id, path.iter().copied().chain([index]).collect());
                Self { variable: self.variable, offset: self.offset.saturating_add(4 * index), size: 4, held }
            };
            return (0..self.size / 4).map(word).collect();
        }
        [self].into()
    }
}

impl Variables {
    pub fn is_empty(&self) -> bool {
        self.before.is_empty() && self.residents.is_empty()
    }

    pub fn before(&self, id: InstId) -> &[Binding] {
        self.before.get(&id).map_or(&[], Vec::as_slice)
    }

    /// Those that are ever known, in an order that the code decides.
    pub fn all(&self) -> IndexSet<Variable, FxBuildHasher> {
        let mut lists = Vec::from_iter(&self.before);
        lists.sort_unstable_by_key(|list| list.0);
        let known = lists.into_iter().flat_map(|list| list.1).filter(|binding| binding.held != Held::Unknown);
        known.map(|binding| binding.variable).chain(self.residents.iter().map(|resident| resident.variable)).collect()
    }

    pub fn take(&mut self, id: InstId) -> Vec<Binding> {
        if self.before.is_empty() { Vec::new() } else { self.before.remove(&id).unwrap_or_default() }
    }

    /// Puts bindings ahead of those that the instruction has.
    pub fn prepend(&mut self, id: InstId, mut bindings: Vec<Binding>) {
        if !bindings.is_empty() {
            bindings.append(&mut self.take(id));
            self.before.insert(id, bindings);
        }
    }

    pub fn append(&mut self, id: InstId, bindings: Vec<Binding>) {
        if !bindings.is_empty() {
            self.before.entry(id).or_default().extend(bindings);
        }
    }

    /// For instructions that run one after another, of which some are about to go.
    pub fn move_on(&mut self, run: impl IntoIterator<Item = InstId>, stays: impl Fn(InstId) -> bool) {
        if self.before.is_empty() {
            return;
        }
        let mut carried = Vec::new();
        for id in run {
            match stays(id) {
                true => self.prepend(id, std::mem::take(&mut carried)),
                false => carried.append(&mut self.take(id)),
            }
        }
    }

    /// For an arm that moves in front of `branch`, after which it is not known whether its assignments happened.
    pub fn speculate(&mut self, arm: &[InstId], branch: InstId) {
        let mut bindings = self.take(branch);
        bindings.extend(arm.iter().flat_map(|&id| self.take(id)).map(Binding::unknown));
        self.append(if arm.len() > 1 { arm[0] } else { branch }, bindings);
    }

    /// Gives copies of instructions the bindings of their originals.
    pub fn copy(&mut self, copies: &FxHashMap<InstId, InstId>) {
        for (original, &copy) in copies {
            let mut bindings = self.before(*original).to_vec();
            bindings.iter_mut().for_each(|binding| binding.held.renumber(|id| *copies.get(&id).unwrap_or(&id)));
            self.append(copy, bindings);
        }
    }

    /// Takes on those of a callee whose instructions were appended from `first` on.
    pub fn inline(&mut self, callee: &Self, first: usize, mut inlined: impl FnMut(Loc) -> Loc) {
        for (&id, bindings) in &callee.before {
            let mut bindings = bindings.clone();
            for binding in &mut bindings {
                binding.variable.function = inlined(binding.variable.function);
                binding.held.renumber(|id| id + first);
            }
            self.append(id + first, bindings);
        }
        self.residents.extend(callee.residents.iter().map(|&Resident { variable, offset, memory }| {
            let variable = Variable { function: inlined(variable.function), ..variable };
            Resident { variable, offset, memory: memory + first }
        }));
    }

    /// Adds a resident for each part, given with its offset, that some memory was split into.
    pub fn split(&mut self, parts: impl Fn(InstId) -> Vec<(u32, InstId)>) {
        for Resident { variable, offset, memory } in self.residents.clone() {
            let resident = |(start, memory)| Resident { variable, offset: offset.saturating_add(start), memory };
            self.residents.extend(parts(memory).into_iter().map(resident));
        }
    }

    /// Has `promote` say what each [`Held::Stored`] before an instruction is.
    pub fn load(&mut self, pool: &Pool, id: InstId, mut stored: impl FnMut(InstId) -> Option<Operand>) {
        for Binding { held, .. } in self.before.get_mut(&id).into_iter().flatten() {
            if let Held::Stored(memory, path) = held {
                *held = stored(*memory).map_or(Held::Unknown, |value| Held::of(pool, value, path.clone()));
            }
        }
    }

    /// Drops what tells nothing: a binding that the next overrides, and a variable that is never known.
    pub fn prune(&mut self) {
        let (known, mut seen) = (self.all(), FxHashSet::default());
        self.before.retain(|_, bindings| {
            seen.clear();
            bindings.reverse();
            bindings.retain(|it| known.contains(&it.variable) && seen.insert((it.variable, it.offset, it.size)));
            bindings.reverse();
            !bindings.is_empty()
        });
    }
}

impl Function {
    /// For values that now pass through these `OpVariable`s.
    pub fn spill_bindings(&mut self, pool: &Pool, memory: &FxHashMap<InstId, InstId>) {
        let insts = &self.insts;
        for Binding { held, .. } in self.variables.before.values_mut().flatten() {
            trace(pool, insts, held, |id| memory.contains_key(&id) || insts[id].op != Op::CopyObject);
            if let Held::Value(id, path) = held
                && let Some(&memory) = memory.get(id)
            {
                *held = Held::Stored(memory, path.clone());
            }
        }
    }

    /// For a block that only goes on to `target`, which may have other ways in.
    pub fn skip_bindings(&mut self, block: BlockId, target: BlockId, is_only_way: bool) {
        let bindings = self.bindings_in(block).into_iter().map(|it| if is_only_way { it } else { it.unknown() });
        self.variables.prepend(self.blocks[target].insts[0], bindings.collect());
    }

    /// All bindings of a block, in order.
    pub fn bindings_in(&self, block: BlockId) -> Vec<Binding> {
        self[block].insts.iter().flat_map(|&id| self.variables.before(id)).cloned().collect()
    }

    /// The first half of `sweep`'s job: leaves no binding at an instruction that is not `live`, or with such a value.
    pub(super) fn settle_bindings(&mut self, pool: &Pool, live: &IndexVec<InstId, bool>) {
        let Self { variables, insts, blocks, .. } = self;
        // Passes move these two kinds about.
        let is_fixed = |id: InstId| live[id] && !matches!(insts[id].op, Op::Phi | Op::Variable);
        blocks.iter().for_each(|block| variables.move_on(block.insts.iter().copied(), is_fixed));
        variables.before.retain(|&id, _| live[id]);
        variables.residents.retain(|resident| live[resident.memory] && insts[resident.memory].op == Op::Variable);
        for bindings in variables.before.values_mut() {
            if bindings.iter().any(|binding| binding.size > 4) {
                *bindings = bindings.drain(..).flat_map(|binding| binding.in_words(pool, insts)).collect();
            }
            for Binding { held, .. } in bindings {
                if let Held::Stored(..) = held {
                    *held = Held::Unknown;
                }
                trace(pool, insts, held, |id| live[id]);
            }
        }
    }

    pub(super) fn renumber_bindings(&mut self, new: &IndexVec<InstId, InstId>) {
        let Variables { before, residents } = &mut self.variables;
        before.values_mut().flatten().for_each(|binding| binding.held.renumber(|id| new[id]));
        *before = before.drain().map(|(id, bindings)| (new[id], bindings)).collect();
        residents.iter_mut().for_each(|resident| resident.memory = new[resident.memory]);
    }
}
