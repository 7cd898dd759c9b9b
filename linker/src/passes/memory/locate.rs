//! Follows an address down the type of its root, as far as one access chain can.

use super::shape::{Bound, Slot, Sum, Target};
use crate::ir::{Builder, GlobalId, Member, Op, Operand, Operands, Pool};

/// A part of a variable, and how far into that part the access lies.
#[derive(Clone)]
pub struct Cursor {
    /// The variable, then the indices so far.
    pub path: Operands,
    pub ty: GlobalId,
    pub constant: i64,
    /// None has a constant index.
    pub terms: Vec<(Slot, Sum)>,
    /// The access may lie in the padding after the part.
    may_miss: bool,
}

pub enum Found {
    /// The part has the type of the access, or is a vector that a bitcast gives it.
    Whole,
    /// The part is a scalar, of the access's size or larger.
    Scalar,
    /// The access covers several parts, and has to be taken apart.
    Several,
    /// Which of these it lies in, if any, shows only at run time. `None` is the part itself.
    Unsure(Vec<Option<Member>>),
    Padding,
}

pub fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

/// How many bytes the terms can add, if they all have bounds.
fn reach<'a>(terms: impl IntoIterator<Item = &'a (Slot, Sum)>) -> Option<i64> {
    let of_term = |(slot, _): &(Slot, Sum)| match slot.bound {
        Bound::Closed(count) | Bound::Open(count) => Some(i64::from(count - 1) * i64::from(slot.stride)),
        Bound::None => None,
    };
    terms.into_iter().map(of_term).sum()
}

impl Cursor {
    pub fn new(builder: &mut Builder, variable: Operand, target: &Target) -> Self {
        let ty = builder.pool.pointee(builder.type_of(variable)).unwrap_or(Pool::VOID);
        let mut cursor =
            Self { path: [variable].into_iter().collect(), ty, constant: 0, terms: Vec::new(), may_miss: false };
        if let Some(index) = target.descriptor() {
            cursor.path.push(index.emit(builder));
            cursor.ty = builder.pool.element_type(ty).unwrap_or(ty);
        }
        let mut constant = target.shape.constant;
        for (&slot, index) in target.shape.slots.iter().zip(&target.indices) {
            match index.known() {
                Some(index) => constant = constant.wrapping_add(index.wrapping_mul(slot.stride)),
                None => cursor.terms.push((slot, index.clone())),
            }
        }
        cursor.constant = constant.cast_signed().into();
        cursor
    }

    pub fn advanced(&self, bytes: u32) -> Self {
        Self { constant: self.constant + i64::from(bytes), ..self.clone() }
    }

    /// In bytes, from the start of the part.
    pub fn offset(&self) -> Sum {
        let mut offset = Sum::constant(self.constant as u32);
        self.terms.iter().for_each(|(slot, index)| offset.add(index, slot.stride));
        offset
    }

    /// The same place, once a test has shown that it lies in this member, or in the part itself.
    pub fn assured(&self, pool: &mut Pool, member: Option<Member>) -> Self {
        let mut cursor = Self { may_miss: false, ..self.clone() };
        cursor.terms.iter_mut().for_each(|(slot, _)| slot.bound = Bound::None);
        member.into_iter().for_each(|member| cursor.enter(pool, member));
        cursor
    }

    fn enter(&mut self, pool: &mut Pool, member: Member) {
        self.path.push(pool.index(member.index));
        (self.ty, self.constant) = (member.ty, self.constant - i64::from(member.offset));
    }

    /// Goes down for an access of type `wanted`.
    pub fn descend(&mut self, builder: &mut Builder, wanted: GlobalId) -> Found {
        loop {
            let pool = &*builder.pool;
            let is_twin = [self.ty, wanted].iter().all(|&ty| pool[ty].op == Op::TypeVector && pool.stride(ty) > 1)
                && (pool.member_count(self.ty), pool.stride(self.ty))
                    == (pool.member_count(wanted), pool.stride(wanted));
            if self.terms.is_empty() && self.constant == 0 && (self.ty == wanted || is_twin) {
                return Found::Whole;
            }
            let stop = match pool[self.ty].op {
                Op::TypeStruct => self.down_struct(builder.pool, wanted),
                _ if self.may_miss && !pool.is_aggregate(wanted) => Some(Found::Unsure(vec![None])),
                _ if pool.is_aggregate(self.ty) => self.down_array(builder, wanted),
                _ => Some(self.at_leaf(pool, wanted)),
            };
            if let Some(found) = stop {
                return found;
            }
        }
    }

