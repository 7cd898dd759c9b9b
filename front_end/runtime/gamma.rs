//! The gamma function. `libm`'s own would need `f64`.

use core::f32::consts::PI;
use core::intrinsics::{floorf32, logf32, sinf32, truncf32};

/// Further from zero than this, gamma is infinite or zero.
const RANGE: f32 = 44.0;
/// Further from zero than this, two terms of Stirling's series are enough.
const STIRLING: f32 = 16.0;
const LN_ROOT_TAU: f32 = 0.918_938_5;

/// Gamma of `1 + t`, for `t` from 0 to 1. It is exact at both ends, so that factorials are too.
fn near_one(t: f32) -> f32 {
    // Interpolated at Chebyshev's nodes.
    let [a, b, c, d, e, f, g, h] =
        [-0.024472917, 0.12235794, -0.2806054, 0.41437056, -0.46786557, 0.49352812, -0.41174368, 0.5772149];
    1.0 + t * (t - 1.0) * (h + t * (g + t * (f + t * (e + t * (d + t * (c + t * (b + t * a)))))))
}

#[unsafe(export_name = "__spirv_tgamma_f32")]
pub fn tgamma(x: f32) -> f32 {
    if x.is_nan() | (x < 0.0) & (truncf32(x) == x) {
        return f32::NAN;
    }
    if (x == 0.0) | (x > RANGE) {
        return f32::INFINITY.copysign(x);
    }
    if x < -RANGE {
        return 0.0_f32.copysign(sign(x) as f32);
    }
    let (mut gamma, mut at) = (near_one(x - floorf32(x)), x);
    while at >= 2.0 {
        at -= 1.0;
        gamma *= at;
    }
    while at < 1.0 {
        gamma /= at;
        at += 1.0;
    }
    gamma
}

fn sign(x: f32) -> i32 {
    let whole = floorf32(x);
    let is_odd = truncf32(0.5 * whole) != 0.5 * whole;
    if (x < 0.0) & (whole != x) & is_odd | (x.to_bits() == 1 << 31) { -1 } else { 1 }
}

#[unsafe(export_name = "__spirv_lgamma_r_f32")]
pub fn lgamma_r(x: f32) -> (f32, i32) {
    let (size, fraction) = (x.abs(), (x - truncf32(x)).abs());
    let logarithm = if (size == f32::INFINITY) | (x <= 0.0) & (fraction == 0.0) {
        f32::INFINITY
    } else if size < STIRLING {
        logf32(tgamma(x).abs())
    } else {
        let stirling = (size - 0.5) * (logf32(size) - 1.0) + (LN_ROOT_TAU - 0.5) + 1.0 / (12.0 * size);
        if x < 0.0 { logf32(PI / (size * sinf32(PI * fraction.min(1.0 - fraction)))) - stirling } else { stirling }
    };
    (logarithm, sign(x))
}
