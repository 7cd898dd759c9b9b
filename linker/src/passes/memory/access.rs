//! Loads and stores of any type, at any place in a variable of any other.

use super::locate::{Cursor, Found};
use super::shape::{Bound, Slot, Sum, Target, descriptor_type};
use super::storage::Wish;
use crate::ir::{Builder, Decoration, GlobalId, Inst, InstId, Member, Op, Operand, Operands, Pool, operands};
use rspirv::spirv::{self, Scope, StorageClass};

/// A longer array that does not fit is copied by a loop.
const MAX_LISTED_ELEMENTS: u32 = 64;

/// The accesses to one variable for one instruction.
pub struct Access<'a, 'b> {
    pub builder: &'a mut Builder<'b>,
    pub class: StorageClass,
    /// Such as `Volatile`.
    pub memory_operands: &'a [Operand],
    pub may_mark_non_uniform: bool,
    pub device_scope: Scope,
    pub new_variables: &'a mut Vec<InstId>,
    /// Set if another type would suit the variable better.
    pub wish: Option<Wish>,
}

/// Ends the block with a panic, and goes on in one that nothing reaches.
pub fn abort(builder: &mut Builder, message: &str) {
    let args = ["abort", message].map(|text| builder.pool.textual(Op::String, text).into());
    builder.statement(Op::Unreachable, args.into_iter().collect());
    builder.block = builder.new_block();
}

/// Runs `arm` with the position of the first condition that holds, or with their number if none does.
/// Gives the result, unless `ty` is void.
pub fn branch_on(
    builder: &mut Builder,
    conditions: &[Operand],
    ty: GlobalId,
    mut arm: impl FnMut(&mut Builder, usize) -> Option<Operand>,
) -> Option<Operand> {
    if conditions.is_empty() {
        return arm(builder, 0);
    }
    let blocks: Vec<_> = (0..=conditions.len()).map(|_| builder.new_block()).collect();
    if let &[only] = conditions {
        builder.statement(Op::BranchConditional, operands![only, blocks[0], blocks[1]]);
    } else {
        let last = builder.pool.index(conditions.len() as u32);
        let chosen = conditions.iter().enumerate().rev().fold(last, |otherwise, (position, &condition)| {
            let position = builder.pool.index(position as u32);
            builder.select(condition, position, otherwise)
        });
        let cases =
            (0_u32..).zip(&blocks[..conditions.len()]).flat_map(|(position, &block)| operands![position, block]);
        builder.statement(Op::Switch, operands![chosen, blocks[conditions.len()]].into_iter().chain(cases).collect());
    }
    join_arms(builder, &blocks, ty, arm)
}

/// Fills each block with `arm`, and goes on where they meet.
pub fn join_arms(
    builder: &mut Builder,
    blocks: &[crate::ir::BlockId],
    ty: GlobalId,
    mut arm: impl FnMut(&mut Builder, usize) -> Option<Operand>,
) -> Option<Operand> {
    let (join, mut results) = (builder.new_block(), Operands::new());
    for (position, &block) in blocks.iter().enumerate() {
        builder.block = block;
        let result = arm(builder, position).unwrap_or_else(|| builder.pool.undefined(ty));
        results.extend(operands![result, builder.block]);
        builder.branch(join);
    }
    builder.block = join;
    (ty != Pool::VOID).then(|| builder.value(Op::Phi, ty, results))
}

impl Access<'_, '_> {
    pub fn pointer(&mut self, cursor: &Cursor) -> Operand {
        let pool = &mut *self.builder.pool;
        let &[variable, first, ..] = &cursor.path[..] else { return cursor.path[0] };
        let holds = variable.global().and_then(|variable| pool.pointee(pool[variable].ty));
        let varies = holds.is_some_and(|ty| descriptor_type(pool, ty).is_some()) && pool.index_value(first).is_none();
        let marks = (varies && self.may_mark_non_uniform).then(|| Decoration::new(spirv::Decoration::NonUniform));
        let chain = Inst::new(Op::AccessChain, pool.generic_pointer(cursor.ty), cursor.path.clone(), self.builder.loc);
        let decorations = pool.decorations(marks.into_iter().collect());
        self.builder.push(Inst { decorations, ..chain }).into()
    }