    fn at_leaf(&self, pool: &Pool, wanted: GlobalId) -> Found {
        let (size, room) = (i64::from(pool.extent(wanted)), i64::from(pool.extent(self.ty)));
        match () {
            () if pool.is_aggregate(wanted) => Found::Several,
            () if !pool.has_bits(wanted) || !pool.has_bits(self.ty) => {
                if self.ty == wanted {
                    Found::Whole
                } else {
                    Found::Padding
                }
            }
            () if self.terms.is_empty() && (self.constant >= room || self.constant + size <= 0) => Found::Padding,
            () if size > room || self.terms.is_empty() && !(0..=room - size).contains(&self.constant) => Found::Several,
            () => Found::Scalar,
        }
    }

    fn down_struct(&mut self, pool: &mut Pool, wanted: GlobalId) -> Option<Found> {
        let (size, reach) = (i64::from(pool.extent(wanted)), reach(&self.terms));
        let range =
            |member: &Member| (i64::from(member.offset), i64::from(member.offset) + i64::from(pool.extent(member.ty)));
        let mut members = pool.laid_out(self.ty);
        members.retain(|member| pool.extent(member.ty) > 0);
        let last = reach.map(|reach| self.constant + reach + size);
        let holds =
            |member: &&Member| last.is_some_and(|last| range(member).0 <= self.constant && last <= range(member).1);
        let sole = members.first().filter(|only| members.len() == 1 && only.offset == 0 && size <= range(only).1);
        if let Some(&member) = members.iter().find(holds).or(sole) {
            self.may_miss &= members.len() == 1;
            self.enter(pool, member);
            return None;
        }
        if pool.is_aggregate(wanted) {
            return Some(Found::Several);
        }
        let step = i64::from(self.terms.iter().fold(0, |step, (slot, _)| gcd(step, slot.stride)));
        members.retain(|member| {
            let (start, end) = range(member);
            // The first place that the terms can give, and at which the access reaches the member.
            let first = if step == 0 {
                self.constant
            } else {
                start - size + 1 + (self.constant - start + size - 1).rem_euclid(step)
            };
            first < end && last.is_none_or(|last| self.constant < end && start < last)
        });
        let is_ragged = |member: &Member| {
            range(member).0 % size != 0 || range(member).1 % size != 0 && range(member).1 < i64::from(u32::MAX)
        };
        Some(match () {
            () if members.is_empty() => Found::Padding,
            () if step == 0 || members.iter().any(is_ragged) => Found::Several,
            () => Found::Unsure(members.into_iter().map(Some).collect()),
        })
    }

    fn down_array(&mut self, builder: &mut Builder, wanted: GlobalId) -> Option<Found> {
        let pool = &*builder.pool;
        let (stride, size, element) = (pool.stride(self.ty), pool.extent(wanted), pool.element_type(self.ty)?);
        let (whole, rest): (Vec<_>, Vec<_>) =
            self.terms.iter().cloned().partition(|(slot, _)| slot.stride.is_multiple_of(stride));
        let (row, within) = (self.constant.div_euclid(stride.into()), self.constant.rem_euclid(stride.into()));
        let index = if reach(&rest).is_some_and(|reach| within + reach + i64::from(size) <= stride.into()) {
            let mut index = Sum::constant(row as u32);
            whole.iter().for_each(|(slot, term)| index.add(term, slot.stride / stride));
            if index.known().zip(pool.member_count(self.ty)).is_some_and(|(index, count)| index >= count) {
                return Some(Found::Padding);
            }
            self.may_miss =
                reach(&rest).is_some_and(|reach| reach > 0 && within + reach >= pool.extent(element).into());
            (self.constant, self.terms) = (within, rest);
            index.emit(builder)
        } else if rest.is_empty() || pool.is_aggregate(wanted) || !stride.is_multiple_of(size) {
            return Some(Found::Several);
        } else {
            // The indices may carry from one element into the next, so their total is divided up again.
            let unit = self.terms.iter().fold(stride, |unit, (slot, _)| gcd(unit, slot.stride));
            let mut total = Sum::constant(self.constant.div_euclid(unit.into()) as u32);
            self.terms.iter().for_each(|(slot, term)| total.add(term, slot.stride / unit));
            self.may_miss = pool.extent(element) < stride;
            let (total, count) = (total.emit(builder), stride / unit);
            let [index, remainder] = match count.is_power_of_two() {
                true => [(Op::ShiftRightLogical, count.ilog2()), (Op::BitwiseAnd, count - 1)],
                false => [(Op::UDiv, count), (Op::UMod, count)],
            }
            .map(|(op, constant)| builder.with_index(op, total, constant));
            self.constant = self.constant.rem_euclid(unit.into());
            self.terms = vec![(Slot { stride: unit, bound: Bound::Closed(count) }, Sum::of(builder.pool, remainder))];
            index
        };
        self.path.push(index);
        self.ty = element;
        None
    }
}
