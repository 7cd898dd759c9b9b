//! Addresses as data: to and from their numbers, compared, and subtracted.

use super::{Copier, defer_error, select_by_tag};
use crate::ir::{Builder, InstId, Op, Operand, Pool, operands};
use crate::passes::memory::access::{abort, branch_on};
use crate::passes::memory::numbers::{MARGIN, allot, is_large, room_for};
use crate::passes::memory::phase::Phase;
use crate::passes::memory::shape::{Address, Descriptor, Slot, Sum, Target};

impl Copier<'_, '_> {
    /// A root's base, and how many numbers from there on are its own, if that is known.
    fn base(&mut self, builder: &mut Builder, root: Operand) -> (u32, Option<u32>) {
        let (pool, room) = (&*builder.pool, room_for(builder.pool, builder.type_of(root)));
        match root {
            Operand::Local(id) => {
                (*self.local_bases.entry(id).or_insert_with(|| allot(&mut self.next_local_base, room)), None)
            }
            Operand::Global(id) if is_large(pool, id) => self.space.map_or((0, None), |space| space.of_large(id)),
            _ => {
                let base = root.global().map_or(0, |id| self.round.storage.bases.of_small(pool, id));
                if self.round.storage.bases.is_exhausted() {
                    defer_error(builder, "the variables whose addresses are kept as data pass the limit of 127 MiB");
                }
                (base, Some(room))
            }
        }
    }

    fn number(&mut self, builder: &mut Builder, target: &Target) -> Sum {
        let mut number = target.offset();
        number.constant = number.constant.wrapping_add(target.shape.root.map_or(0, |root| self.base(builder, root).0));
        number
    }

    /// An operand with numbers in place of the addresses that it is or holds.
    pub(super) fn as_data(&mut self, builder: &mut Builder, value: Operand) -> Operand {
        if !self.is_address(builder.pool, value) {
            return match value {
                Operand::Global(id) if builder.pool[id].op == Op::Variable => self.variable(builder.pool, value),
                Operand::Global(id) => self.round.storage.plain(builder.pool, id).into(),
                _ => value,
            };
        }
        let address = self.address(builder.pool, value);
        let mut is_limited = false;
        let is_beyond = select_by_tag(builder, &address, |builder, target| {
            let root = target.shape.root.and_then(Operand::global);
            if target.shape.descriptor != Descriptor::Outside
                && root.zip(self.space).is_some_and(|(root, space)| space.is_decoded(root))
            {
                let reason = "a reference into an array of buffers cannot be kept in memory here";
                defer_error(builder, &format!("{reason}\nhelp: keep the buffer's index in its place"));
            }
            let share = root.filter(|&id| is_large(builder.pool, id)).and_then(|id| self.base(builder, id.into()).1);
            let Some(share) = share.filter(|&share| share <= u32::MAX / 2) else { return Some(Pool::boolean(false)) };
            is_limited = true;
            let (offset, share) = (target.offset().emit(builder), builder.pool.index(share));
            Some(builder.test(Op::UGreaterThanEqual, offset, share))
        });
        branch_on(builder, is_beyond.filter(|_| is_limited).as_slice(), Pool::VOID, |builder, position| {
            if is_limited && position == 0 {
                abort(builder, "a reference that is kept in memory lies too far into its buffer");
            }
            None
        });
        let number =
            select_by_tag(builder, &address, |builder, target| Some(self.number(builder, target).emit(builder)));
        number.unwrap_or_else(|| builder.pool.undefined(Pool::U32))
    }

    /// The targets that an instruction's number can have. Only their shapes mean anything.
    pub(super) fn sources(&self, pool: &Pool, id: InstId) -> Address {
        let roots = self.space.and_then(|space| space.sources.get(&(self.key.template, id))).into_iter().flatten();
        let target = |(root, Phase { start, period }): (Option<Operand>, _)| {
            let mut target = Target::new(root, start);
            if period > 0 {
                target.add(Slot::unbounded(period), &Sum::of(pool, id.into()), 1);
            }
            target
        };
        let roots = roots.map(|&(root, phase)| (Some(root.into()), phase));
        Address { tag: None, targets: roots.chain([(None, Phase::ANY)]).map(target).collect() }
    }

