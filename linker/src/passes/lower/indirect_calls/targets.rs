//! Finds which functions each indirect call can reach, and with that which functions are live.
//!
//! Both grow together from the entry points. Live code takes addresses and makes indirect calls, and a function
//! comes alive when such a call has its signature and can have got its address.
//!
//! A constant decorated `Restrict` is a vtable. A function's address leaves it only to be called, by a load at
//! a constant offset from its start. So what lies at one offset is no target for the calls that load from another.

use crate::ir::{Function, FunctionId, GlobalId, InstId, Op, Operand, Pool, Program, Step, Traits};
use indexmap::{IndexMap, IndexSet};
use rspirv::spirv::Decoration;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

type Ordered<T> = IndexSet<T, FxBuildHasher>;
type Signature = Vec<GlobalId>;

/// Where an address is kept, or where a call may have got its address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// In no vtable. Any call may get such an address.
    Free,
    /// At this offset in a vtable.
    Slot(u32),
    Anywhere,
}

/// All that the targets of a call depend on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Kind(Signature, Source);

#[derive(Default)]
pub struct Calls {
    pub count: usize,
    pub targets: Ordered<FunctionId>,
}

/// Every list is in order of discovery, which the order of inputs has no part in.
#[derive(Default)]
pub struct Targets {
    pub live: Ordered<FunctionId>,
    /// The functions whose addresses live code takes.
    pub taken: Ordered<FunctionId>,
    pub calls: IndexMap<Kind, Calls, FxBuildHasher>,
    by_signature: FxHashMap<Signature, Group>,
    seen: FxHashSet<GlobalId>,
}

#[derive(Default)]
struct Group {
    addresses: Ordered<(FunctionId, Source)>,
    /// Positions in [`Targets::calls`].
    calls: Vec<(usize, Source)>,
}

impl Source {
    fn of(pool: &Pool, function: &Function, address: Operand) -> Self {
        let definition = |value: Operand| value.local().map(|id| &function[id]);
        let is_choice = |op| matches!(op, Op::Phi | Op::Select | Op::CopyObject | Op::Bitcast);
        match definition(address) {
            Some(load) if load.op == Op::Load => match definition(load.args[0]).map(|from| (from, from.step(pool))) {
                Some((_, Some((_, Step::Field(offset))))) => Self::Slot(offset),
                Some((from, None)) if !is_choice(from.op) => Self::Slot(0),
                _ => Self::Anywhere,
            },
            Some(inst) if is_choice(inst.op) => Self::Anywhere,
            _ => Self::Free,
        }
    }

    fn supplies(self, call: Self) -> bool {
        self == Self::Free || call == Self::Anywhere || self == call
    }
}

impl Kind {
    /// `None` for all but an indirect call.
    pub fn of(pool: &Pool, function: &Function, id: InstId) -> Option<Self> {
        let &address = function[id].args.first().filter(|_| function[id].op == Op::FunctionPointerCallINTEL)?;
        Some(Self(function.signature_of_call(pool, id), Source::of(pool, function, address)))
    }

    pub fn signature(&self) -> &[GlobalId] {
        &self.0
    }
}

pub fn signature(function: &Function) -> Signature {
    [function.result].into_iter().chain(function.params.iter().map(|&param| function[param].ty)).collect()
}

impl Targets {
    pub fn new(program: &Program) -> Self {
        let mut targets = Self { live: program.entry_functions().into_iter().collect(), ..Self::default() };
        let mut next = 0;
        while let Some(&id) = targets.live.get_index(next) {
            next += 1;
            let function = &program.functions[id];
            targets.live.extend(function.calls().map(|(_, callee)| callee));
            targets.add_constants(program, function);
            function
                .body()
                .filter_map(|id| Kind::of(&program.pool, function, id))
                .for_each(|kind| targets.add_call(kind));
        }
        targets
    }

    fn add_constants(&mut self, program: &Program, function: &Function) {
        let pool = &program.pool;
        let holds_functions = |&id: &GlobalId| pool.has(id, Traits::FUNCTION);
        let mut worklist: Vec<_> = function.globals().filter(holds_functions).map(|id| (id, Source::Free)).collect();
        worklist.reverse();
        while let Some((id, source)) = worklist.pop() {
            match (pool.function_at(id), source) {
                (Some(function), _) => self.add_address(program, function, source),
                (None, Source::Slot(start)) if pool[id].op == Op::ConstantComposite => {
                    for (member, part) in pool.laid_out(pool[id].ty).into_iter().zip(&pool[id].args).rev() {
                        let slot = Source::Slot(start.wrapping_add(member.offset));
                        worklist.extend(part.global().filter(holds_functions).map(|part| (part, slot)));
                    }
                }
                _ if self.seen.insert(id) => {
                    let is_vtable = pool.decoration(pool[id].decorations, Decoration::Restrict).is_some()
                        && pool.constant_behind(id.into()).is_some();
                    let source = if is_vtable { Source::Slot(0) } else { Source::Free };
                    let parts = pool[id].args.iter().rev().filter_map(|arg| arg.global());
                    worklist.extend(parts.filter(holds_functions).map(|part| (part, source)));
                }
                _ => {}
            }
        }
    }

    fn add_address(&mut self, program: &Program, function: FunctionId, source: Source) {
        self.taken.insert(function);
        let group = self.by_signature.entry(signature(&program.functions[function])).or_default();
        if group.addresses.insert((function, source)) {
            for &(position, _) in group.calls.iter().filter(|&&(_, call)| source.supplies(call)) {
                self.calls[position].targets.insert(function);
                self.live.insert(function);
            }
        }
    }

    fn add_call(&mut self, kind: Kind) {
        let (group, call) = (self.by_signature.entry(kind.0.clone()).or_default(), kind.1);
        let position = self.calls.len();
        let calls = self.calls.entry(kind).or_default();
        calls.count += 1;
        if calls.count == 1 {
            group.calls.push((position, call));
            let supplied = group.addresses.iter().filter(|(_, source)| source.supplies(call));
            calls.targets.extend(supplied.map(|&(function, _)| function));
            self.live.extend(&calls.targets);
        }
    }
}
