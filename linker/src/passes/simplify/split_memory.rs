//! Splits variables that are reached through addresses into a variable per slot, whatever types the accesses have.
//!
//! The accesses at constant offsets decide the slots: one that overlaps no other keeps its type, and the others are
//! taken apart down to scalars and cut at each other's ends. An array that is indexed at run time, or that escapes
//! as a slice, becomes a region: a variable of its own that is still reached through addresses. Any other address
//! that escapes can reach the whole variable, which then stays as it is.

use super::addresses::constant_distance;
use crate::ir::{Builder, Function, GlobalId, Inst, InstId, Op, Operand, Pool, Step, operands, rewrite};
use index_vec::{IndexVec, index_vec};

/// A longer array is not taken apart, but becomes a region.
const MAX_SPLIT_ELEMENTS: u32 = 64;

type Range = (u32, u32);
const EVERYTHING: Range = (0, u32::MAX);

#[derive(Clone, Copy)]
struct Derived {
    variable: usize,
    /// `None` after a step that is not constant.
    offset: Option<u32>,
    /// What it cannot leave, whatever is done with it.
    confined: Range,
    /// What it is known to point into.
    reach: Range,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Slot {
    start: u32,
    end: u32,
    ty: GlobalId,
    is_region: bool,
}

#[derive(Default)]
struct Variable {
    ty: Option<GlobalId>,
    accesses: Vec<Slot>,
    pinned: Vec<Range>,
    has_addresses: bool,
    is_read: bool,
    /// In order, with the variable for each once it is used. `None` if the variable stays whole.
    slots: Option<Vec<(Slot, Option<InstId>)>>,
}

struct Splitter {
    variables: Vec<Variable>,
    derived: IndexVec<InstId, Option<Derived>>,
    made: Vec<InstId>,
}

pub fn split_memory(pool: &mut Pool, function: &mut Function) {
    if !function.insts.iter().any(|inst| inst.op == Op::UntypedAccessChainKHR) {
        return;
    }
    let mut splitter =
        Splitter { variables: Vec::new(), derived: index_vec![None; function.insts.len()], made: Vec::new() };
    splitter.survey(pool, function);
    for variable in splitter.variables.iter_mut().filter(|variable| variable.has_addresses) {
        variable.slots = variable.plan(pool).map(|slots| slots.into_iter().map(|slot| (slot, None)).collect());
    }
    if splitter.variables.iter().any(|variable| variable.slots.is_some()) {
        rewrite(pool, function, |builder, id| splitter.visit(builder, id));
        function.variables.split(|memory| splitter.parts(memory));
        function.declare(splitter.made);
    }
}

fn is_access(inst: &Inst) -> bool {
    matches!(inst.op, Op::Load | Op::Store)
}

fn span(start: u32, stride: u32, count: u32) -> Range {
    (start, start.saturating_add(stride.saturating_mul(count)))
}

impl Splitter {
    fn of(&self, pointer: Operand) -> Option<Derived> {
        *self.derived.get(pointer.local()?)?
    }

    fn of_split(&self, pointer: Operand) -> Option<Derived> {
        self.of(pointer).filter(|derived| self.variables[derived.variable].slots.is_some())
    }

    /// The variables that one has become, with their offsets.
    fn parts(&self, variable: InstId) -> Vec<(u32, InstId)> {
        let slots = self.of(variable.into()).and_then(|derived| self.variables[derived.variable].slots.as_ref());
        slots.into_iter().flatten().filter_map(|&(slot, made)| Some((slot.start, made?))).collect()
    }

