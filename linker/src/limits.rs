//! How much input the linker takes on. `docs/formats.md` states these to users.

pub const INPUT_BYTES: u64 = 1 << 29;
pub const ID_BOUND: u32 = 1 << 24;
/// Of types and constants.
pub const NESTING: u8 = 255;
/// Instructions that inlining and specialisation may add to one link.
pub const GROWTH: usize = 2_000_000;
/// Of selections and loops. This one is SPIR-V's own.
pub const CONTROL_NESTING: u32 = 1023;
/// The variables and paths that one reference may point into.
pub const SHAPES: usize = 256;
/// For every thread that runs SPIR-T, which recurses once per block. Only touched pages count.
pub const STACK_BYTES: usize = 256 << 20;
/// For a thread that runs only our own passes, which recurse no deeper than types and control flow nest.
pub const PASS_STACK_BYTES: usize = 32 << 20;
