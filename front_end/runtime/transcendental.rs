//! Float functions made from the GPU's `exp2`, `log2` and the like, with Rust's results for zeros, negative numbers,
//! infinities and arguments near zero. `libm`'s own would need `f64`, and be many times slower.

use core::f32::consts::{LN_2, LOG2_10, LOG10_2, PI};
use core::intrinsics::{cosf32, exp2f32, expf32, log2f32, logf32, sinf32, sqrtf32, truncf32};

/// Below this, a series is more exact than the instruction.
const NEAR_ZERO: f32 = 0.5;
/// Above this, adding 1 to the square changes nothing.
const LARGE: f32 = 8192.0;

/// Both values are computed, so that the choice is no branch.
#[inline]
fn choose(condition: bool, then: f32, otherwise: f32) -> f32 {
    core::hint::select_unpredictable(condition, then, otherwise)
}

#[unsafe(export_name = "__spirv_pow_f32")]
pub fn pow(x: f32, y: f32) -> f32 {
    let base = x.abs();
    let at_the_ends = choose((base == 0.0) == (y > 0.0), 0.0, f32::INFINITY);
    let is_at_an_end = ((base == 0.0) | (base == f32::INFINITY)) & !y.is_nan();
    let magnitude = choose(is_at_an_end, at_the_ends, exp2f32(y * log2f32(base)));
    let magnitude = choose((y == 0.0) | (x == 1.0) | (base == 1.0) & !y.is_nan(), 1.0, magnitude);
    let is_whole = truncf32(y) == y;
    let signed = choose(is_whole & (truncf32(0.5 * y) != 0.5 * y), magnitude.copysign(x), magnitude);
    choose((x < 0.0) & !is_whole & !is_at_an_end | y.is_nan() & (x != 1.0), f32::NAN, signed)
}

#[unsafe(export_name = "__spirv_cbrt_f32")]
pub fn cbrt(x: f32) -> f32 {
    let cube = x.abs();
    let guess = exp2f32(log2f32(cube) * (1.0 / 3.0));
    let root = guess - (guess - cube / (guess * guess)) * (1.0 / 3.0);
    choose((cube == 0.0) | (cube == f32::INFINITY), x, root.copysign(x))
}

#[unsafe(export_name = "__spirv_hypot_f32")]
pub fn hypot(x: f32, y: f32) -> f32 {
    // Powers of two, which keep the squares in range and lose no digit.
    const UP: f32 = (1_u128 << 80) as f32;
    const DOWN: f32 = 1.0 / UP;
    let largest = x.abs().max(y.abs());
    let scale = |large, small| choose(largest > 1e15, large, choose(largest < 1e-15, small, 1.0));
    let (x, y) = (x * scale(DOWN, UP), y * scale(DOWN, UP));
    choose(largest == f32::INFINITY, largest, sqrtf32(x * x + y * y) * scale(UP, DOWN))
}

#[unsafe(export_name = "__spirv_log10_f32")]
pub fn log10(x: f32) -> f32 {
    log2f32(x) * LOG10_2
}

#[unsafe(export_name = "__spirv_exp10_f32")]
pub fn exp10(x: f32) -> f32 {
    exp2f32(x * LOG2_10)
}

#[unsafe(export_name = "__spirv_log1p_f32")]
pub fn log1p(x: f32) -> f32 {
    // ln(1 + x) is 2 atanh(s).
    let s = x / (2.0 + x);
    let z = s * s;
    let series =
        2.0 + z * (2.0 / 3.0 + z * (0.4 + z * (2.0 / 7.0 + z * (2.0 / 9.0 + z * (2.0 / 11.0 + z * (2.0 / 13.0))))));
    // Half of the least numbers is subnormal.
    choose(x.abs() < 1e-30, x, choose(x.abs() < NEAR_ZERO, s * series, logf32(1.0 + x)))
}

#[unsafe(export_name = "__spirv_expm1_f32")]
pub fn expm1(x: f32) -> f32 {
    let tail = 1.0 / 120.0 + x * (1.0 / 720.0 + x * (1.0 / 5040.0 + x * (1.0 / 40320.0)));
    let series = 1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * tail)));
    choose(x.abs() < NEAR_ZERO, x * series, expf32(x) - 1.0)
}

/// Half of e to the `x`, which is finite a little further than the whole.
#[inline]
fn half_exp(x: f32) -> f32 {
    expf32(x - LN_2)
}

#[unsafe(export_name = "__spirv_sinh_f32")]
pub fn sinh(x: f32) -> f32 {
    let (z, half) = (x * x, half_exp(x.abs()));
    let series = 1.0 + z * (1.0 / 6.0 + z * (1.0 / 120.0 + z * (1.0 / 5040.0)));
    choose(x.abs() < NEAR_ZERO, x * series, (half - 0.25 / half).copysign(x))
}

#[unsafe(export_name = "__spirv_cosh_f32")]
pub fn cosh(x: f32) -> f32 {
    let half = half_exp(x.abs());
    half + 0.25 / half
}

#[unsafe(export_name = "__spirv_tanh_f32")]
pub fn tanh(x: f32) -> f32 {
    let z = x * x;
    let series = 1.0 + z * (-1.0 / 3.0 + z * (2.0 / 15.0 + z * (-17.0 / 315.0 + z * (62.0 / 2835.0))));
    choose(x.abs() < 0.25, x * series, (1.0 - 2.0 / (expf32(2.0 * x.abs()) + 1.0)).copysign(x))
}

#[unsafe(export_name = "__spirv_asinh_f32")]
pub fn asinh(x: f32) -> f32 {
    let size = x.abs();
    let moderate = log1p(size + x * x / (1.0 + sqrtf32(1.0 + x * x)));
    choose(size > LARGE, logf32(size) + LN_2, moderate).copysign(x)
}

#[unsafe(export_name = "__spirv_acosh_f32")]
pub fn acosh(x: f32) -> f32 {
    let excess = x - 1.0;
    let moderate = log1p(excess + sqrtf32(excess * (x + 1.0)));
    choose(x < 1.0, f32::NAN, choose(x > LARGE, logf32(x) + LN_2, moderate))
}

#[unsafe(export_name = "__spirv_atanh_f32")]
pub fn atanh(x: f32) -> f32 {
    let size = x.abs();
    choose(size > 1.0, f32::NAN, (0.5 * log1p(2.0 * size / (1.0 - size))).copysign(x))
}

#[unsafe(export_name = "__spirv_sincos_f32")]
pub fn sincos(x: f32) -> (f32, f32) {
    (sinf32(x), cosf32(x))
}

/// The instruction is undefined at the origin, and need not see the sign of a zero.
#[unsafe(export_name = "__spirv_atan2_f32")]
pub fn atan2(y: f32, x: f32) -> f32 {
    let angle: f32;
    // SAFETY: it only computes.
    unsafe {
        core::arch::asm!(
            "%glsl = OpExtInstImport \"GLSL.std.450\"",
            "{angle} = OpExtInst _ %glsl 25 {y} {x}",
            angle = out(reg) angle,
            y = in(reg) y.abs(),
            x = in(reg) x,
        );
    }
    let on_the_axis = choose(x.is_sign_negative(), PI, 0.0);
    choose((y == 0.0) & !x.is_nan(), on_the_axis, angle).copysign(y)
}
