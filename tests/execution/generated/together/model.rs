//! Runs a program's invocations in lockstep. A set of invocations is a mask.

use crate::program::{Condition, Statement};

pub const LANES: usize = 16;
/// What the two references that a call chooses between point to.
pub const SALTS: [u32; 2] = [3, 40];

struct Model<'a> {
    functions: &'a [Vec<Statement>],
    x: [u32; LANES],
    /// For each open loop of the current function, those that wait for its end and for its next trip.
    waiting: Vec<(u32, u32)>,
}

pub fn run(functions: &[Vec<Statement>]) -> [u32; LANES] {
    let x = std::array::from_fn(|lane| lane as u32 * 37 + 11);
    let mut model = Model { functions, x, waiting: Vec::new() };
    model.block(&functions[functions.len() - 1], (1 << LANES) - 1);
    model.x
}

impl Model<'_> {
    fn those(&self, active: u32, holds: impl Fn(u32) -> bool) -> u32 {
        (0..LANES).filter(|&lane| holds(self.x[lane])).fold(0, |mask, lane| mask | 1 << lane) & active
    }

    fn meeting(&self, active: u32, Condition { shift, modulus }: Condition) -> u32 {
        self.those(active, |x| (x >> shift).is_multiple_of(modulus))
    }

    fn mix(&mut self, active: u32, value: impl Fn(usize) -> u32) {
        for lane in (0..LANES).filter(|lane| active >> lane & 1 == 1) {
            self.x[lane] = (self.x[lane] ^ self.x[lane] >> 9).wrapping_mul(29).wrapping_add(value(lane));
        }
    }

    /// Returns those that reach its end.
    fn block(&mut self, statements: &[Statement], active: u32) -> u32 {
        statements.iter().fold(active, |active, statement| self.statement(statement, active))
    }

    fn statement(&mut self, statement: &Statement, mut active: u32) -> u32 {
        match *statement {
            Statement::Note => self.mix(active, |lane| active >> (lane & !3) & 15),
            Statement::Step(value) => self.mix(active, |_| value),
            Statement::If(condition, ref then, ref otherwise) => {
                let taken = self.meeting(active, condition);
                return self.block(then, taken) | self.block(otherwise, active & !taken);
            }
            Statement::Match(ref arms) => {
                let taken = [0b0101, 0b0010, 0b1000].map(|values| self.those(active, |x| values >> (x % 4) & 1 == 1));
                return arms.iter().zip(taken).fold(0, |onward, (arm, taken)| onward | self.block(arm, taken));
            }
            Statement::Loop(trips, ref body) => {
                let level = self.waiting.len();
                self.waiting.push((0, 0));
                for _ in 0..trips {
                    active = self.block(body, active) | std::mem::take(&mut self.waiting[level].1);
                }
                active |= self.waiting.remove(level).0;
            }
            Statement::Break(level) => self.waiting[level].0 |= std::mem::take(&mut active),
            Statement::Continue(level) => self.waiting[level].1 |= std::mem::take(&mut active),
            Statement::Return => return 0,
            Statement::Call(callee, condition) => {
                let first = self.meeting(active, condition);
                self.mix(active, |lane| SALTS[usize::from(first >> lane & 1 == 0)]);
                let (outer, functions) = (std::mem::take(&mut self.waiting), self.functions);
                self.block(&functions[callee], active);
                self.waiting = outer;
            }
            Statement::Exchange(distance) => {
                let x = self.x;
                self.mix(active, |lane| x[(lane + distance as usize) % LANES]);
            }
        }
        active
    }
}
