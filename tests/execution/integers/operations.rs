//! The operations, as macros, so that a constant operand reaches each one as a constant. One that may panic runs only
//! where its checked twin says that it will not.

macro_rules! record {
    ($log:ident; $($value:expr),* $(,)?) => {$(
        #[cfg(not(target_arch = "spirv"))]
        $log.name_next(stringify!($value));
        #[allow(arithmetic_overflow, unconditional_panic)]
        $log.push(Digest::digest($value));
    )*};
}

/// What the code generator translates itself. The rest is `core`'s code on top of these.
macro_rules! primitives {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        $crate::operations::record! { $log;
            $a.wrapping_add($b), $a.wrapping_sub($b), $a.wrapping_mul($b), $a.wrapping_neg(),
            $a.overflowing_add($b), $a.overflowing_sub($b), $a.overflowing_mul($b),
            $a.saturating_add($b), $a.saturating_sub($b), $a.checked_div($b), $a.checked_rem($b),
            $a & $b, $a | $b, $a ^ $b, !$a,
            $a == $b, $a != $b, $a < $b, $a <= $b, $a > $b, $a >= $b, $a.cmp(&$b),
            $a.wrapping_shl($b as u32), $a.wrapping_shr($b as u32),
            $a.rotate_left($b as u32), $a.rotate_right($b as u32),
            $a.count_ones(), $a.leading_zeros(), $a.trailing_zeros(), $a.swap_bytes(), $a.reverse_bits(),
        }
    };
}

macro_rules! casts {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        $crate::operations::record! { $log;
            $a as u8, $a as i8, $a as u16, $a as i16, $a as u32, $a as i32, $a as u64, $a as i64, $a as u128,
            $a as i128, $a as usize as u32, $a as isize as i32, $a as f32, $a as u8 as char,
        }
    };
}

macro_rules! checked {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        $crate::operations::record! { $log;
            $a.count_zeros(), $a.leading_ones(), $a.trailing_ones(),
            ($a.to_be(), $a.to_le()), ($int::from_be($a), $int::from_le($a)),
            $a.to_be_bytes(), $a.to_le_bytes(),
            ($int::from_be_bytes($a.to_ne_bytes()), $int::from_le_bytes($a.to_be_bytes())),
            $int::from_ne_bytes($a.to_be_bytes()),
            $a.checked_add($b), $a.checked_sub($b), $a.checked_mul($b), $a.checked_neg(),
            $a.checked_add($b).map(|_| ($a + $b, ($a.strict_add($b), unsafe { $a.unchecked_add($b) }))),
            $a.checked_sub($b).map(|_| ($a - $b, ($a.strict_sub($b), unsafe { $a.unchecked_sub($b) }))),
            $a.checked_mul($b).map(|_| ($a * $b, ($a.strict_mul($b), unsafe { $a.unchecked_mul($b) }))),
            $a.checked_neg().map(|_| $a.strict_neg()), $a.overflowing_neg(), $a.saturating_mul($b),
        }
    };
}

macro_rules! divisions {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        $crate::operations::record! { $log;
            $a.checked_div($b).map(|_| (($a / $b, $a % $b), ($a.strict_div($b), $a.strict_rem($b)))),
            ($b != 0).then(|| ($a.wrapping_div($b), ($a.overflowing_div($b), $a.saturating_div($b)))),
            ($b != 0).then(|| ($a.wrapping_rem($b), $a.overflowing_rem($b))),
        }
    };
}

macro_rules! euclidean {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        $crate::operations::record! { $log;
            $a.checked_div_euclid($b), $a.checked_rem_euclid($b),
            $a.checked_div($b).map(|_| ($a.div_euclid($b), $a.strict_div_euclid($b))),
            $a.checked_div($b).map(|_| ($a.rem_euclid($b), $a.strict_rem_euclid($b))),
            ($b != 0).then(|| ($a.wrapping_div_euclid($b), $a.overflowing_div_euclid($b))),
            ($b != 0).then(|| ($a.wrapping_rem_euclid($b), $a.overflowing_rem_euclid($b))),
        }
    };
}

