//! Phis and selects of addresses. Each becomes one for the tag, and one for each index of each shape that it can have.

use super::{Copier, select_by_tag};
use crate::ir::{Builder, Function, Inst, InstId, Op, Operand, Pool};
use crate::passes::memory::shape::{Address, Sum};

fn sources(inst: &Inst) -> Vec<Operand> {
    if inst.op == Op::Phi { inst.incoming().map(|(value, _)| value).collect() } else { inst.args[1..].to_vec() }
}

impl Copier<'_, '_> {
    /// Widens each choice until it can stand for all its sources, and then makes its parts.
    pub(super) fn find_choices(&mut self, pool: &mut Pool, function: &mut Function) {
        let template = self.template;
        let is_choice = |id: InstId| matches!(template[id].op, Op::Phi | Op::Select);
        let all: Vec<_> = template.body().filter(|&id| pool.is_address(template[id].ty)).collect();
        let mut changed = all.iter().any(|&id| is_choice(id));
        while std::mem::take(&mut changed) {
            for &id in &all {
                if !is_choice(id) {
                    let mut address = self.derive(pool, id);
                    // Only the shapes count here, and sums would grow along a chain of steps.
                    address
                        .targets
                        .iter_mut()
                        .flat_map(|target| &mut target.indices)
                        .for_each(|index| *index = Sum::default());
                    self.addresses[id] = Some(address);
                    continue;
                }
                let mut own = self.addresses[id].clone().unwrap_or_default();
                for source in sources(&template[id]) {
                    self.address(pool, source).targets.iter().for_each(|target| changed |= own.widen(target));
                }
                self.addresses[id] = Some(own);
            }
        }
        for id in all.into_iter().filter(|&id| is_choice(id)) {
            let part = Inst::new(template[id].op, Pool::U32, template[id].args.clone(), template[id].loc);
            let mut parts = Vec::new();
            let mut new_part = || {
                parts.push(function.insts.push(part.clone()));
                Operand::Local(parts[parts.len() - 1])
            };
            let address = self.addresses[id].get_or_insert_default();
            address.tag = Some(new_part());
            address
                .targets
                .iter_mut()
                .flat_map(|target| &mut target.indices)
                .for_each(|index| *index = Sum::of(pool, new_part()));
            self.parts.insert(id, parts);
        }
    }

    /// Sets one operand of each part of a choice, from the address that the choice has there.
    fn feed(&mut self, builder: &mut Builder, choice: InstId, position: usize) {
        let (own, source) = (
            self.address(builder.pool, choice.into()),
            self.address(builder.pool, self.template[choice].args[position]),
        );
        for (&part, value) in self.parts[&choice].iter().zip(parts_for(builder, &own, &source)) {
            builder.function[part].args[position] = value;
        }
    }

    /// Computes, at the end of a block, what the phis of its successors take from it.
    pub(super) fn feed_phis(&mut self, builder: &mut Builder, terminator: InstId) {
        let template = self.template;
        let mut successors: Vec<_> = template[terminator].targets().filter(|_| !self.parts.is_empty()).collect();
        successors.sort_unstable();
        successors.dedup();
        for phi in successors.into_iter().flat_map(|block| template.phis(block)) {
            let edge = template[phi].incoming().position(|(_, from)| template.terminator_id(from) == terminator);
            if let Some(edge) = edge.filter(|_| self.parts.contains_key(&phi)) {
                self.feed(builder, phi, 2 * edge);
            }
        }
    }

    pub(super) fn place_choice(&mut self, builder: &mut Builder, id: InstId) {
        if self.template[id].op == Op::Select {
            (1..=2).for_each(|position| self.feed(builder, id, position));
        }
        self.parts[&id].iter().for_each(|&part| builder.place(part));
    }
}

/// The tag and the indices with which `own` gives the same address as `source`.
fn parts_for(builder: &mut Builder, own: &Address, source: &Address) -> Vec<Operand> {
    let undefined = builder.pool.undefined(Pool::U32);
    let keeps_order =
        source.targets.iter().enumerate().all(|(position, target)| own.position_for(target) == Some(position));
    let tag = source.tag.filter(|_| keeps_order && source.targets.len() > 1).or_else(|| {
        select_by_tag(builder, source, |builder, target| Some(builder.pool.index(own.position_for(target)? as u32)))
    });
    let mut parts = vec![tag.unwrap_or(undefined)];
    let positions: Vec<_> = source.targets.iter().map(|target| own.position_for(target)).collect();
    for (position, target) in own.targets.iter().enumerate() {
        for index in 0..target.shape.index_count() {
            let mut positions = positions.iter().rev();
            let value = select_by_tag(builder, source, |builder, from| {
                (*positions.next()? == Some(position)).then(|| target.indices_for(from)[index].emit(builder))
            });
            parts.push(value.unwrap_or(undefined));
        }
    }
    parts
}
