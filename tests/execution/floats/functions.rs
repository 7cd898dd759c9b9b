//! The functions, each with its number of operands and its precision.

/// An intrinsic of `core` on the GPU, and the method of `std` that wraps it on the CPU.
macro_rules! either {
    ($intrinsic:expr, $method:expr) => {
        cfg_select! {
            target_arch = "spirv" => { $intrinsic }
            _ => { $method }
        }
    };
}

/// Adds the groups that are the same for both widths.
macro_rules! functions {
    ($float:ident, $x:ident, $y:ident; $($rest:tt)*) => {
        use crate::outcome::Outcome;
        use libm::Libm;
        use spirv_std::num_traits::{Euclid, Float, float::FloatCore};

        type F = $float;

        crate::groups! { $float, $x, $y;
            operators {
                2 Exact => $x + $y, 2 Exact => $x - $y, 2 Exact => $x * $y, 2 Ulps(3) => $x / $y, 2 Exact => $x % $y,
                1 Exact => -$x, 1 Exact => $x % 1.0, 1 Exact => $x % 3.0, 2 Exact => Euclid::rem_euclid(&$x, &$y),
                2 Exact => $x == $y, 2 Exact => $x != $y, 2 Exact => $x < $y, 2 Exact => $x <= $y, 2 Exact => $x > $y,
                2 Exact => $x >= $y, 2 Exact => $x.partial_cmp(&$y).map_or(2, |order| order as i32),
                2 Exact => $x.total_cmp(&$y) as i32, 2 EitherZero => $x.min($y), 2 EitherZero => $x.max($y),
                1 EitherZero => $x.clamp(-1.0, 2.0), 2 Exact => $x.copysign($y), 2 Exact => $x.midpoint($y),
                1 Exact => $x.abs(), 1 Exact => $x.signum(), 1 Ulps(3) => $x.recip(), 1 Exact => $x.to_degrees(),
                1 Exact => $x.to_radians(), 1 Exact => $x.next_up(), 1 Exact => $x.next_down(), 1 Exact => $x.is_nan(),
                1 Exact => $x.is_finite(), 1 Exact => $x.is_infinite(), 1 Exact => $x.is_normal(),
                1 Exact => $x.is_sign_negative(), 1 Exact => $x.classify() as u32,
                1 Exact => [1.0, F::INFINITY, F::NAN, F::NEG_INFINITY][$x as u8 as usize % 4],
            }
            casts {
                1 Exact => $x as u8, 1 Exact => $x as i8, 1 Exact => $x as u16, 1 Exact => $x as i16,
                1 Exact => $x as u32, 1 Exact => $x as i32, 1 Exact => $x as u64, 1 Exact => $x as i64,
                1 Exact => $x as u128, 1 Exact => $x as i128, 1 Exact => $x.to_bits() as F,
                1 Exact => $x.to_bits().cast_signed() as F, 1 Exact => $x.to_bits() as i8 as F,
                1 Exact => (u128::from($x.to_bits()) << 61 | 1) as F,
                1 Exact => -(i128::from($x.to_bits()) << 40) as F, 1 Exact => F::NAN as i32,
                1 Exact => F::INFINITY as u64, 1 Exact => F::MIN as i16, 1 Exact => F::MIN as u32,
            }
            rounding {
                1 Exact => Float::floor($x), 1 Exact => Float::ceil($x), 1 Exact => Float::trunc($x),
                1 Exact => Float::round($x), 1 Exact => Float::fract($x), 1 Exact => Libm::<F>::rint($x),
                1 Exact => FloatCore::round($x), 1 Ulps(5) => Float::sqrt($x),
                2 Unfused => Float::mul_add($x, $y, -1.0), 2 Exact => Float::powi($x, $y as i32 % 40),
                2 Exact => Libm::<F>::fmod($x, $y), 2 EitherZero => Libm::<F>::fmin($x, $y),
                2 EitherZero => Libm::<F>::fmax($x, $y), 2 Exact => Libm::<F>::copysign($x, $y),
                1 Exact => Libm::<F>::fabs($x), 2 Exact => either!(powi($x, $y as i32 % 40), $x.powi($y as i32 % 40)),
                1 Exact => either!(round($x), $x.round()), 1 Exact => either!(floor($x), $x.floor()),
                1 Exact => either!(round_ties_even($x), $x.round_ties_even()),
            }
            parts {
                1 Exact => Libm::<F>::frexp($x).0, 1 Exact => Libm::<F>::frexp($x).1, 1 Exact => Libm::<F>::ilogb($x),
                1 Exact => Libm::<F>::modf($x).0, 1 Exact => Libm::<F>::modf($x).1,
                2 Exact => Libm::<F>::ldexp($x, $y as i32), 2 Exact => Libm::<F>::nextafter($x, $y),
                2 Exact => Libm::<F>::fdim($x, $y), 2 Exact => Libm::<F>::remainder($x, $y),
            }
            $($rest)*
        }
    };
}