    fn survey(&mut self, pool: &Pool, function: &mut Function) {
        let body: Vec<_> = function.body().collect();
        for &id in &body {
            function.resolve_args(id);
            let inst = &function[id];
            if inst.is_plain(Op::Variable) {
                let variable = self.variables.len();
                self.derived[id] = Some(Derived { variable, offset: Some(0), confined: EVERYTHING, reach: EVERYTHING });
                self.variables.push(Variable { ty: pool.pointee(inst.ty), ..Variable::default() });
            } else if let Some((base, step)) = inst.step(pool)
                && let Some(base) = self.of(base)
            {
                self.variables[base.variable].has_addresses = true;
                self.derived[id] = Some(base.after(pool, step));
            }
        }
        for inst in body.iter().filter(|&&id| self.derived[id].is_none()).map(|&id| &function[id]) {
            for (position, &arg) in inst.args.iter().enumerate().filter(|_| !inst.is_plain(Op::CopyObject)) {
                let Some(derived) = arg.local().and_then(|used| self.derived[used]) else { continue };
                let (variable, is_accessed) = (&mut self.variables[derived.variable], is_access(inst) && position == 0);
                variable.is_read |= !is_accessed || inst.op == Op::Load;
                match derived.offset {
                    Some(start) if is_accessed => {
                        let ty = if inst.op == Op::Load { inst.ty } else { function.type_of(pool, inst.args[1]) };
                        variable.accesses.push(Slot::new(pool, start, ty));
                    }
                    _ => variable.pinned.push(if is_accessed { derived.reach } else { derived.confined }),
                }
            }
        }
    }

    fn visit(&mut self, builder: &mut Builder, id: InstId) {
        let inst = builder.function[id].clone();
        if let Some((base, step)) = inst.step(builder.pool)
            && let Some(from @ Derived { offset: Some(offset), confined: EVERYTHING, .. }) = self.of_split(base)
            && let Some(own) = self.derived[id].filter(|own| own.reach != EVERYTHING)
            && let Some(address) = self.address_in_region(builder, from.variable, own.reach.0, offset)
        {
            let (op, args) = step.encode(builder.pool, address);
            builder.function[id].change(op, args);
        } else if let Some(derived) =
            inst.args.first().and_then(|&pointer| self.of_split(pointer)).filter(|_| is_access(&inst))
        {
            match derived.offset {
                _ if !self.variables[derived.variable].is_read => return,
                Some(offset) if inst.op == Op::Store => {
                    return self.store(builder, derived.variable, offset, inst.args[1]);
                }
                Some(offset) => {
                    let value = self.load(builder, derived.variable, offset, inst.ty);
                    builder.function.replace(id, value);
                }
                None => {}
            }
        }
        builder.place(id);
    }

    /// The slots that overlap a range.
    fn slots(&self, variable: usize, (start, end): Range) -> Vec<(usize, Slot)> {
        let slots = self.variables[variable].slots.as_deref().unwrap_or_default();
        let first = slots.partition_point(|(slot, _)| slot.end <= start);
        (first..)
            .zip(&slots[first..])
            .map(|(at, (slot, _))| (at, *slot))
            .take_while(|(_, slot)| slot.start < end)
            .collect()
    }

    fn variable(&mut self, builder: &mut Builder, variable: usize, position: usize) -> Operand {
        let (slot, made) = &mut self.variables[variable].slots.as_mut().expect("the variable is split")[position];
        let id = made.get_or_insert_with(|| {
            self.made.push(builder.function.new_variable(builder.pool, slot.ty, builder.loc));
            self.made[self.made.len() - 1]
        });
        (*id).into()
    }

    fn address_in_region(
        &mut self,
        builder: &mut Builder,
        variable: usize,
        inside: u32,
        offset: u32,
    ) -> Option<Operand> {
        let &(position, region) =
            self.slots(variable, (inside, inside.saturating_add(1))).first().filter(|found| found.1.is_region)?;
        let variable = self.variable(builder, variable, position);
        Some(builder.step(variable, Step::Field(offset.wrapping_sub(region.start))))
    }

    /// Where a value lies, if it need not be taken apart or put together.
    fn whole(&mut self, builder: &mut Builder, variable: usize, access: Slot) -> Option<Operand> {
        let &[(position, slot)] = &self.slots(variable, (access.start, access.end))[..] else { return None };
        if slot.is_region && slot.start <= access.start && access.end <= slot.end {
            return self.address_in_region(builder, variable, access.start, access.start);
        }
        (slot == access).then(|| self.variable(builder, variable, position))
    }

