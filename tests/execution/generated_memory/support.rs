//! What the generated programs call. Nothing here panics, and no result depends on a layout that Rust leaves open.
#![no_std]

use core::mem::MaybeUninit;
use core::num::NonZeroU16;

pub const LANES: usize = 4;
/// The words of the output that each lane has, of which the first [`NOTES`] hold its hashes.
pub const SLOTS: usize = 16;
pub const NOTES: usize = 4;

pub type Shared = [[u32; 6]; LANES];
pub type Program = fn(u32, &[u32], &mut [u32], &mut Shared);

/// Declares the entry point for a [`Program`].
#[macro_export]
macro_rules! entry_point {
    ($name:ident, $program:ident) => {
        #[cfg(target_arch = "spirv")]
        #[rust_gpu::spirv(compute(threads(4)))]
        pub fn $name(
            #[rust_gpu::spirv(local_invocation_index)] lane: u32,
            #[rust_gpu::spirv(storage_buffer, descriptor_set = 0, binding = 0)] input: &[u32],
            #[rust_gpu::spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [u32],
            #[rust_gpu::spirv(workgroup)] shared: &mut Shared,
        ) {
            $program(lane, input, out, shared)
        }
    };
}

pub const fn mix(hash: u32, word: u32) -> u32 {
    let product = (hash ^ word).wrapping_mul(0x9e37_79b1).wrapping_add(0x7f4a_7c15);
    product ^ product >> 15
}

pub trait Digest {
    fn digest(&self) -> u32;
    /// Changes it in place.
    fn stir(&mut self, seed: u32);
}

pub trait Value: Digest + Copy {
    fn make(seed: u32) -> Self;
}

macro_rules! scalars {
    ($($ty:ty: |$seed:ident| $make:expr, |$own:ident| $digest:expr;)*) => {$(
        impl Value for $ty {
            fn make($seed: u32) -> Self {
                $make
            }
        }

        impl Digest for $ty {
            fn digest(&self) -> u32 {
                let $own = *self;
                $digest
            }

            fn stir(&mut self, seed: u32) {
                *self = Self::make(self.digest().wrapping_add(seed));
            }
        }
    )*};
}

scalars! {
    bool: |seed| seed & 4 != 0, |own| own.into();
    u8: |seed| seed as u8, |own| own.into();
    i8: |seed| seed as i8, |own| own as u32;
    u16: |seed| seed as u16, |own| own.into();
    i16: |seed| seed as i16, |own| own as u32;
    u32: |seed| seed, |own| own;
    i32: |seed| seed as i32, |own| own as u32;
    u64: |seed| u64::from(!seed) << 29 ^ u64::from(seed), |own| own as u32 ^ ((own >> 32) as u32).rotate_left(7);
    i64: |seed| i64::from(seed as i32) << 9, |own| (own as u64).digest();
    u128: |seed| u128::from(u64::make(seed)) << 61 | u128::from(seed), |own| mix((own as u64).digest(), ((own >> 64) as u64).digest());
    f32: |seed| f32::from(seed as i8) * 0.25 + 0.125, |own| own.to_bits();
    char: |seed| char::from(seed as u8), |own| own.into();
    NonZeroU16: |seed| NonZeroU16::new(seed as u16).unwrap_or(NonZeroU16::MAX), |own| own.get().into();
}

impl<T: Value> Value for Option<T> {
    fn make(seed: u32) -> Self {
        (seed % 3 != 0).then(|| T::make(seed >> 2))
    }
}

impl<T: Value> Digest for Option<T> {
    fn digest(&self) -> u32 {
        self.as_ref().map_or(77, T::digest)
    }

    fn stir(&mut self, seed: u32) {
        match self {
            Some(inner) if seed & 8 != 0 => inner.stir(seed),
            _ => *self = Self::make(seed),
        }
    }
}

impl<T: Value, const N: usize> Value for [T; N] {
    fn make(seed: u32) -> Self {
        let mut all = [T::make(seed); N];
        for (index, element) in (0..).zip(&mut all[1..]) {
            *element = T::make(mix(seed, index));
        }
        all
    }
}

impl<T: Value, const N: usize> Digest for [T; N] {
    fn digest(&self) -> u32 {
        digest_all(self)
    }

    fn stir(&mut self, seed: u32) {
        self[seed as usize % N].stir(seed >> 1);
    }
}

pub fn digest_all<'a, T: Value + 'a>(all: impl IntoIterator<Item = &'a T>) -> u32 {
    let mut hash = 1;
    for element in all {
        hash = mix(hash, element.digest());
    }
    hash
}

