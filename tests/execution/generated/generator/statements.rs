//! A function's body. Every body has the same variables, so any statement can go anywhere.

use crate::random::Random;

const STATEMENTS: usize = 9;
const MAX_NESTING: usize = 4;
/// Drivers inline every call, and lavapipe ends loops after 65,535 trips in all.
const MAX_CALLS: usize = 2;
const MAX_LOOP_NESTING: usize = 3;

const VARIABLES: &str = "    let (mut b, mut c) = (state.count ^ 5, extra.digest());
    let mut pair = Pair { low: a, high: c };
    let mut cells = [a, b, c, 4];
    let mut vector = UVec3::new(c, 2, a);
    let mut own = State::new(b);
    let mut view = View { items: first, skip: 1 };
";

const RESULT: &str = "    mix(a ^ b, c) ^ pair.digest() ^ cells[1] ^ cells[2] ^ own.count ^ own.pair.low ^ vector.y\n";

#[derive(Clone)]
pub struct Function {
    pub path: String,
    pub is_generic: bool,
}

/// A construct that `break` can leave.
#[derive(Clone)]
struct Label {
    name: String,
    is_loop: bool,
}

pub struct Body<'a> {
    pub random: &'a mut Random,
    /// Immutable `u32`s in scope.
    pub bound: Vec<String>,
    callees: &'a [Function],
    labels: Vec<Label>,
    text: String,
    nesting: usize,
    statements: usize,
    calls: usize,
}

impl<'a> Body<'a> {
    pub fn generate(random: &'a mut Random, callees: &'a [Function]) -> String {
        let (bound, labels, text) = (Vec::new(), Vec::new(), VARIABLES.to_owned());
        let mut body = Self { random, bound, callees, labels, text, nesting: 1, statements: 0, calls: 0 };
        while body.statements < STATEMENTS {
            body.statement();
        }
        if let (Some(last), 0) = (callees.last(), body.calls) {
            body.call(last);
        }
        body.text + RESULT
    }

    fn line(&mut self, text: &str) {
        self.text += &format!("{}{text}\n", "    ".repeat(self.nesting));
    }

    /// Writes `head`, some statements with `binding` and `label` in scope, and `tail`.
    fn block(&mut self, head: &str, binding: Option<&str>, label: Option<Label>, tail: &str) {
        let outer = (self.bound.len(), self.labels.len());
        self.bound.extend(binding.map(str::to_owned));
        self.labels.extend(label);
        self.line(head);
        self.nesting += 1;
        for _ in 0..=self.random.below(3) {
            self.statement();
        }
        self.nesting -= 1;
        self.line(tail);
        self.bound.truncate(outer.0);
        self.labels.truncate(outer.1);
    }

    fn statement(&mut self) {
        self.statements += 1;
        let may_nest = self.nesting <= MAX_NESTING && self.statements < STATEMENTS;
        let loops = self.labels.iter().filter(|label| label.is_loop).count();
        match self.random.below(12) {
            0..=2 if may_nest && loops < MAX_LOOP_NESTING => self.repetition(),
            3..=4 if may_nest => self.choice(),
            5..=6 if self.nesting > 1 => self.jump(),
            7 if !self.callees.is_empty() && self.calls < MAX_CALLS && loops < 2 => {
                let callee = self.random.pick(self.callees);
                self.call(&callee);
            }
            _ => {
                let text = self.effect();
                self.line(&text);
            }
        }
    }

    fn repetition(&mut self) {
        let (name, counter) = (format!("'l{}", self.statements), format!("i{}", self.statements));
        let limit = format!("{} % 4", self.value(1));
        let (head, tail) = match self.random.below(5) {
            0 => (format!("{name}: for {counter} in 0..{limit} {{"), "}".to_owned()),
            1 => {
                let range = match self.random.below(4) {
                    0 => format!("1..={limit}"),
                    1 => format!("(0..{limit}).rev()"),
                    _ => format!("(1..{limit} + 3).step_by(2)"),
                };
                (format!("{name}: for {counter} in {range} {{"), "}".to_owned())
            }
            2 => {
                let start = self.random.pick(&["-2", "(i32::MAX - 3)"]);
                let range = format!("{start}..{start} + ({limit}) as i32");
                (format!("{name}: for {counter} in {range} {{ let {counter} = {counter} as u32;"), "}".to_owned())
            }
            3 => (
                format!("let mut {counter} = 0u32; {name}: while {counter} < {limit} {{ {counter} += 1;"),
                "}".to_owned(),
            ),
            _ => (
                format!("let mut {counter} = 0u32; {name}: loop {{ {counter} += 1; if {counter} > 3 {{ break; }}"),
                format!("if {} {{ break; }} }}", self.condition(1)),
            ),
        };
        self.block(&head, Some(&counter), Some(Label { name, is_loop: true }), &tail);
    }