    /// Loads a `ty`, or stores `stored`, which is one.
    pub fn transfer(&mut self, start: &Cursor, ty: GlobalId, stored: Option<Operand>) -> Option<Operand> {
        let mut cursor = start.clone();
        match cursor.descend(self.builder, ty) {
            Found::Whole => {
                let cast = |builder: &mut Builder, value, to| {
                    if cursor.ty == ty { value } else { builder.value(Op::Bitcast, to, operands![value]) }
                };
                let stored = stored.map(|value| cast(self.builder, value, cursor.ty));
                self.plain(&cursor, stored).map(|value| cast(self.builder, value, ty))
            }
            Found::Scalar => self.in_scalar(&cursor, ty, stored),
            Found::Several if self.builder.pool.is_aggregate(ty) => self.by_members(start, ty, stored),
            Found::Several if self.builder.pool.has_bits(ty) && self.builder.pool.extent(ty) > 1 => {
                self.by_halves(start, ty, stored)
            }
            Found::Unsure(members) => self.by_cases(&cursor, &members, ty, stored),
            Found::Several | Found::Padding => {
                self.wish = Some(Wish::Words);
                stored.is_none().then(|| self.builder.pool.undefined(ty))
            }
        }
    }

    fn plain(&mut self, cursor: &Cursor, stored: Option<Operand>) -> Option<Operand> {
        let args =
            [self.pointer(cursor)].into_iter().chain(stored).chain(self.memory_operands.iter().copied()).collect();
        if stored.is_some() {
            self.builder.statement(Op::Store, args);
            return None;
        }
        Some(self.builder.value(Op::Load, cursor.ty, args))
    }

    fn in_scalar(&mut self, cursor: &Cursor, ty: GlobalId, stored: Option<Operand>) -> Option<Operand> {
        let (size, room) = (self.builder.pool.extent(ty), self.builder.pool.extent(cursor.ty));
        if cursor.ty == Pool::BOOL && ty != Pool::BOOL && stored.is_some() {
            self.wish = Some(Wish::Words);
        }
        // Scalars are aligned, so one of the same size leaves no remainder.
        if size == room {
            let stored = stored.map(|value| self.builder.reinterpret(value, cursor.ty));
            return self.plain(cursor, stored).map(|value| self.builder.reinterpret(value, ty));
        }
        let mut shift = Sum::default();
        shift.add(&cursor.offset(), 8);
        let shift = shift.emit(self.builder);
        let Some(value) = stored else {
            let whole = self.plain(cursor, None)?;
            let bits = self.builder.bits_of(whole, room);
            let lowered = self.builder.binary(Op::ShiftRightLogical, bits, shift);
            return Some(self.builder.reinterpret(lowered, ty));
        };
        let builder = &mut *self.builder;
        let bits = builder.bits_of(value, room);
        let ones = builder.pool.integer(builder.type_of(bits), u64::MAX >> (64 - 8 * size))?;
        let [bits, mask] = [bits, ones].map(|low| builder.binary(Op::ShiftLeftLogical, low, shift));
        let others = builder.value(Op::Not, builder.type_of(mask), operands![mask]);
        let is_shared = matches!(self.class, StorageClass::StorageBuffer | StorageClass::Workgroup);
        if is_shared && matches!(builder.pool.integer_type(cursor.ty), Some((32, _))) {
            // Another invocation may be writing the other bytes of the word.
            let pointer = self.pointer(cursor);
            let scope = if self.class == StorageClass::Workgroup { Scope::Workgroup } else { self.device_scope };
            for (op, operand) in [(Op::AtomicAnd, others), (Op::AtomicOr, bits)] {
                let operand = self.builder.reinterpret(operand, cursor.ty);
                let args =
                    operands![pointer, self.builder.pool.index(scope as u32), self.builder.pool.index(0), operand];
                self.builder.value(op, cursor.ty, args);
            }
            return None;
        }
        let old = self.plain(cursor, None)?;
        let old = self.builder.bits_of(old, room);
        let kept = self.builder.binary(Op::BitwiseAnd, old, others);
        let new = self.builder.binary(Op::BitwiseOr, kept, bits);
        let new = self.builder.reinterpret(new, cursor.ty);
        self.plain(cursor, Some(new))
    }

    fn by_members(&mut self, start: &Cursor, ty: GlobalId, stored: Option<Operand>) -> Option<Operand> {
        let pool = &*self.builder.pool;
        if let (Op::TypeArray, Some(count @ MAX_LISTED_ELEMENTS..)) = (pool[ty].op, pool.member_count(ty)) {
            return self.by_loop(start, ty, count, stored);
        }
        let mut parts = Operands::new();
        for Member { index, ty, offset } in pool.laid_out(ty) {
            let part = stored.map(|whole| self.builder.value(Op::CompositeExtract, ty, operands![whole, index]));
            parts.extend(self.transfer(&start.advanced(offset), ty, part));
        }
        stored.is_none().then(|| self.builder.value(Op::CompositeConstruct, ty, parts))
    }

