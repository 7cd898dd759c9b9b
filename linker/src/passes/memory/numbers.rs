//! Addresses as numbers: each root has a base that is aligned, not null, and distinct from the others'.
//!
//! Small roots lie one after another. A buffer can be as large as the whole range, so those that one entry point must
//! tell apart by their numbers share what is left, and an address beyond its share is a panic.
//!
//! Wrapping arithmetic can take an address out of its root and back, so the numbers around a root are its own too.

use super::phase::Phase;
use super::provenance;
use super::storage::padded_size;
use crate::ir::{Function, FunctionId, GlobalId, Inst, InstId, Op, Pool, Program, Traits};
use rustc_hash::FxHashMap;

/// Below this lie null, dangling pointers and functions.
const FIRST_BASE: u32 = 1 << 20;
/// Variables whose numbers are only compared start here, anew in each function.
pub const FIRST_LOCAL_BASE: u32 = 1 << 27;
const FIRST_LARGE_BASE: u32 = 1 << 28;
const ALIGNMENT: u32 = 4096;
const MAX_SMALL_BYTES: u32 = 1 << 20;
/// How many numbers on each side of a root still mean it.
pub const MARGIN: u32 = 1 << 16;
/// Roots that come later have no margins, so that there is room for many.
const MAX_BYTES_WITH_MARGINS: u32 = 1 << 26;
/// NVIDIA's driver may read a constant or a uniform at its number plus a signed 16-bit offset, and gets zeros if the low
/// halves carry. They do not for a base in the first half of such a span.
const SPAN: u32 = 1 << 16;

/// The bytes that a variable takes up. One more than it has, so that its end is not another's start.
pub fn room_for(pool: &Pool, pointer: GlobalId) -> u32 {
    let size = pool.pointee(pointer).map_or(0, |ty| padded_size(pool, ty));
    size.saturating_add(16)
        .checked_next_power_of_two()
        .filter(|&room| room <= ALIGNMENT)
        .unwrap_or(size.saturating_add(ALIGNMENT + 16) & !(ALIGNMENT - 1))
}

pub fn is_large(pool: &Pool, variable: GlobalId) -> bool {
    pool.constant_behind(variable.into()).is_none() && room_for(pool, pool[variable].ty) > MAX_SMALL_BYTES
}

/// Gives the next base for a variable that needs this much room.
pub fn allot(next: &mut u32, room: u32) -> u32 {
    let base = next.next_multiple_of(room.min(ALIGNMENT));
    *next = base.saturating_add(room).min(u32::MAX / 2);
    base
}

#[derive(Default)]
pub struct Bases {
    /// The base and the margin.
    small: FxHashMap<GlobalId, (u32, u32)>,
    used: u32,
}

impl Bases {
    pub fn of_small(&mut self, pool: &Pool, variable: GlobalId) -> u32 {
        let place = || {
            if self.used % SPAN > SPAN / 2 {
                self.used = self.used.next_multiple_of(SPAN);
            }
            let margin = if self.used < MAX_BYTES_WITH_MARGINS { MARGIN } else { 0 };
            let room = room_for(pool, pool[variable].ty).saturating_add(2 * margin);
            (FIRST_BASE + margin + allot(&mut self.used, room), margin)
        };
        self.small.entry(variable).or_insert_with(place).0
    }

    pub fn margin_of_small(&self, variable: GlobalId) -> Option<u32> {
        self.small.get(&variable).map(|&(_, margin)| margin)
    }

    pub fn is_exhausted(&self) -> bool {
        FIRST_BASE + self.used > FIRST_LOCAL_BASE
    }
}

/// Whether the instruction makes an address from a number.
pub fn decodes(pool: &Pool, inst: &Inst) -> bool {
    pool.is_address(inst.ty)
        && !matches!(inst.op, Op::Phi | Op::Select | Op::FunctionParameter | Op::CopyObject)
        && inst.step(pool).is_none()
}

/// Whether it makes or reads the number of an address.
pub fn is_involved(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    let last_has_address =
        || inst.args.last().is_some_and(|&last| pool.has(function.type_of(pool, last), Traits::ADDRESS));
    match inst.op {
        Op::ConvertPtrToU => true,
        Op::Store => pool.has(function.type_of(pool, inst.args[1]), Traits::ADDRESS),
        Op::ReturnValue => last_has_address(),
        _ => decodes(pool, inst) || pool.is_aggregate(inst.ty) && pool.has(inst.ty, Traits::ADDRESS),
    }
}

/// What numbers mean in one entry point.
#[derive(Default)]
pub struct Space {
    /// For each instruction that [`decodes`], the variables that its number can point into.
    pub sources: FxHashMap<(FunctionId, InstId), Vec<(GlobalId, Phase)>>,
    /// The large ones among them all.
    large: Vec<GlobalId>,
    interface: Vec<GlobalId>,
}

impl Space {
    pub fn new(program: &Program, entry: FunctionId, has_numbers: bool) -> Self {
        if !has_numbers {
            return Self::default();
        }
        let sources = provenance::find_sources(program, entry);
        let mut large: Vec<_> =
            sources.values().flatten().map(|&(id, _)| id).filter(|&id| is_large(&program.pool, id)).collect();
        large.sort_unstable();
        large.dedup();
        let interface = program.entry_points.iter().find(|it| it.function == entry).map(|it| it.interface.clone());
        Self { sources, large, interface: interface.unwrap_or_default() }
    }

    pub fn is_decoded(&self, variable: GlobalId) -> bool {
        self.sources.values().flatten().any(|&(id, _)| id == variable)
    }

    /// The base of a large variable, and how many bytes it has to itself if that is a limit.
    pub fn of_large(&self, variable: GlobalId) -> (u32, Option<u32>) {
        match self.large.iter().position(|&own| own == variable) {
            Some(position) => {
                let share = (FIRST_LARGE_BASE.wrapping_neg() / self.large.len() as u32) & !(ALIGNMENT - 1);
                (FIRST_LARGE_BASE + position as u32 * share, Some(share))
            }
            None => {
                let position = self.interface.iter().position(|&own| own == variable).unwrap_or(0) as u32;
                (FIRST_LARGE_BASE + FIRST_LARGE_BASE / 2 + position % 56 * (FIRST_LARGE_BASE / 4), None)
            }
        }
    }
}

#[cfg(test)]
#[test]
fn bases_are_apart_and_in_the_first_half_of_a_span() {
    let (mut pool, mut bases, mut end) = (Pool::default(), Bases::default(), 0);
    for length in 1..2000 {
        let length_id = pool.index(length);
        let array = pool.add(Op::TypeArray, Pool::VOID, crate::ir::operands![Pool::U32, length_id]);
        let pointer = pool.generic_pointer(array);
        let variable =
            pool.add(Op::Variable, pointer, crate::ir::operands![rspirv::spirv::StorageClass::Private as u32]);
        let base = bases.of_small(&pool, variable);
        assert!(base > end && base % SPAN <= SPAN / 2, "{base:#x} follows {end:#x}");
        end = base + 4 * length;
    }
}
