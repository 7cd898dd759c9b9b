//! Which offsets into a variable a number can stand for. With that known, an address that was kept in memory gives
//! an access chain as plain as any other's.

use super::locate::gcd;
use crate::ir::{Pool, Step};

/// The offsets `start + period * n`, for any whole `n` from zero up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Phase {
    /// Below the period, unless that is zero.
    pub start: u32,
    pub period: u32,
}

impl Phase {
    /// The only one that holds outside the variable too.
    pub const ANY: Self = Self { start: 0, period: 1 };
    pub const START: Self = Self { start: 0, period: 0 };

    fn new(start: i64, period: u32) -> Self {
        match (period, i32::try_from(start)) {
            (0, Ok(start @ 0..)) => Self { start: start as u32, period },
            (0, _) => Self::ANY,
            _ => Self { start: start.rem_euclid(period.into()) as u32, period },
        }
    }

    pub fn or(self, other: Self) -> Self {
        Self::new(self.start.into(), gcd(gcd(self.period, other.period), self.start.abs_diff(other.start)))
    }

    pub fn after(self, shift: Shift) -> Self {
        Self::new(i64::from(self.start) + shift.bytes, gcd(self.period, shift.stride))
    }
}

/// A move by a constant, and by any multiple of a stride.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Shift {
    bytes: i64,
    stride: u32,
}

impl Shift {
    pub const NONE: Self = Self::by(0);
    pub const ANY: Self = Self { bytes: 0, stride: 1 };

    pub const fn by(bytes: u32) -> Self {
        Self { bytes: bytes.cast_signed() as i64, stride: 0 }
    }

    pub fn of(pool: &Pool, step: Step) -> Self {
        match step {
            Step::Field(offset) => Self::by(offset),
            // Wrapping arithmetic, which may leave the variable, goes by bytes.
            Step::Offset { stride: 1, .. } => Self::ANY,
            Step::Index { index, stride, .. } | Step::Offset { index, stride } => {
                pool.index_value(index).map_or(Self { bytes: 0, stride }, |index| Self::by(index.wrapping_mul(stride)))
            }
            Step::Within { .. } | Step::Enter => Self::NONE,
        }
    }
}
