//! An address as a root, a constant and a sum of indices times strides, and what steps and joins make of one.
//!
//! An index with a bound lets an access stay inside one member of a struct, or one row of an array. Without one it
//! may cross into the next, as it does after `as_flattened`. Values are symbolic, so nothing here emits code but
//! [`Sum::emit`].

use crate::ir::{Builder, GlobalId, Op, Operand, Pool, Step};
use smallvec::SmallVec;

/// How many constants one root may have in one phi, before they become an index in bytes.
const MAX_CONSTANTS: usize = 32;

/// A constant and multiples of values, modulo 2³².
#[derive(Clone, Default, PartialEq)]
pub struct Sum {
    pub constant: u32,
    pub terms: SmallVec<[(Operand, u32); 2]>,
}

impl Sum {
    pub fn constant(constant: u32) -> Self {
        Self { constant, terms: SmallVec::new() }
    }

    pub fn of(pool: &Pool, value: Operand) -> Self {
        pool.index_value(value)
            .map_or_else(|| Self { constant: 0, terms: [(value, 1)].into_iter().collect() }, Self::constant)
    }

    pub fn known(&self) -> Option<u32> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub fn add(&mut self, other: &Self, factor: u32) {
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(value, own) in &other.terms {
            match self.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 = term.1.wrapping_add(own.wrapping_mul(factor)),
                None => self.terms.push((value, own.wrapping_mul(factor))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
    }

    /// The quotient, if every part is a multiple of the divisor.
    pub fn divided(&self, divisor: u32) -> Option<Self> {
        let divide = |part: u32| {
            let (part, divisor) = (i64::from(part.cast_signed()), i64::from(divisor));
            (part.checked_rem(divisor)? == 0).then(|| (part / divisor) as u32)
        };
        let terms = self.terms.iter().map(|&(value, factor)| Some((value, divide(factor)?))).collect::<Option<_>>()?;
        Some(Self { constant: divide(self.constant)?, terms })
    }

    /// What is added and what is subtracted.
    pub fn sides(&self) -> [Self; 2] {
        let (mut added, mut subtracted) = (Self::default(), Self::default());
        for &(value, factor) in &self.terms {
            if factor.cast_signed() > 0 {
                added.terms.push((value, factor))
            } else {
                subtracted.terms.push((value, factor.wrapping_neg()))
            }
        }
        if self.constant.cast_signed() > 0 {
            added.constant = self.constant
        } else {
            subtracted.constant = self.constant.wrapping_neg()
        }
        [added, subtracted]
    }

    pub fn emit(&self, builder: &mut Builder) -> Operand {
        let [added, subtracted] = self.sides().map(|side| {
            let mut total = None;
            for (value, factor) in side.terms {
                let term = if factor == 1 { value } else { builder.with_index(Op::IMul, value, factor) };
                total = Some(total.map_or(term, |total| builder.binary(Op::IAdd, total, term)));
            }
            match (total, side.constant) {
                (total, 0) => total,
                (Some(total), constant) => Some(builder.with_index(Op::IAdd, total, constant)),
                (None, constant) => Some(builder.pool.index(constant)),
            }
        });
        let added = added.unwrap_or_else(|| builder.pool.index(0));
        subtracted.map_or(added, |subtracted| builder.binary(Op::ISub, added, subtracted))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Bound {
    /// The index is below this.
    Closed(u32),
    /// So it is at each access, and pointer arithmetic moves it: the address is in a slice of this length.
    Open(u32),
    None,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub stride: u32,
    pub bound: Bound,
}

impl Slot {
    pub fn unbounded(stride: u32) -> Self {
        Self { stride, bound: Bound::None }
    }

    fn is_open(&self) -> bool {
        matches!(self.bound, Bound::Open(_))
    }

    /// Whether its index can take any multiple of this many bytes.
    fn absorbs(&self, bytes: u32) -> bool {
        self.bound == Bound::None && bytes.cast_signed().unsigned_abs().is_multiple_of(self.stride)
    }
}

/// Which buffer of an array of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Descriptor {
    /// None: the root is no such array, or the address is still among its descriptors.
    Outside,
    Fixed(u32),
    /// The index comes after those of the slots.
    Varying,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape<Root> {
    pub root: Root,
    pub descriptor: Descriptor,
    pub constant: u32,
    /// In order, without repeats, and with at most one that is open.
    pub slots: SmallVec<[Slot; 2]>,
}

impl<Root> Shape<Root> {
    pub fn index_count(&self) -> usize {
        self.slots.len() + usize::from(self.descriptor == Descriptor::Varying)
    }

    pub fn with_root<Other>(&self, root: Other) -> Shape<Other> {
        Shape { root, descriptor: self.descriptor, constant: self.constant, slots: self.slots.clone() }
    }
}

/// A typed pointer, or `None` for an address that is only a number, such as null.
pub type Root = Option<Operand>;

#[derive(Clone)]
pub struct Target {
    pub shape: Shape<Root>,
    pub indices: SmallVec<[Sum; 2]>,
}

/// With several targets, the tag is the position of the one that holds. With none, the address is undefined.
#[derive(Clone, Default)]
pub struct Address {
    pub tag: Option<Operand>,
    pub targets: SmallVec<[Target; 1]>,
}

impl From<Target> for Address {
    fn from(target: Target) -> Self {
        Self { tag: None, targets: [target].into() }
    }
}

/// The type of its descriptors, if a variable holds an array of them.
pub fn descriptor_type(pool: &Pool, holds: GlobalId) -> Option<GlobalId> {
    pool.element_type(holds).filter(|&element| pool.is_block(element) || pool.is_handle(element))
}

impl Target {
    pub fn new(root: Root, constant: u32) -> Self {
        Self {
            shape: Shape { root, descriptor: Descriptor::Outside, constant, slots: SmallVec::new() },
            indices: SmallVec::new(),
        }
    }

    /// In bytes, from the start of the root or of its buffer.
    pub fn offset(&self) -> Sum {
        let mut offset = Sum::constant(self.shape.constant);
        self.shape.slots.iter().zip(&self.indices).for_each(|(slot, index)| offset.add(index, slot.stride));
        offset
    }

    pub fn descriptor(&self) -> Option<Sum> {
        match self.shape.descriptor {
            Descriptor::Outside => None,
            Descriptor::Fixed(index) => Some(Sum::constant(index)),
            Descriptor::Varying => self.indices.last().cloned(),
        }
    }

    pub fn add(&mut self, slot: Slot, index: &Sum, factor: u32) {
        match self.shape.slots.binary_search(&slot) {
            // The sum of two indices has neither's bound.
            Ok(_) if matches!(slot.bound, Bound::Closed(_)) => self.add(Slot::unbounded(slot.stride), index, factor),
            Ok(position) => self.indices[position].add(index, factor),
            Err(position) => {
                self.shape.slots.insert(position, slot);
                self.indices.insert(position, Sum::default());
                self.indices[position].add(index, factor);
            }
        }
    }

    /// Ends the slice that it is in, if any. Its index keeps its bound or not.
    fn close(&mut self, keeps_bound: bool) {
        if let Some(position) = self.shape.slots.iter().position(Slot::is_open) {
            let (mut slot, index) = (self.shape.slots.remove(position), self.indices.remove(position));
            slot.bound = if let (Bound::Open(count), true) = (slot.bound, keeps_bound) {
                Bound::Closed(count)
            } else {
                Bound::None
            };
            self.add(slot, &index, 1);
        }
    }

    pub fn take(&mut self, pool: &Pool, step: Step) {
        let holds = self.shape.root.and_then(|root| pool.pointee(pool[root.global()?].ty));
        let is_among_descriptors =
            self.shape.descriptor == Descriptor::Outside && holds.is_some_and(|ty| descriptor_type(pool, ty).is_some());
        match step {
            Step::Field(offset) => self.shape.constant = self.shape.constant.wrapping_add(offset),
            // An index that is constant must stay so, even through a phi.
            Step::Index { index, stride, .. } | Step::Offset { index, stride }
                if is_among_descriptors && let Some(index) = pool.index_value(index) =>
            {
                self.take(pool, Step::Field(index.wrapping_mul(stride)));
            }
            Step::Index { index, stride, count } => {
                self.add(Slot { stride, bound: Bound::Closed(count) }, &Sum::of(pool, index), 1)
            }
            Step::Offset { index, stride } => match self.shape.slots.iter().copied().find(Slot::is_open) {
                Some(slice) if stride.is_multiple_of(slice.stride) => {
                    self.add(slice, &Sum::of(pool, index), stride / slice.stride)
                }
                _ => {
                    self.close(false);
                    self.add(Slot::unbounded(stride), &Sum::of(pool, index), 1);
                }
            },
            Step::Within { count, stride } => {
                if let Some(count @ 1..) = pool.index_value(count).filter(|_| !is_among_descriptors) {
                    self.close(true);
                    self.add(Slot { stride, bound: Bound::Open(count) }, &Sum::default(), 1);
                }
            }
            Step::Enter if is_among_descriptors => {
                let index = self.offset().divided(crate::ir::ADDRESS_BYTES).unwrap_or_default();
                let is_varying = !self.shape.slots.is_empty();
                *self = Self::new(self.shape.root, 0);
                self.shape.descriptor =
                    if is_varying { Descriptor::Varying } else { Descriptor::Fixed(index.constant) };
                self.indices.extend(is_varying.then_some(index));
            }
            Step::Enter => {}
        }
    }

    fn is_beside(&self, other: &Self) -> bool {
        (self.shape.root, self.shape.descriptor) == (other.shape.root, other.shape.descriptor)
    }

    /// Whether its constant and indices can stand for the other's.
    fn can_take(&self, other: &Self) -> bool {
        let difference = other.shape.constant.wrapping_sub(self.shape.constant);
        self.is_beside(other) && (difference == 0 || self.shape.slots.iter().any(|slot| slot.absorbs(difference)))
    }

    /// The other, without its slice unless this is in the same one.
    fn in_step_with(&self, other: &Self) -> Self {
        let open = |target: &Self| {
            target.shape.slots.iter().copied().find(Slot::is_open).map(|slot| (slot, target.shape.constant))
        };
        let mut other = other.clone();
        if open(self) != open(&other) {
            other.close(false);
        }
        other
    }

    /// The indices with which its shape gives the other's address.
    pub fn indices_for(&self, other: &Self) -> SmallVec<[Sum; 2]> {
        let other = self.in_step_with(other);
        let mut indices: SmallVec<[Sum; 2]> = self.shape.slots.iter().map(|_| Sum::default()).collect();
        for (slot, index) in other.shape.slots.iter().zip(&other.indices) {
            let same = self.shape.slots.iter().position(|own| own == slot);
            if let Some(position) = same.or_else(|| self.shape.slots.iter().rposition(|own| own.absorbs(slot.stride))) {
                indices[position].add(index, slot.stride / self.shape.slots[position].stride);
            }
        }
        let difference = other.shape.constant.wrapping_sub(self.shape.constant);
        if let Some(position) = self.shape.slots.iter().rposition(|slot| slot.absorbs(difference)) {
            indices[position]
                .add(&Sum::constant(difference).divided(self.shape.slots[position].stride).unwrap_or_default(), 1);
        }
        indices.extend(other.descriptor().filter(|_| self.shape.descriptor == Descriptor::Varying));
        indices
    }
}

impl Address {
    /// The position of the target that stands for this one.
    pub fn position_for(&self, other: &Target) -> Option<usize> {
        self.targets.iter().position(|own| own.can_take(other))
    }

    /// Grows until it can stand for `other` too. Returns whether it changed. Only the shapes mean anything then.
    pub fn widen(&mut self, other: &Target) -> bool {
        let Some(position) = self.position_for(other) else {
            if self.targets.iter().filter(|own| own.is_beside(other)).count() < MAX_CONSTANTS {
                self.targets.push(other.clone());
            } else {
                let mut any = other.clone();
                any.close(false);
                any.add(Slot::unbounded(1), &Sum::default(), 1);
                self.targets.retain(|own| !own.is_beside(other));
                self.targets.push(any);
            }
            return true;
        };
        let own = &mut self.targets[position];
        let before = own.shape.slots.clone();
        *own = other.in_step_with(own);
        for &slot in &own.in_step_with(other).shape.slots {
            if !own.shape.slots.contains(&slot) {
                own.add(slot, &Sum::default(), 1);
            }
        }
        own.shape.slots != before
    }
}
