//! Float functions that give the very bits that the CPU does.

use core::intrinsics::{truncf32, truncf64, unchecked_rem};

macro_rules! exact_functions {
    ($float:ident, $bits:ident, $trunc:ident) => {
        mod $float {
            use super::{unchecked_rem, $trunc};

            const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
            const FRACTION_MASK: $bits = (1 << FRACTION_BITS) - 1;

            /// SPIR-V's `Round` may take a half either way.
            #[unsafe(export_name = concat!("__spirv_round_", stringify!($float)))]
            pub fn round(x: $float) -> $float {
                let whole = $trunc(x);
                let away = whole + $float::copysign(1.0, x);
                if (x - whole).abs() >= 0.5 { away } else { whole }
            }

            #[unsafe(export_name = concat!("__spirv_powi_", stringify!($float)))]
            pub fn powi(mut base: $float, exponent: i32) -> $float {
                let (mut product, mut rest) = (1.0, exponent.unsigned_abs());
                while rest != 0 {
                    product *= if rest & 1 == 1 { base } else { 1.0 };
                    base *= base;
                    rest >>= 1;
                }
                if exponent < 0 { 1.0 / product } else { product }
            }

            /// A GPU computes `OpFRem` from a rounded quotient, so that `6.0 % 3.0` may be 3.
            #[unsafe(export_name = concat!("__spirv_fmod_", stringify!($float)))]
            pub fn fmod(x: $float, y: $float) -> $float {
                let (dividend, divisor) = (x.abs(), y.abs());
                // With such a divisor, as in `x % 1.0`, every step is exact.
                if (divisor.to_bits() & FRACTION_MASK == 0) & (divisor >= 1.0) & (divisor <= 1e30) {
                    return (dividend - divisor * $trunc(dividend * (1.0 / divisor))).copysign(x);
                }
                $float::from_bits(remainder(dividend.to_bits(), divisor.to_bits())).copysign(x)
            }

            /// Long division of the significands. It takes and gives the bits of floats without a sign.
            fn remainder(dividend: $bits, divisor: $bits) -> $bits {
                const INFINITY: $bits = $float::INFINITY.to_bits();
                if (dividend >= INFINITY) | (divisor > INFINITY) | (divisor == 0) {
                    return $float::NAN.to_bits();
                }
                if dividend < divisor {
                    return dividend;
                }
                let ((mut rest, high), (modulus, low)) = (decompose(dividend), decompose(divisor));
                let mut places = high - low;
                loop {
                    let step = places.min($bits::BITS - $float::MANTISSA_DIGITS);
                    // SAFETY: the divisor is not zero.
                    rest = unsafe { unchecked_rem(rest << step, modulus) };
                    places -= step;
                    if places == 0 {
                        break;
                    }
                }
                let shift = (rest.leading_zeros() - ($bits::BITS - $float::MANTISSA_DIGITS)).min(low - 1);
                // The leading one, if there is one, carries into the exponent.
                let bits = (rest << shift) + (((low - 1 - shift) as $bits) << FRACTION_BITS);
                if rest == 0 { 0 } else { bits }
            }

            /// `libm` multiplies by constants in turn, which a driver may merge into one that overflows.
            #[unsafe(export_name = concat!("__spirv_scalbn_", stringify!($float)))]
            pub fn scalbn(x: $float, power: i32) -> $float {
                const TOP: i32 = 2 * $float::MAX_EXP - 1;
                const LIFT: i32 = FRACTION_BITS as i32 + 2;
                let size = x.to_bits() & $bits::MAX >> 1;
                if (size == 0) | (size >= $float::INFINITY.to_bits()) {
                    return x;
                }
                let (significand, exponent) = decompose(size);
                let shift = significand.leading_zeros() - ($bits::BITS - $float::MANTISSA_DIGITS);
                let exponent = (exponent as i32 - shift as i32).saturating_add(power).max(1 - LIFT);
                let with = |exponent: i32| {
                    $float::from_bits((significand << shift) + (((exponent - 1) as $bits) << FRACTION_BITS))
                };
                let scaled = match exponent {
                    TOP.. => $float::INFINITY,
                    1.. => with(exponent),
                    // The product rounds to a subnormal.
                    _ => with(exponent + LIFT) * (0.25 * $float::EPSILON),
                };
                scaled.copysign(x)
            }

            /// The significand, and the biased exponent.
            fn decompose(bits: $bits) -> ($bits, u32) {
                let exponent = ((bits >> FRACTION_BITS) as u32).max(1);
                (bits - (((exponent - 1) as $bits) << FRACTION_BITS), exponent)
            }
        }
    };
}

exact_functions!(f32, u32, truncf32);
exact_functions!(f64, u64, truncf64);
