//! What Vulkan's precision allows each kind of function.

use std::f64::consts::PI;

use floats::Precision;

/// The greatest absolute error of `result`, or `None` if the bits must be the same. It is infinite where Vulkan
/// promises nothing.
pub fn of(precision: Precision, is_double: bool, x: f64, y: f64, result: f64) -> Option<f64> {
    let (epsilon, least_normal) =
        if is_double { (f64::EPSILON, f64::MIN_POSITIVE) } else { (f32::EPSILON.into(), f32::MIN_POSITIVE.into()) };
    let (size, sine_error, logarithm_error) = (result.abs(), 2_f64.powi(-11), 2_f64.powi(-21));
    let ulps = |count: f64| count * epsilon * size;
    let error = match precision {
        Precision::Sine | Precision::Tangent if x.is_finite() && x.abs() > PI as f32 as f64 => f64::INFINITY,
        Precision::Finite if !result.is_finite() => f64::INFINITY,
        _ if !result.is_finite() => return None,
        // A subnormal result may become zero.
        _ if size > 0.0 && size < least_normal => least_normal,
        Precision::Exact => return None,
        Precision::EitherZero => 0.0,
        Precision::Ulps(count) => ulps(count.into()),
        Precision::Finite => ulps(4.0),
        Precision::Unfused => ulps(1.0) + epsilon * (x * y).abs(),
        Precision::Exponential => ulps(16.0 + 8.0 * x.abs().min(128.0)),
        Precision::Logarithm => ulps(4.0).max(logarithm_error),
        Precision::Power if size == 0.0 || y == 0.0 || x.abs() == 1.0 => 0.0,
        Precision::Power => ulps(3.0 + 6.0 * size.log2().abs()) + size * y.abs() * logarithm_error,
        Precision::Sine => sine_error,
        Precision::Tangent if x.cos().abs() < 2.0 * sine_error => f64::INFINITY,
        Precision::Tangent => 2.0 * sine_error * (1.0 + size) / x.cos().abs(),
        Precision::Angle => ulps(4096.0),
        Precision::Mixed(error) => error * size.max(1.0),
    };
    Some(error)
}
