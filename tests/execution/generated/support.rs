//! The types and generic code that generated programs are built from.
#![no_std]

use core::cmp::Ordering;

pub use spirv_std::glam::UVec3;
pub use spirv_std::spirv;

/// A program runs this many times at once, on different values.
pub const LANES: usize = 8;
/// The words of `out` that each lane writes.
pub const SLOTS: usize = 4;

/// A program as the CPU calls it: lane, `first`, `second`, `out`.
pub type Program = fn(u32, &[u32], &[u32], &mut [u32]);

#[derive(Clone, Copy)]
pub struct Pair {
    pub low: u32,
    pub high: u32,
}

#[derive(Clone, Copy)]
pub struct State {
    pub count: u32,
    pub cells: [u32; 4],
    pub pair: Pair,
}

impl State {
    pub fn new(seed: u32) -> Self {
        Self { count: seed, cells: [1, seed ^ 9, 3, seed >> 1], pair: Pair { low: 5, high: !seed } }
    }

    pub fn cell(&mut self, index: u32) -> &mut u32 {
        &mut self.cells[index as usize]
    }

    pub fn smaller(&mut self) -> &mut u32 {
        if self.pair.low < self.pair.high { &mut self.pair.low } else { &mut self.pair.high }
    }
}

/// Where a lane leaves its trace. What it wrote before a panic stays.
pub struct Trace<'a> {
    pub out: &'a mut [u32],
    pub base: usize,
}

impl Trace<'_> {
    pub fn note(&mut self, slot: usize, value: u32) {
        let word = &mut self.out[self.base + slot];
        *word = mix(*word, value);
    }
}

#[derive(Clone, Copy)]
pub struct View<'a> {
    pub items: &'a [u32],
    pub skip: u32,
}

impl View<'_> {
    pub fn advance(self, by: u32) -> Self {
        Self { items: self.items, skip: self.skip + by % 3 }
    }

    pub fn at(&self, index: u32) -> u32 {
        self.items[(self.skip + index) as usize]
    }
}

#[derive(Clone, Copy)]
pub enum Step {
    Add(u32),
    Flip(u32),
    Stay,
}

impl Step {
    pub fn of(value: u32) -> Self {
        match value % 3 {
            0 => Self::Add(value >> 2),
            1 => Self::Flip(value),
            _ => Self::Stay,
        }
    }
}

pub trait Digest {
    fn digest(&self) -> u32;
}

impl Digest for u32 {
    fn digest(&self) -> u32 {
        *self
    }
}

impl Digest for Pair {
    fn digest(&self) -> u32 {
        mix(self.low, self.high)
    }
}

impl<T: Digest, const N: usize> Digest for [T; N] {
    fn digest(&self) -> u32 {
        let (mut sum, mut index) = (0, 0);
        while index < N {
            sum = mix(sum, self[index].digest());
            index += 1;
        }
        sum
    }
}

impl Digest for State {
    fn digest(&self) -> u32 {
        mix(mix(self.count, self.cells.digest()), self.pair.digest())
    }
}

pub fn mix(a: u32, b: u32) -> u32 {
    a.wrapping_mul(31).wrapping_add(b ^ (b >> 7))
}

pub fn order(a: u32, b: u32) -> u32 {
    match a.cmp(&b) {
        Ordering::Less => 11,
        Ordering::Equal => 22,
        Ordering::Greater => 33,
    }
}

pub fn if_even(value: u32) -> Option<u32> {
    if value & 1 == 0 { Some(value >> 1) } else { None }
}

pub fn pick<'a, T: ?Sized>(condition: bool, a: &'a T, b: &'a T) -> &'a T {
    if condition { a } else { b }
}

pub fn exchange<T: Copy>(a: &mut T, b: &mut T) {
    (*a, *b) = (*b, *a);
}

pub fn twice(function: impl Fn(u32) -> u32, value: u32) -> u32 {
    function(function(value))
}

pub fn repeat(count: u32, mut body: impl FnMut(u32)) {
    for index in 0..count {
        body(index);
    }
}
