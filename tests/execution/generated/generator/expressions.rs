//! Expressions, which change nothing but may panic. Any `u32` one can stand before `.` or `as`.

use crate::statements::Body;

/// The length of the shorter input buffer.
const SHORTEST_SLICE: usize = 9;

impl Body<'_> {
    pub fn value(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.leaf();
        }
        let depth = depth - 1;
        let left = self.value(depth);
        match self.random.below(22) {
            0..=2 => {
                let method = self.random.pick(&["wrapping_add", "wrapping_sub", "wrapping_mul", "min", "max"]);
                format!("{left}.{method}({})", self.value(depth))
            }
            3..=4 => format!("({left} {} {})", self.random.pick(&["^", "^", "&", "|"]), self.value(depth)),
            5 => format!("({left} {} ({} & 31))", self.random.pick(&["<<", ">>"]), self.leaf()),
            6 => format!("(({left} as i32 >> {}) as u32)", self.random.below(32)),
            7 => {
                let guard = if self.random.one_in(6) { "" } else { " | 1" };
                format!("({left} {} ({}{guard}))", self.random.pick(&["/", "%"]), self.leaf())
            }
            8..=9 => format!("{}[{} as usize]", self.slice(), self.index(&left, SHORTEST_SLICE)),
            10 => format!("{}[{} as usize]", self.array(), self.index(&left, 4)),
            11 => format!("(if {} {{ {left} }} else {{ {} }})", self.condition(depth), self.value(depth)),
            12 => {
                format!("(match {left} % 5 {{ 0 => {}, 1 | 3 => {}, _ => {} }})", self.leaf(), self.leaf(), self.leaf())
            }
            13 => format!("{}({left}, {})", self.random.pick(&["mix", "order"]), self.value(depth)),
            14 => format!("twice(|n| mix(n, {}), {left})", self.value(depth)),
            15 => format!("if_even({left}).unwrap_or({})", self.leaf()),
            16 => format!("view.advance({left}).at({} % 3)", self.leaf()),
            17 => {
                // One pointer cannot stand for both a buffer's element and a local.
                let (a, b) = match self.random.below(3) {
                    0 => (self.buffer_element(), self.buffer_element()),
                    1 => (self.place().to_owned(), self.array_element()),
                    _ => (self.place().to_owned(), self.place().to_owned()),
                };
                format!("({left} ^ *pick({}, &{a}, &{b}))", self.condition(0))
            }
            18 => format!("({left} ^ {}.digest())", self.random.pick(&["pair", "cells", "extra", "state.pair"])),
            19 => format!("({left} ^ {} as u32)", self.condition(depth)),
            20 => format!("vector[{} as usize]", self.index(&left, 3)),
            _ => left,
        }
    }

    pub fn condition(&mut self, depth: u32) -> String {
        let left = self.value(depth.min(1));
        match self.random.below(if depth == 0 { 4 } else { 6 }) {
            0 => format!("({left} & {} == 0)", 1 << self.random.below(3)),
            1 => format!("({left} % 3 != {})", self.random.below(3)),
            2 => format!("({left} {} {})", self.random.pick(&["<", "<=", ">", "!="]), self.leaf()),
            3 => format!("(({left} as i32) < ({} as i32))", self.leaf()),
            _ => format!("({} {} {})", self.condition(depth - 1), self.random.pick(&["&&", "||"]), self.condition(0)),
        }
    }

    /// Of `x` and `y`, or of one of them and the number after it.
    pub fn comparison(&mut self, x: &str, y: &str) -> String {
        let cast = self.random.pick(&["u32", "i32"]);
        let [x, y] = [x, y].map(|name| format!("({name} as {cast})"));
        let next = format!("{x}.wrapping_add(1)");
        let [left, right] = self.random.pick(&[[&x, &y], [&x, &y], [&y, &x], [&x, &next], [&next, &x]]);
        format!("({left} {} {right})", self.random.pick(&["<", "<=", ">", ">=", "=="]))
    }

    /// Now and then, one that can be out of range.
    pub fn index(&mut self, value: &str, length: usize) -> String {
        format!("({value} % {})", if self.random.one_in(8) { length + 1 + length / 2 } else { length })
    }

    pub fn slice(&mut self) -> String {
        match self.random.below(7) {
            0 => format!("pick({}, first, second)", self.condition(0)),
            1..=3 => "first".to_owned(),
            _ => "second".to_owned(),
        }
    }

    pub fn array(&mut self) -> &'static str {
        self.random.pick(&["cells", "state.cells", "own.cells"])
    }

    /// A `u32` that can be assigned to. No two overlap.
    pub fn place(&mut self) -> &'static str {
        self.random.pick(&["a", "a", "b", "b", "c", "pair.low", "pair.high", "state.count", "own.pair.low", "vector.y"])
    }

    fn buffer_element(&mut self) -> String {
        format!("{}[{}]", self.random.pick(&["first", "second"]), self.random.below(SHORTEST_SLICE))
    }

    fn array_element(&mut self) -> String {
        format!("{}[{}]", self.array(), self.random.below(4))
    }

    pub fn leaf(&mut self) -> String {
        match self.random.below(10) {
            0 => format!("{}u32", self.random.pick(&[1u32, 2, 3, 7, 255, 0x8000_0000, 0xffff_ffff])),
            1..=3 if !self.bound.is_empty() => self.random.pick(&self.bound),
            4 => self.buffer_element(),
            5 => self.array_element(),
            _ => self.place().to_owned(),
        }
    }
}
