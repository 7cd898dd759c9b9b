//! Rust that a code generator easily gets wrong without any error.

pub mod bit_counts_other_widths;
pub mod checked_add_zero;
pub mod checked_signed_zero;
pub mod clz_u64;
pub mod enum_high_cast;
pub mod enum_high_match;
pub mod float_rounding;
pub mod i32_from_u8;
pub mod match_assoc_const;
pub mod negative_constant_equality;
pub mod powi_negative_base;
pub mod rotate_narrow;
pub mod rotate_u64;
pub mod rotate_u64_only;
pub mod round_half;
pub mod signed_casts;
pub mod u8_as_i32;
pub mod u8_leading_zeros;
pub mod zero_first_row;
