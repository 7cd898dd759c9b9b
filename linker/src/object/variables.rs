//! How an object stores what each function's named variables hold. `docs/formats.md` has the layout.

use super::format::BASE;
use crate::ir::{Binding, Function, Held, InstId, Variable};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// What a record says of its bytes. Its first number is this, plus [`KINDS`] times their count.
pub mod kinds {
    pub const UNKNOWN: u64 = 0;
    pub const BITS: u64 = 1;
    pub const RESIDENT: u64 = 2;
    pub const VALUE: u64 = 3;
    pub const PART: u64 = 4;
}

pub const KINDS: u64 = 5;

/// Most numbers are small, so each takes only as many of an entry's four digits as it needs, lowest first.
/// A digit from this on says that more follow.
const RADIX: u64 = 63;

fn to_entries(numbers: &[u64]) -> Vec<u32> {
    let mut digits = Vec::new();
    for mut number in numbers.iter().copied() {
        while number >= RADIX {
            digits.push((RADIX + number % RADIX) as u32);
            number /= RADIX;
        }
        digits.push(number as u32);
    }
    digits.chunks(4).map(|digits| digits.iter().rev().fold(0, |entry, digit| entry * BASE + digit)).collect()
}

/// May end with some zeros more.
pub fn from_entries(entries: &[u32]) -> Vec<u64> {
    let (mut numbers, mut number, mut scale) = (Vec::new(), 0_u64, 1_u64);
    for digit in entries.iter().flat_map(|entry| [0, 1, 2, 3].map(|place| u64::from(entry / BASE.pow(place) % BASE))) {
        (number, scale) = (number.wrapping_add(scale.wrapping_mul(digit % RADIX)), scale.wrapping_mul(RADIX));
        if digit < RADIX {
            numbers.push(number);
            (number, scale) = (0, 1);
        }
    }
    numbers
}

#[derive(Default)]
pub struct Encoder {
    pub variables: IndexSet<Variable, FxBuildHasher>,
    /// Each function's run: its length, and its entries.
    pub bindings: Vec<u32>,
}

impl Encoder {
    /// Returns where the function's run starts, plus one, or zero if it needs none.
    pub fn add(&mut self, function: &Function) -> u32 {
        let mut variables = function.variables.clone();
        variables.prune();
        if variables.is_empty() {
            return 0;
        }
        let insts = || function.params.iter().copied().chain(function.body()).zip(0..);
        let positions: FxHashMap<InstId, u64> = insts().collect();
        let (mut numbers, mut last) = (Vec::new(), 0);
        let mut record = |kind: u64, size: u32, variable, offset: u32, position: u64, more: &[u64]| {
            let (variable, step) =
                (self.variables.insert_full(variable).0, position - std::mem::replace(&mut last, position));
            numbers.extend([kind + KINDS * u64::from(size), variable as u64, offset.into(), step].iter().chain(more));
        };
        for resident in &variables.residents {
            record(kinds::RESIDENT, 0, resident.variable, resident.offset, 0, &[positions[&resident.memory]]);
        }
        for (id, position) in insts() {
            for &Binding { variable, offset, size, ref held } in variables.before(id) {
                let (kind, more) = match held {
                    Held::Bits(bits) => (kinds::BITS, vec![*bits]),
                    Held::Value(value, path) if let Some(&value) = positions.get(value) => {
                        let indices = [path.len() as u64].into_iter().chain(path.iter().map(|&index| index.into()));
                        match position.checked_sub(value) {
                            Some(back) if path.is_empty() => (kinds::VALUE, vec![back]),
                            Some(back) => (kinds::PART, [back].into_iter().chain(indices).collect()),
                            None => (kinds::UNKNOWN, Vec::new()),
                        }
                    }
                    _ => (kinds::UNKNOWN, Vec::new()),
                };
                record(kind, size, variable, offset, position, &more);
            }
        }
        let (start, entries) = (self.bindings.len(), to_entries(&numbers));
        self.bindings.extend([entries.len() as u32].iter().chain(&entries));
        start as u32 + 1
    }
}

#[cfg(test)]
#[test]
fn numbers_of_every_size_come_back() {
    let numbers = [0, 62, 63, 125, 126, 3968, 3969, u32::MAX.into(), u64::MAX, 1];
    assert_eq!(from_entries(&to_entries(&numbers))[..numbers.len()], numbers);
}