pub mod single {
    #[cfg(target_arch = "spirv")]
    use core::intrinsics::{
        floorf32 as floor, powif32 as powi, round_ties_even_f32 as round_ties_even, roundf32 as round,
    };

    functions! { f32, x, y;
        powers {
            1 Exponential => Float::exp(x),
            1 Exponential => Float::exp2(x),
            1 Exponential => Libm::<F>::exp10(x),
            1 Exponential => Float::exp_m1(x),
            2 Power => Float::powf(x, y),
            1 Ulps(4) => Float::cbrt(x),
            2 Ulps(6) => Float::hypot(x, y),
        }
        logarithms {
            1 Logarithm => Float::ln(x),
            1 Logarithm => Float::log2(x),
            1 Logarithm => Float::log10(x),
            1 Ulps(32) => Float::ln_1p(x),
        }
        circular {
            1 Sine => Float::sin(x),
            1 Sine => Float::cos(x),
            1 Tangent => Float::tan(x),
            1 Sine => Float::sin_cos(x).0,
            1 Sine => Float::sin_cos(x).1,
        }
        angles {
            1 Angle => Float::asin(x),
            1 Angle => Float::acos(x),
            1 Angle => Float::atan(x),
            2 Angle => Float::atan2(x, y),
        }
        hyperbolic {
            1 Exponential => Float::sinh(x),
            1 Exponential => Float::cosh(x),
            1 Ulps(32) => Float::tanh(x),
            1 Ulps(32) => Float::asinh(x),
            1 Ulps(32) => Float::acosh(x),
            1 Ulps(32) => Libm::<F>::atanh(x),
        }
        special {
            1 Mixed(1e-6) => Libm::<F>::erf(x),
            1 Mixed(1e-6) => Libm::<F>::erfc(x),
            1 Ulps(64) => Libm::<F>::tgamma(x),
            1 Mixed(1e-5) => Libm::<F>::lgamma(x),
            1 Exact => Libm::<F>::lgamma_r(x).1,
        }
    }
}

/// A GPU has no instruction for these in `f64`, so they run `libm`'s code.
pub mod double {
    #[cfg(target_arch = "spirv")]
    use core::intrinsics::{
        floorf64 as floor, powif64 as powi, round_ties_even_f64 as round_ties_even, roundf64 as round,
    };

    functions! { f64, x, y;
        powers {
            1 Ulps(4) => Float::exp(x),
            1 Ulps(4) => Float::exp2(x),
            1 Ulps(4) => Libm::<F>::exp10(x),
            1 Ulps(4) => Float::exp_m1(x),
            2 Ulps(4) => Float::powf(x, y),
            1 Ulps(4) => Float::cbrt(x),
            2 Ulps(4) => Float::hypot(x, y),
        }
        logarithms {
            1 Ulps(4) => Float::ln(x),
            1 Ulps(4) => Float::log2(x),
            1 Ulps(4) => Float::log10(x),
            1 Finite => Float::ln_1p(x),
        }
        circular {
            1 Finite => Float::sin(x),
            1 Finite => Float::cos(x),
            1 Finite => Float::tan(x),
        }
        angles {
            1 Ulps(4) => Float::asin(x),
            1 Ulps(4) => Float::acos(x),
            1 Ulps(4) => Float::atan(x),
            2 Ulps(4) => Float::atan2(x, y),
        }
        hyperbolic {
            1 Ulps(4) => Float::sinh(x),
            1 Ulps(4) => Float::cosh(x),
            1 Finite => Float::tanh(x),
            1 Ulps(4) => Float::asinh(x),
            1 Ulps(4) => Libm::<F>::acosh(x),
            1 Ulps(4) => Libm::<F>::atanh(x),
        }
        special {
            1 Ulps(4) => Libm::<F>::erf(x),
            1 Ulps(4) => Libm::<F>::erfc(x),
            1 Ulps(4) => Libm::<F>::tgamma(x),
            1 Ulps(4) => Libm::<F>::lgamma(x),
            1 Exact => Libm::<F>::lgamma_r(x).1,
        }
    }
}
