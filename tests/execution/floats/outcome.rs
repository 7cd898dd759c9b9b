//! A result of any type, in a form that needs only integers to compare.

#[derive(Clone, Copy)]
pub struct Outcome {
    pub bits: u64,
    /// Orders floats by value, with -0 below 0 and every NaN at the top.
    pub rank: u64,
    pub is_float: bool,
}

macro_rules! floats {
    ($($float:ident $bits:ident),*) => {$(
        impl From<$float> for Outcome {
            fn from(value: $float) -> Self {
                let (bits, sign) = (value.to_bits(), 1 << ($bits::BITS - 1));
                let rank = if bits & sign == 0 { bits | sign } else { !bits };
                let is_nan = bits & !sign > $float::INFINITY.to_bits();
                Self { bits: bits.into(), rank: if is_nan { u64::MAX } else { rank.into() }, is_float: true }
            }
        }
    )*};
}

floats!(f32 u32, f64 u64);

macro_rules! integers {
    ($($int:ident),*) => {$(
        impl From<$int> for Outcome {
            fn from(value: $int) -> Self {
                let bits = value as u64 ^ ((value as u128 >> 64) as u64).wrapping_mul(3);
                Self { bits, rank: bits, is_float: false }
            }
        }
    )*};
}

integers!(bool, u8, i8, u16, i16, u32, i32, u64, i64, u128, i128);