    fn choice(&mut self) {
        let name = format!("m{}", self.statements);
        let (condition, value) = (self.condition(2), self.value(1));
        match self.random.below(7) {
            0 => self.block(&format!("if {condition} {{"), None, None, "}"),
            1 => {
                self.block(&format!("if {condition} {{"), None, None, "}");
                self.block("else {", None, None, "}");
            }
            2 => self.block(&format!("if let Some({name}) = if_even({value}) {{"), Some(&name), None, "}"),
            3 => {
                self.block(&format!("match Step::of({value}) {{ Step::Add({name}) => {{"), Some(&name), None, "}");
                self.block(&format!("Step::Flip({name}) if {condition} => {{"), Some(&name), None, "} _ => {} }");
            }
            4 => {
                self.block(&format!("match {value} % 7 {{ 0 | 4 => {{"), None, None, "}");
                self.block(&format!("2 => {{}} {name} => {{"), Some(&name), None, "} }");
            }
            5 => self.related_tests(&name),
            // A plain `break` cannot leave a labelled block, and only the ends of loops have one.
            _ => {
                self.block(&format!("'{name}: {{"), None, Some(Label { name: format!("'{name}"), is_loop: false }), "}")
            }
        }
    }

    /// Tests of the same two values, one within the other, so that the outer may decide the inner.
    fn related_tests(&mut self, name: &str) {
        let edge: u32 = self.random.pick(&[0, 0x7fff_fffe, 0xffff_fffe]);
        let [x, y] = ["x", "y"].map(|letter| format!("{name}{letter}"));
        for value in [&x, &y] {
            let leaf = self.leaf();
            self.line(&format!("let {value} = ({leaf} % 3).wrapping_add({edge});"));
        }
        let [outer, inner] = [(); 2].map(|()| self.comparison(&x, &y));
        let [taken, other] = [(); 2].map(|()| self.random.below(3));
        let note = |mark| format!("trace.note({mark}, {x})");
        let tests = format!(
            "if {inner} {{ {}; }} match {x} {{ {edge} => {}, {} => {}, _ => {{}} }}",
            note(taken),
            note(other),
            edge + 1,
            note(taken)
        );
        if self.random.one_in(3) {
            let skipped = edge.wrapping_add(self.random.pick(&[1, 2]));
            self.block(
                &format!("match {x} {{ {edge} => {{ {tests} }} {skipped} => {{}} _ => {{ {tests}"),
                None,
                None,
                "} }",
            );
        } else {
            self.block(&format!("if {outer} {{ {tests} }} else {{ {tests}"), None, None, "}");
        }
    }

    fn jump(&mut self) {
        let jump = if self.labels.is_empty() || self.random.one_in(4) {
            format!("return {}", self.value(1))
        } else {
            let label = self.random.pick(&self.labels);
            format!("{} {}", if label.is_loop && self.random.one_in(2) { "continue" } else { "break" }, label.name)
        };
        let condition = self.condition(1);
        self.line(&format!("if {condition} {{ {jump}; }}"));
    }

    fn call(&mut self, callee: &Function) {
        self.calls += 1;
        let state = self.random.pick(&["state", "&mut own", "if chosen { &mut *state } else { &mut own }"]);
        let extra = if callee.is_generic { self.random.pick(&["&pair", "&cells", "&b", "extra"]) } else { "&pair" };
        let slices = self.random.pick(&["first, second", "second, first", "first, first", "view.items, second"]);
        let (condition, argument, result) = (self.condition(0), self.value(1), self.place());
        self.line(&format!("let (chosen, argument) = ({condition}, {argument});"));
        self.line(&format!("{result} ^= {}({slices}, trace, {state}, argument, {extra});", callee.path));
    }

    fn effect(&mut self) -> String {
        let (value, place, leaf) = (self.value(2), self.place(), self.leaf());
        let other = std::iter::repeat_with(|| self.place()).find(|&other| other != place).unwrap_or_default();
        match self.random.below(18) {
            0..=3 => format!("{place} = {value};"),
            4..=7 => format!("trace.note({}, {value});", self.random.below(3)),
            8 => format!("let at = {}; {}[at as usize] = {value};", self.index(&leaf, 4), self.array()),
            9 => format!("let at = {}; *state.cell(at) ^= {value};", self.index(&leaf, 4)),
            10 => format!("*{}.smaller() ^= {value};", self.random.pick(&["state", "own"])),
            11 => format!("exchange(&mut {place}, &mut {other});"),
            12 => format!(
                "let value = {value}; let target = if {} {{ &mut {place} }} else {{ &mut {other} }}; \
                 *target = mix(*target, value);",
                self.condition(1)
            ),
            13 => format!("repeat({leaf} % 3, |n| {place} = mix({value}, n));"),
            14 => format!("view = View {{ items: {}, skip: {value} % 4 }};", self.slice()),
            15 => format!("vector = UVec3::new({value}, vector.z, {leaf}) ^ vector;"),
            16 => format!("pair = Pair {{ {}: {value}, ..state.pair }};", self.random.pick(&["low", "high"])),
            _ => {
                let copies =
                    ["own = *state;", "*state = own;", "cells = own.cells;", "exchange(&mut pair, &mut own.pair);"];
                self.random.pick(&copies).to_owned()
            }
        }
    }
}