    pub(super) fn decode(&mut self, builder: &mut Builder, id: InstId) -> Address {
        let mut address = self.sources(builder.pool, id);
        let mut tag = builder.pool.index(address.targets.len() as u32 - 1);
        for (position, target) in address.targets.iter_mut().enumerate() {
            let Some(root) = target.shape.root else { continue };
            let (base, room) = self.base(builder, root);
            let room = room.unwrap_or(0);
            let (before, after) = match root.global().and_then(|id| self.round.storage.bases.margin_of_small(id)) {
                Some(margin) => (margin, margin),
                // A buffer that shares the range cannot be left: see `as_data`.
                None => (if room > u32::MAX / 2 { MARGIN } else { 0 }, 0),
            };
            let starts = [base.wrapping_add(target.shape.constant), base - before];
            let [offset, distance] = starts.map(|start| builder.with_index(Op::ISub, id.into(), start));
            let room = builder.pool.index(before + room + after);
            let (is_it, position) = (builder.test(Op::ULessThan, distance, room), builder.pool.index(position as u32));
            tag = builder.select(is_it, position, tag);
            if let Some(slot) = target.shape.slots.first() {
                let index = builder.with_index(Op::UDiv, offset, slot.stride);
                target.indices[0] = Sum::of(builder.pool, index);
            }
        }
        Address { tag: Some(tag), ..address }
    }

    /// What `value` gives for the pair of targets that holds.
    fn by_pairs(
        &mut self,
        builder: &mut Builder,
        [left, right]: [Operand; 2],
        mut value: impl FnMut(&mut Self, &mut Builder, &Target, &Target) -> Option<Operand>,
    ) -> Option<Operand> {
        let (left, right) = (self.address(builder.pool, left), self.address(builder.pool, right));
        select_by_tag(builder, &left, |builder, left| {
            select_by_tag(builder, &right, |builder, right| value(self, builder, left, right))
        })
    }

    pub(super) fn compare(&mut self, builder: &mut Builder, id: InstId) {
        let inst = &self.template[id];
        let equal = self.by_pairs(builder, [inst.args[0], inst.args[1]], |copier, builder, left, right| {
            let is_number = |target: &Target| target.shape.root.is_none() && target.offset().known().is_none();
            let is_decoded =
                |value: Operand| value.local().is_some_and(|id| copier.template[id].op == Op::ConvertUToPtr);
            let (difference, same_buffer) = if left.shape.root == right.shape.root {
                let descriptors = left.descriptor().zip(right.descriptor());
                (
                    minus(left.offset(), &right.offset()),
                    descriptors.map(|(left, right)| is_zero(builder, &minus(left, &right), 1)),
                )
            } else if (is_number(left) || is_number(right)) && inst.args.iter().copied().any(is_decoded) {
                (minus(copier.number(builder, left), &copier.number(builder, right)), None)
            } else {
                return Some(Pool::boolean(false));
            };
            // Within one variable no offset wraps around, so indices are equal just if offsets are.
            let unit = left.shape.slots.iter().chain(&right.shape.slots).map(|slot| slot.stride).min();
            let same_offset = is_zero(builder, &difference, unit.filter(|_| left.shape.root.is_some()).unwrap_or(1));
            Some(same_buffer.map_or(same_offset, |same_buffer| builder.test(Op::LogicalAnd, same_buffer, same_offset)))
        });
        let equal = equal.unwrap_or(Pool::boolean(false));
        let result =
            if inst.op == Op::PtrEqual { equal } else { builder.value(Op::LogicalNot, Pool::BOOL, operands![equal]) };
        self.give(builder, id, result);
    }

    pub(super) fn distance(&mut self, builder: &mut Builder, id: InstId) {
        let Some((to, from, stride)) = self.template[id].distance(builder.pool) else { return };
        let distance = self.by_pairs(builder, [to, from], |_, builder, to, from| {
            let bytes = (to.shape.root == from.shape.root).then(|| minus(to.offset(), &from.offset()))?;
            Some(match bytes.divided(stride) {
                Some(elements) => elements.emit(builder),
                None => {
                    let bytes = bytes.emit(builder);
                    builder.with_index(Op::SDiv, bytes, stride)
                }
            })
        });
        let distance = distance.unwrap_or_else(|| builder.pool.index(0));
        self.give(builder, id, distance);
    }
}

fn minus(mut left: Sum, right: &Sum) -> Sum {
    left.add(right, u32::MAX);
    left
}

fn is_zero(builder: &mut Builder, difference: &Sum, unit: u32) -> Operand {
    let [left, right] =
        difference.divided(unit).unwrap_or_else(|| difference.clone()).sides().map(|side| side.emit(builder));
    builder.test(Op::IEqual, left, right)
}
