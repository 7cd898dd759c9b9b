//! The methods that `std` adds to floats.

use core::intrinsics::*;

macro_rules! methods {
    ($($name:ident($($other:ident: $ty:ty),*) = $single:expr, $double:expr;)*) => {
        pub trait Float: Sized {
            $(fn $name(self, $($other: $ty),*) -> Self;)*
        }

        impl Float for f32 {
            $(fn $name(self, $($other: $ty),*) -> Self { $single(self, $($other),*) })*
        }

        impl Float for f64 {
            $(fn $name(self, $($other: $ty),*) -> Self { $double(self, $($other),*) })*
        }
    };
}

methods! {
    floor() = floorf32, floorf64;
    ceil() = ceilf32, ceilf64;
    round() = roundf32, roundf64;
    round_ties_even() = round_ties_even_f32, round_ties_even_f64;
    trunc() = truncf32, truncf64;
    fract() = core::f32::math::fract, core::f64::math::fract;
    sqrt() = sqrtf32, sqrtf64;
    mul_add(factor: Self, term: Self) = fmaf32, fmaf64;
    div_euclid(divisor: Self) = core::f32::math::div_euclid, core::f64::math::div_euclid;
    rem_euclid(divisor: Self) = core::f32::math::rem_euclid, core::f64::math::rem_euclid;
    powi(exponent: i32) = powif32, powif64;
    powf(exponent: Self) = powf32, powf64;
    exp() = expf32, expf64;
    exp2() = exp2f32, exp2f64;
    ln() = logf32, logf64;
    log(base: Self) = |x, base| logf32(x) / logf32(base), |x, base| logf64(x) / logf64(base);
    log2() = log2f32, log2f64;
    log10() = log10f32, log10f64;
}