    fn by_loop(&mut self, start: &Cursor, ty: GlobalId, count: u32, stored: Option<Operand>) -> Option<Operand> {
        let builder = &mut *self.builder;
        let (element, stride) = (builder.pool.element_type(ty)?, builder.pool.stride(ty));
        let [array, counter] =
            [ty, Pool::U32].map(|holds| builder.function.new_variable(builder.pool, holds, builder.loc));
        self.new_variables.extend([array, counter]);
        let zero = builder.pool.index(0);
        builder.statement(Op::Store, operands![counter, zero]);
        stored.into_iter().for_each(|whole| builder.statement(Op::Store, operands![array, whole]));
        let [body, end] = [(); 2].map(|()| builder.new_block());
        builder.branch(body);
        builder.block = body;
        let (index, pointer) =
            (builder.value(Op::Load, Pool::U32, operands![counter]), builder.pool.generic_pointer(element));
        let own = builder.value(Op::AccessChain, pointer, operands![array, index]);
        let part = stored.map(|_| builder.value(Op::Load, element, operands![own]));
        let mut cursor = start.clone();
        cursor.terms.push((Slot { stride, bound: Bound::Closed(count) }, Sum::of(builder.pool, index)));
        let loaded = self.transfer(&cursor, element, part);
        let builder = &mut *self.builder;
        loaded.into_iter().for_each(|part| builder.statement(Op::Store, operands![own, part]));
        let (next, count) = (builder.with_index(Op::IAdd, index, 1), builder.pool.index(count));
        builder.statement(Op::Store, operands![counter, next]);
        let goes_on = builder.test(Op::ULessThan, next, count);
        builder.statement(Op::BranchConditional, operands![goes_on, body, end]);
        builder.block = end;
        stored.is_none().then(|| builder.value(Op::Load, ty, operands![array]))
    }

    fn by_halves(&mut self, start: &Cursor, ty: GlobalId, stored: Option<Operand>) -> Option<Operand> {
        let size = self.builder.pool.extent(ty) / 2;
        if size < 4 {
            self.wish = Some(Wish::Words);
        }
        let (half, mut pieces) = (self.builder.pool.unsigned(8 * size), Vec::new());
        for offset in [0, size] {
            let piece = stored.map(|whole| self.builder.piece_of(whole, offset, half));
            pieces.extend(self.transfer(&start.advanced(offset), half, piece).map(|piece| (offset, piece)));
        }
        stored.is_none().then(|| self.builder.join_pieces(&pieces, ty))
    }

    fn by_cases(
        &mut self,
        cursor: &Cursor,
        members: &[Option<Member>],
        ty: GlobalId,
        stored: Option<Operand>,
    ) -> Option<Operand> {
        self.wish = Some(Wish::Words);
        let offset = cursor.offset().emit(self.builder);
        let lies_in = |member: &Option<Member>| {
            let (start, part) = member.map_or((0, cursor.ty), |member| (member.offset, member.ty));
            let (within, extent) = (self.builder.with_index(Op::ISub, offset, start), self.builder.pool.extent(part));
            let extent = self.builder.pool.index(extent.min(u32::MAX - start));
            self.builder.test(Op::ULessThan, within, extent)
        };
        let conditions: Vec<_> = members.iter().map(lies_in).collect();
        let Self { builder, new_variables, .. } = self;
        branch_on(builder, &conditions, if stored.is_some() { Pool::VOID } else { ty }, |builder, position| {
            let cursor = cursor.assured(builder.pool, *members.get(position)?);
            Access { builder, new_variables, ..*self }.transfer(&cursor, ty, stored)
        })
    }

    /// The typed pointer for an instruction that needs one. Its pointee may differ from `ty` in sign.
    pub fn view(&mut self, variable: Operand, target: &Target, ty: GlobalId) -> Option<Operand> {
        let mut cursor = Cursor::new(self.builder, variable, target);
        let is_all = cursor.terms.is_empty()
            && cursor.constant == 0
            && self.builder.pool.extent(cursor.ty) == self.builder.pool.extent(ty);
        let found = cursor.descend(self.builder, ty);
        let width = |ty| self.builder.pool.integer_type(ty).map(|(width, _)| width);
        let is_alike =
            matches!(found, Found::Whole | Found::Scalar) && width(ty).is_some() && width(ty) == width(cursor.ty);
        let is_same = matches!(found, Found::Whole | Found::Scalar) && cursor.ty == ty;
        match () {
            () if is_same => {}
            () if is_all && self.class == StorageClass::Function => self.wish = Some(Wish::As(ty)),
            () if !is_alike && width(ty) == Some(32) => self.wish = Some(Wish::WordsAtAnyCost),
            () => {}
        }
        (is_same || is_alike).then(|| self.pointer(&cursor))
    }
}