    fn load(&mut self, builder: &mut Builder, variable: usize, offset: u32, ty: GlobalId) -> Operand {
        let access = Slot::new(builder.pool, offset, ty);
        if let Some(pointer) = self.whole(builder, variable, access) {
            return builder.value(Op::Load, ty, operands![pointer]);
        }
        if builder.pool.is_aggregate(ty) {
            let members = builder.pool.laid_out(ty).into_iter();
            let parts = members.map(|member| self.load(builder, variable, offset + member.offset, member.ty)).collect();
            return builder.value(Op::CompositeConstruct, ty, parts);
        }
        let mut pieces = Vec::new();
        for (position, slot) in self.slots(variable, (access.start, access.end)) {
            let pointer = self.variable(builder, variable, position);
            pieces.push((slot.start - offset, builder.value(Op::Load, slot.ty, operands![pointer])));
        }
        builder.join_pieces(&pieces, ty)
    }

    fn store(&mut self, builder: &mut Builder, variable: usize, offset: u32, value: Operand) {
        let access = Slot::new(builder.pool, offset, builder.type_of(value));
        if let Some(pointer) = self.whole(builder, variable, access) {
            return builder.statement(Op::Store, operands![pointer, value]);
        }
        if builder.pool.is_aggregate(access.ty) {
            for member in builder.pool.laid_out(access.ty) {
                let part = builder.value(Op::CompositeExtract, member.ty, operands![value, member.index]);
                self.store(builder, variable, offset + member.offset, part);
            }
            return;
        }
        for (position, slot) in self.slots(variable, (access.start, access.end)) {
            let (pointer, piece) =
                (self.variable(builder, variable, position), builder.piece_of(value, slot.start - offset, slot.ty));
            builder.statement(Op::Store, operands![pointer, piece]);
        }
    }
}

impl Derived {
    fn after(self, pool: &Pool, step: Step) -> Self {
        let offset =
            self.offset.zip(constant_distance(pool, step)).map(|(offset, distance)| offset.wrapping_add(distance));
        let is_free = self.confined == EVERYTHING;
        match (step, self.offset) {
            (Step::Within { count, stride }, Some(start))
                if is_free && let Some(count @ 1..) = pool.index_value(count) =>
            {
                let range = span(start, stride, count);
                Self { confined: range, reach: range, ..self }
            }
            (Step::Index { stride, count, .. }, Some(start)) if is_free && offset.is_none() => {
                Self { offset, reach: span(start, stride, count), ..self }
            }
            (Step::Offset { .. } | Step::Enter, _) => Self { offset, reach: self.confined, ..self },
            _ => Self { offset, ..self },
        }
    }
}

impl Slot {
    fn new(pool: &Pool, start: u32, ty: GlobalId) -> Self {
        Self { start, end: start.saturating_add(pool.extent(ty)), ty, is_region: false }
    }

