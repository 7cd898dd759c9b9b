//! Float functions, as the GPU and the CPU both run them. The CPU gives each case the range that its result must be in.
#![no_std]
#![cfg_attr(target_arch = "spirv", feature(core_intrinsics), allow(internal_features))]

#[cfg(not(target_arch = "spirv"))]
extern crate std;

mod functions;
pub mod outcome;

pub use functions::{double, single};

/// How far a result may be from the CPU's. docs/floats.md gives the same bounds.
#[derive(Clone, Copy)]
pub enum Precision {
    Exact,
    /// Exact but for the sign of a zero, which Rust leaves open.
    EitherZero,
    Ulps(u32),
    /// 4 ULP where the result is finite. `libm` makes the others with `x - x` or `x / 0.0`, which lavapipe folds.
    Finite,
    /// A product that may be rounded before the sum.
    Unfused,
    Exponential,
    Logarithm,
    Power,
    Sine,
    Tangent,
    Angle,
    /// Relative above 1, and absolute below.
    Mixed(f64),
}

pub struct Function {
    pub text: &'static str,
    pub is_binary: bool,
    pub precision: Precision,
    pub run: fn(u64, u64) -> outcome::Outcome,
}

/// One entry point's functions.
pub struct Group {
    pub name: &'static str,
    pub functions: &'static [Function],
}

/// Each 64-bit number is two words.
#[repr(C)]
pub struct Case {
    group: u32,
    function: u32,
    x: [u32; 2],
    y: [u32; 2],
    least: [u32; 2],
    greatest: [u32; 2],
}

fn join([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

impl Case {
    /// Gives 1 and zeros, or else 0 and the wrong result.
    fn judge(&self, outcome: outcome::Outcome) -> [u32; 3] {
        if (join(self.least)..=join(self.greatest)).contains(&outcome.rank) {
            [1, 0, 0]
        } else {
            [0, outcome.bits as u32, (outcome.bits >> 32) as u32]
        }
    }
}

/// An entry point for each group, which runs the cases that are its own.
macro_rules! groups {
    ($float:ident, $x:ident, $y:ident; $($name:ident { $($arity:literal $precision:expr => $value:expr,)* })*) => {
        #[allow(non_camel_case_types)]
        enum Index {
            $($name),*
        }

        $(#[spirv_std::spirv(compute(threads(64)))]
        pub fn $name(
            #[spirv(global_invocation_id)] id: spirv_std::glam::UVec3,
            #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] cases: &[$crate::Case],
            #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] out: &mut [[u32; 3]],
        ) {
            let Some(case) = cases.get(id.x as usize).filter(|case| case.group == Index::$name as u32) else { return };
            #[allow(unused_variables)]
            let ($x, $y) = ($float::from_bits($crate::join(case.x) as _), $float::from_bits($crate::join(case.y) as _));
            let (mut outcome, mut rest) = (Outcome::from(0_u32), case.function.wrapping_add(1));
            $(
                rest = rest.wrapping_sub(1);
                if rest == 0 {
                    outcome = Outcome::from($value);
                }
            )*
            out[id.x as usize] = case.judge(outcome);
        })*

        #[cfg(not(target_arch = "spirv"))]
        pub const GROUPS: &[$crate::Group] = &[$($crate::Group {
            name: stringify!($name),
            functions: &[$($crate::Function {
                text: stringify!($value),
                is_binary: $arity == 2,
                precision: { use $crate::Precision::*; $precision },
                run: |x, y| {
                    #[allow(unused_variables)]
                    let ($x, $y) = ($float::from_bits(x as _), $float::from_bits(y as _));
                    Outcome::from($value)
                },
            }),*],
        }),*];
    };
}

use groups;
