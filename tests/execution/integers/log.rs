//! Results of any type, each as one word.

use core::cmp::Ordering;

pub const SLOTS: usize = 136;

pub type Row = [u32; SLOTS];

pub struct Log<'a> {
    row: &'a mut Row,
    count: usize,
    #[cfg(not(target_arch = "spirv"))]
    pub names: [&'static str; SLOTS],
}

impl<'a> Log<'a> {
    pub fn new(row: &'a mut Row) -> Self {
        Self {
            row,
            count: 0,
            #[cfg(not(target_arch = "spirv"))]
            names: [""; SLOTS],
        }
    }

    #[cfg(not(target_arch = "spirv"))]
    pub fn name_next(&mut self, name: &'static str) {
        self.names[self.count] = name;
    }

    pub fn push(&mut self, word: u32) {
        // SAFETY: the CPU has run the same code first, and `name_next` checks the index there.
        unsafe { *self.row.get_unchecked_mut(self.count) = word };
        self.count += 1;
    }
}

/// A change in either operand alone always changes the result.
pub fn mix(sum: u32, word: u32) -> u32 {
    (sum ^ sum >> 15).wrapping_mul(0x2c1b_3c6d).wrapping_add(word)
}

pub trait Digest {
    fn digest(self) -> u32;
}

macro_rules! digests {
    ($($($ty:ty),* => |$value:ident| $digest:expr;)*) => {
        $(digests!(@each [$($ty),*] $value $digest);)*
    };
    (@each [$($ty:ty),*] $value:ident $digest:expr) => {
        $(impl Digest for $ty {
            fn digest(self) -> u32 {
                let $value = self;
                $digest
            }
        })*
    };
}

digests! {
    bool, char, u8, i8, u16, i16, i32, Ordering => |value| value as u32;
    u32 => |value| value;
    f32 => |value| value.to_bits();
    u64, i64 => |value| mix((value >> 32) as u32, value as u32);
    u128, i128 => |value| mix(((value >> 64) as u64).digest(), (value as u64).digest());
}

impl<T: Digest> Digest for Option<T> {
    fn digest(self) -> u32 {
        self.map_or(0x5bd1_e995, T::digest)
    }
}

impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(self) -> u32 {
        mix(self.0.digest(), self.1.digest())
    }
}

impl<const N: usize> Digest for [u8; N] {
    fn digest(self) -> u32 {
        (0..N).fold(0, |sum, index| mix(sum, self[index].into()))
    }
}