macro_rules! others {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        let count = $b as u32;
        $crate::operations::record! { $log;
            $a.checked_shl(count), $a.checked_shr(count), $a.overflowing_shl(count), $a.overflowing_shr(count),
            $a.unbounded_shl(count), $a.unbounded_shr(count),
            ($b as u128 & !0 << $int::BITS.ilog2() == 0).then(|| ($a << $b, $a >> $b)),
            (count < $int::BITS).then(|| ($a << count as u8, $a >> count as i64)),
            (count < $int::BITS).then(|| ($a.strict_shl(count), $a.strict_shr(count))),
            (count < $int::BITS).then(|| unsafe { ($a.unchecked_shl(count), $a.unchecked_shr(count)) }),
            $a.abs_diff($b), $a.midpoint($b), $a.min($b), $a.max($b), $a.clamp($b.min(9), $b.max(9)),
            $a.partial_cmp(&$b), $int::from($a < $b), char::from_u32($a as u32),
            core::num::NonZero::new($a).map(|it| (it.get(), (it.leading_zeros(), it.trailing_zeros()))),
            (core::num::Wrapping($a) - core::num::Wrapping($b)).0,
            (core::num::Saturating($a) + core::num::Saturating($b)).0,
            (u8::try_from($a).ok(), i8::try_from($a).ok()), (u16::try_from($a).ok(), i16::try_from($a).ok()),
            (u32::try_from($a).ok(), i32::try_from($a).ok()), (u64::try_from($a).ok(), i64::try_from($a).ok()),
            (u128::try_from($a).ok(), i128::try_from($a).ok()),
            match $a { 0 => 5, 1 | 7 => 6, $int::MAX => 7, 8..=100 => 8, _ => 9 },
            match !$a { $int::MIN => 1, 6 => 2, _ => 3 },
        }
    };
}

macro_rules! powers {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        let power = $b as u32 % 131;
        $crate::operations::record! { $log;
            $a.checked_pow(power).map(|checked| (checked, ($a.pow(power), $a.strict_pow(power)))),
            $a.wrapping_pow(power), $a.overflowing_pow(power), $a.saturating_pow(power),
        }
    };
}

macro_rules! logarithms {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        $crate::operations::record! { $log;
            ($a > 0).then(|| $a.isqrt()),
            $a.checked_ilog2().map(|checked| (checked, $a.ilog2())),
            $a.checked_ilog10().map(|checked| (checked, $a.ilog10())),
            $a.checked_ilog($b).map(|checked| (checked, $a.ilog($b))),
        }
    };
}

macro_rules! signed {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        let other = $b.cast_unsigned();
        $crate::operations::record! { $log;
            $a.cast_unsigned(), $a.signum(), $a.is_positive(), $a.is_negative(), $a.checked_isqrt(),
            $a.checked_abs().map(|checked| (checked, ($a.abs(), $a.strict_abs()))),
            $a.wrapping_abs(), $a.overflowing_abs(), $a.saturating_abs(), $a.unsigned_abs(), $a.saturating_neg(),
            $a.checked_neg().map(|_| (-$a, unsafe { $a.unchecked_neg() })),
            $a.checked_add_unsigned(other).map(|checked| (checked, $a.strict_add_unsigned(other))),
            $a.checked_sub_unsigned(other).map(|checked| (checked, $a.strict_sub_unsigned(other))),
            $a.wrapping_add_unsigned(other), $a.overflowing_add_unsigned(other), $a.saturating_add_unsigned(other),
            $a.wrapping_sub_unsigned(other), $a.overflowing_sub_unsigned(other), $a.saturating_sub_unsigned(other),
            match $a { -1 => 1, -7 => 2, -100..-7 => 3, _ => 4 },
        }
    };
}

macro_rules! unsigned {
    ($log:ident, $int:ident, $a:ident, $b:ident) => {
        let (other, carry) = ($b.cast_signed(), $a & 2 == 0);
        $crate::operations::record! { $log;
            $a.cast_signed(), $a.is_power_of_two(), $a.is_multiple_of($b), $a.checked_signed_diff($b),
            $a.checked_next_power_of_two().map(|checked| (checked, $a.next_power_of_two())),
            $a.checked_next_multiple_of($b).map(|checked| (checked, $a.next_multiple_of($b))),
            ($b != 0).then(|| $a.div_ceil($b)),
            $a.carrying_add($b, carry), $a.borrowing_sub($b, carry),
            $a.carrying_mul($b, !$a), $a.carrying_mul_add($b, $a, $b),
            $a.checked_add_signed(other).map(|checked| (checked, $a.strict_add_signed(other))),
            $a.checked_sub_signed(other).map(|checked| (checked, $a.strict_sub_signed(other))),
            $a.wrapping_add_signed(other), $a.overflowing_add_signed(other), $a.saturating_add_signed(other),
            $a.wrapping_sub_signed(other), $a.overflowing_sub_signed(other), $a.saturating_sub_signed(other),
        }
    };
}

pub(crate) use {
    casts, checked, divisions, euclidean, logarithms, others, powers, primitives, record, signed, unsigned,
};