    /// The smallest part of a type that has all of a range, with the padding after it.
    fn region(pool: &Pool, ty: GlobalId, (start, end): Range) -> Option<Self> {
        let mut region = Self { start: 0, end: u32::MAX, ty, is_region: true };
        while let Some(member) = pool.member_at(region.ty, start - region.start) {
            let next = match pool.element_type(region.ty) {
                Some(_) => Some(member.offset + pool.stride(region.ty)),
                None => {
                    pool.laid_out(region.ty).iter().map(|other| other.offset).filter(|&at| at > member.offset).min()
                }
            };
            let limit = next.map_or(region.end, |next| region.start + next);
            // Code may count on the alignment that the whole gives to a part.
            if end > limit || !(region.start + member.offset).is_multiple_of(4) {
                break;
            }
            region = Self { start: region.start + member.offset, end: limit, ty: member.ty, is_region: true };
        }
        (region.ty != ty).then_some(region)
    }
}

impl Variable {
    fn plan(&mut self, pool: &mut Pool) -> Option<Vec<Slot>> {
        if !self.is_read {
            return Some(Vec::new());
        }
        self.accesses.sort_unstable();
        self.accesses.dedup();
        loop {
            self.pinned.sort_unstable();
            self.pinned.dedup();
            (!self.pinned.contains(&EVERYTHING)).then_some(())?;
            let regions = self.pinned.iter().map(|&range| Slot::region(pool, self.ty?, range));
            let mut regions: Vec<_> = regions.collect::<Option<_>>()?;
            // Parts of one type are nested or apart.
            regions.sort_unstable_by_key(|region| (region.start, u32::MAX - region.end));
            regions.dedup_by(|inner, outer| inner.end <= outer.end);
            match partition(pool, [regions, self.accesses.clone()].concat()) {
                Ok(slots) => return Some(slots),
                Err(range) if self.pinned.contains(&range) => return None,
                Err(range) => self.pinned.push(range),
            }
        }
    }
}

/// Slots that do not overlap, in order. Fails with a range that has to be a region.
fn partition(pool: &mut Pool, parts: Vec<Slot>) -> Result<Vec<Slot>, Range> {
    let (mut slots, mut worklist) = (Vec::new(), vec![parts]);
    while let Some(mut parts) = worklist.pop() {
        parts.sort_unstable();
        parts.dedup();
        let mut rest = &parts[..];
        while let Some(first) = rest.first() {
            let mut end = first.end;
            let overlapping = rest[1..]
                .iter()
                .take_while(|part| {
                    part.start < end && {
                        end = end.max(part.end);
                        true
                    }
                })
                .count();
            let cluster = rest.split_off(..=overlapping).unwrap_or_default();
            let regions = || cluster.iter().filter(|part| part.is_region);
            let is_loose = |part: &&Slot| !regions().any(|region| region.start <= part.start && part.end <= region.end);
            // A struct goes before the vector that fills it, which may then stay whole.
            let rank = |part: &Slot| (part.end - part.start, pool[part.ty].op != Op::TypeVector);
            let largest = cluster.iter().filter(is_loose).filter(|part| pool.is_aggregate(part.ty)).map(rank).max();
            if cluster.len() == 1 {
                slots.push(*first);
            } else if !cluster.iter().any(|part| is_loose(&part)) {
                slots.extend(regions());
            } else if largest.is_some() {
                let mut finer: Vec<_> = regions().copied().collect();
                for part in cluster.iter().filter(is_loose) {
                    if !pool.is_aggregate(part.ty) || Some(rank(part)) != largest {
                        finer.push(*part);
                    } else if pool[part.ty].op == Op::TypeStruct
                        || pool.member_count(part.ty).is_some_and(|count| count <= MAX_SPLIT_ELEMENTS)
                    {
                        let members = pool.laid_out(part.ty).into_iter();
                        finer.extend(
                            members.map(|member| Slot::new(pool, part.start.saturating_add(member.offset), member.ty)),
                        );
                    } else {
                        return Err((part.start, part.end));
                    }
                }
                worklist.push(finer);
            } else if regions().next().is_none() && cluster.iter().all(|part| pool.has_bits(part.ty)) {
                cut_scalars(pool, cluster, &mut slots);
            } else {
                return Err((first.start, end));
            }
        }
    }
    slots.retain(|slot| slot.start < slot.end);
    slots.sort_unstable();
    Ok(slots)
}

fn cut_scalars(pool: &mut Pool, scalars: &[Slot], slots: &mut Vec<Slot>) {
    let mut cuts: Vec<_> = scalars.iter().flat_map(|scalar| [scalar.start, scalar.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    for &[mut start, end] in cuts.array_windows() {
        // An address that stays one is easier to follow.
        if let Some(address) = scalars.iter().find(|it| (it.start, it.end) == (start, end) && pool.is_address(it.ty)) {
            slots.push(*address);
            continue;
        }
        while start < end {
            let ty = pool.unsigned(8 << (end - start).ilog2());
            slots.push(Slot::new(pool, start, ty));
            start += pool.extent(ty);
        }
    }
}
