//! Runs code before and after each pass, and compares the results.

mod integers;
mod interpreter;
mod recursion;

use crate::ir::Program;

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        (self.0 ^ self.0 >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32)
    }

    fn below(&mut self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }
}

/// The rest of the link, with its validation.
fn link(program: &Program, flags: &[&str]) -> Vec<u32> {
    let module = crate::passes::tests::emit(program);
    crate::in_memory::link(&[bytemuck::cast_slice(&module)], flags).unwrap_or_else(|error| panic!("{error}")).remove(0)
}