/// Like every slice in the programs, the part is not empty.
pub fn part<T>(all: &[T], start: u32, length: u32) -> &[T] {
    let rest = &all[start as usize % all.len()..];
    &rest[..=length as usize % rest.len()]
}

pub fn part_mut<T>(all: &mut [T], start: u32, length: u32) -> &mut [T] {
    let (_, rest) = all.split_at_mut(start as usize % all.len());
    let length = 1 + length as usize % rest.len();
    &mut rest[..length]
}

pub fn at<T>(all: &[T], index: u32) -> &T {
    &all[index as usize % all.len()]
}

pub fn at_mut<T>(all: &mut [T], index: u32) -> &mut T {
    &mut all[index as usize % all.len()]
}

#[inline(never)]
pub fn either<T>(is_first: bool, first: T, second: T) -> T {
    if is_first { first } else { second }
}

/// # Safety
/// Neither type has padding, any bits are a `U`, and its size and alignment divide those of `T`.
pub unsafe fn cast<T, U>(all: &[T]) -> &[U] {
    unsafe { core::slice::from_raw_parts(all.as_ptr().cast(), size_of_val(all) / size_of::<U>()) }
}

/// # Safety
/// As for [`cast`], and any bits are a `T`.
pub unsafe fn cast_mut<T, U>(all: &mut [T]) -> &mut [U] {
    unsafe { core::slice::from_raw_parts_mut(all.as_mut_ptr().cast(), size_of_val(all) / size_of::<U>()) }
}

/// # Safety
/// Any bits are a `T`.
pub unsafe fn read_at<T: Value>(bytes: &[u8], offset: u32) -> T {
    match bytes.len().checked_sub(size_of::<T>()) {
        Some(last) => unsafe { bytes.as_ptr().add(offset as usize % (last + 1)).cast::<T>().read_unaligned() },
        None => T::make(offset),
    }
}

/// # Safety
/// `T` has no padding.
pub unsafe fn write_at<T>(bytes: &mut [u8], offset: u32, value: T) {
    if let Some(last) = bytes.len().checked_sub(size_of::<T>()) {
        unsafe { bytes.as_mut_ptr().add(offset as usize % (last + 1)).cast::<T>().write_unaligned(value) }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub union Overlay<A: Copy, B: Copy> {
    pub first: A,
    pub second: B,
}

#[repr(C, packed)]
pub struct Packed<T>(pub u8, pub T);

/// A struct that can end in a slice or a trait object.
pub struct Tailed<T: ?Sized>(pub u8, pub T);

/// A vector in place, as crates without allocation have.
pub struct Stack<T> {
    length: usize,
    slots: [MaybeUninit<T>; 4],
}

impl<T: Copy> Stack<T> {
    pub fn of(first: T) -> Self {
        let mut slots = [MaybeUninit::uninit(); 4];
        slots[0].write(first);
        Self { length: 1, slots }
    }

    pub fn push_if(mut self, condition: bool, value: T) -> Self {
        if let Some(slot) = self.slots.get_mut(self.length).filter(|_| condition) {
            slot.write(value);
            self.length += 1;
        }
        self
    }

    pub fn as_slice(&self) -> &[T] {
        // SAFETY: so many have been written.
        unsafe { core::slice::from_raw_parts(self.slots.as_ptr().cast(), self.length) }
    }
}

pub fn digest_halves<T: Value>(all: &[T]) -> u32 {
    match all.split_at(all.len() / 2) {
        ([], [only]) => only.digest(),
        (left, right) => mix(digest_halves(left), digest_halves(right)),
    }
}

pub fn stir_from_end<T: Value>(all: &mut [T], seed: u32) -> u32 {
    let Some((first, rest)) = all.split_first_mut() else { return seed };
    let seed = stir_from_end(rest, seed);
    first.stir(seed);
    first.digest()
}

pub struct Link<'a, T>(pub &'a T, pub Option<&'a Link<'a, T>>);

pub fn digest_chain<T: Value>(mut link: &Link<T>) -> u32 {
    let mut hash = link.0.digest();
    while let Some(next) = link.1 {
        (hash, link) = (mix(hash, next.0.digest()), next);
    }
    hash
}

/// Stirs its target when it is dropped.
pub struct Guard<'a, T: Digest + ?Sized>(pub &'a mut T, pub u32);

impl<T: Digest + ?Sized> Drop for Guard<'_, T> {
    fn drop(&mut self) {
        self.0.stir(self.1);
    }
}
