//! Programs whose invocations take different ways, and note at some points who else is there.

use crate::random::Random;

const MAX_NESTING: usize = 4;
const STATEMENTS: usize = 12;

/// Holds where `(x >> shift) % modulus == 0`.
#[derive(Clone, Copy)]
pub struct Condition {
    pub shift: u32,
    pub modulus: u32,
}

pub enum Statement {
    /// Mixes into `x` which invocations of its quad are here.
    Note,
    Step(u32),
    If(Condition, Vec<Statement>, Vec<Statement>),
    /// On `x % 4`: 0 or 2, then 1, then the rest.
    Match([Vec<Statement>; 3]),
    /// Up to this many trips.
    Loop(u32, Vec<Statement>),
    /// Each counts the loops around it, from the outermost.
    Break(usize),
    Continue(usize),
    Return,
    /// Passes a reference that the condition chooses.
    Call(usize, Condition),
    /// Mixes in another invocation's `x`, between barriers. Only where all invocations are.
    Exchange(u32),
}

/// What the language, or its compiler, lets a program do.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub has_labels: bool,
    /// Otherwise nothing stands before a jump, since the linker cannot know that it is in the loop.
    pub declares_loops: bool,
}

struct Writer<'a> {
    random: &'a mut Random,
    dialect: Dialect,
    callees: usize,
    budget: usize,
}

/// Each function may call those before it. The last is the program, and has the barriers.
pub fn generate(seed: u64, dialect: Dialect) -> Vec<Vec<Statement>> {
    let mut random = Random::new(seed);
    let mut functions = Vec::new();
    for callees in 0..=random.below(3) {
        let mut writer = Writer { random: &mut random, dialect, callees, budget: STATEMENTS };
        let mut body = Vec::new();
        while writer.budget > 0 {
            body.push(writer.statement(0, 0));
        }
        body.push(Statement::Note);
        functions.push(body);
    }
    let call = Statement::Call(functions.len() - 1, Condition { shift: 0, modulus: 2 });
    let trip = vec![call, Statement::Exchange(1 + random.below(15) as u32)];
    functions.push(vec![Statement::Loop(2, trip), Statement::Note]);
    functions
}

impl Writer<'_> {
    fn condition(&mut self) -> Condition {
        Condition { shift: self.random.below(6) as u32, modulus: 2 + self.random.below(3) as u32 }
    }

    fn block(&mut self, nesting: usize, loops: usize) -> Vec<Statement> {
        (0..=self.random.below(3)).map(|_| self.statement(nesting + 1, loops)).collect()
    }

    fn statement(&mut self, nesting: usize, loops: usize) -> Statement {
        self.budget = self.budget.saturating_sub(1);
        let may_nest = nesting < MAX_NESTING && self.budget > 0;
        match self.random.below(12) {
            0..=2 if may_nest && loops < 3 => {
                Statement::Loop(2 + self.random.below(3) as u32, self.block(nesting, loops + 1))
            }
            3 if may_nest => Statement::If(self.condition(), self.block(nesting, loops), self.block(nesting, loops)),
            4 if may_nest => Statement::Match([(); 3].map(|()| vec![self.simple(loops)])),
            5..=7 if nesting > 0 => self.jump(loops),
            _ => self.simple(loops),
        }
    }

    fn simple(&mut self, loops: usize) -> Statement {
        match self.random.below(6) {
            0 if self.callees > 0 && loops < 2 => Statement::Call(self.random.below(self.callees), self.condition()),
            1 => Statement::Step(self.random.below(100) as u32),
            _ => Statement::Note,
        }
    }

    fn jump(&mut self, loops: usize) -> Statement {
        let mut body = Vec::new();
        if self.dialect.declares_loops && !self.random.one_in(4) {
            body.push(self.simple(loops));
        }
        let level = if self.dialect.has_labels { self.random.below(loops.max(1)) } else { loops.saturating_sub(1) };
        body.push(match self.random.below(4) {
            0 | 1 if loops > 0 => Statement::Break(level),
            2 if loops > 0 => Statement::Continue(level),
            _ => Statement::Return,
        });
        Statement::If(self.condition(), body, Vec::new())
    }
}
