//! How much input the linker takes on. `docs/formats.md` states these to users.

pub const INPUT_BYTES: u64 = 1 << 29;
pub const ID_BOUND: u32 = 1 << 24;
/// Of types and constants.
pub const NESTING: u8 = 255;
/// Instructions that inlining and specialisation may add to one link.
pub const GROWTH: usize = 4_000_000;
/// For every thread that runs SPIR-T, which recurses once per block. Only touched pages count.
pub const STACK_BYTES: usize = 256 << 20;
