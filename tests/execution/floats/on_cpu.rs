//! `on_cpu WIDTH GROUP... CASES OUT`: writes the cases of some groups, and what `out` is if they all pass.

mod tolerance;

use std::error::Error;
use std::f64::consts::{FRAC_PI_2, PI};
use std::fmt::Write;

use floats::outcome::Outcome;
use floats::{Function, double, single};

/// The test dispatches this many invocations.
const MAX_CASES: usize = 512 * 64;

/// Each is also taken with a minus sign.
const PAIRED: &[f64] = &[0.0, 1e-20, 0.1, 0.5, 1.0, 2.0, 3.0, 6.0, 7.5, 1e10, 3e38, f64::INFINITY];
#[rustfmt::skip]
const ALONE: &[f64] = &[
    1.2e-38, 1e-7, 1e-3, 0.24, 0.26, 0.49999997, 0.49999999999999994, 0.51, 0.9, 0.99999994, 1.0000001, 1.01, 1.5,
    FRAC_PI_2, 2.5, PI, 4.0, 8.0, 10.0, 17.25, 27.0, 34.5, 50.5, 88.0, 89.0, 127.5, 128.0, 255.5, 256.0, 32768.0,
    65535.5, 8388607.5, 8388609.0, 2147483520.0, 2147483647.5, 2147483648.0, 4294967040.0, 4294967296.0,
    4503599627370497.0, 9223372036854775808.0, 18446744073709551616.0, 1e25, 1.7014118346046923e38, 1e300,
];

struct Width {
    is_double: bool,
}

impl Width {
    fn outcome(&self, value: f64) -> Outcome {
        if self.is_double { value.into() } else { (value as f32).into() }
    }

    fn value(&self, bits: u64) -> f64 {
        if self.is_double { f64::from_bits(bits) } else { f32::from_bits(bits as u32).into() }
    }

    /// The least and the greatest rank of a right result.
    fn range(&self, function: &Function, x: u64, y: u64, result: Outcome) -> [u64; 2] {
        let value = self.value(result.bits);
        let allowed = tolerance::of(function.precision, self.is_double, self.value(x), self.value(y), value);
        match allowed.filter(|_| result.is_float) {
            None => [result.rank; 2],
            Some(f64::INFINITY) => [0, u64::MAX],
            Some(error) => [-(error - value), value + error].map(|end| self.outcome(end).rank),
        }
    }
}

fn operands(is_binary: bool) -> Vec<(f64, f64)> {
    let signed = |values: Vec<f64>| values.into_iter().flat_map(|value| [value, -value]).chain([f64::NAN]);
    if is_binary {
        signed(PAIRED.into()).flat_map(|x| signed(PAIRED.into()).map(move |y| (x, y))).collect()
    } else {
        signed([PAIRED, ALONE].concat()).map(|x| (x, 0.0)).collect()
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [width, chosen @ .., cases_path, out_path] = &arguments[..] else { return Err("too few files".into()) };
    let width = Width { is_double: width == "double" };
    let groups = if width.is_double { double::GROUPS } else { single::GROUPS };
    let (mut cases, mut out) = (String::new(), String::new());
    for name in chosen {
        let group = groups.iter().position(|group| group.name == name).ok_or("no such group")?;
        for (index, function) in groups[group].functions.iter().enumerate() {
            for (x, y) in operands(function.is_binary) {
                let [x, y] = [x, y].map(|operand| width.outcome(operand).bits);
                let result = (function.run)(x, y);
                let [least, greatest] = width.range(function, x, y, result);
                writeln!(cases, "u32 {group} {index} u64 {x} {y} {least} {greatest}")?;

                // A failing test shows the comment.
                let (zeros, shown) = match (result.is_float, width.is_double) {
                    (false, _) => ("i64 0", result.bits.cast_signed().to_string()),
                    (true, false) => ("f32 0 0", format!("{:?}", width.value(result.bits) as f32)),
                    (true, true) => ("f64 0", format!("{:?}", width.value(result.bits))),
                };
                let (text, x, y) = (function.text.replace('\n', " "), width.value(x), width.value(y));
                writeln!(out, "u32 1 {zeros} # {text} is {shown} for x = {x:?}, y = {y:?}")?;
            }
        }
    }
    if out.lines().count() > MAX_CASES {
        return Err("there are more cases than invocations".into());
    }
    std::fs::write(cases_path, cases)?;
    Ok(std::fs::write(out_path, out)?)
}
