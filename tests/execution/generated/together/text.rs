//! Writes a program as Rust or as GLSL.

use crate::program::{Condition, Statement};

pub const RUST: &str = "#![no_std]
#![allow(warnings, clippy::all)]
use core::task::{Context, Poll, Waker};
use spirv_std::{arch, spirv};

fn mix(x: u32, value: u32) -> u32 { (x ^ x >> 9).wrapping_mul(29).wrapping_add(value) }
fn quad(lane: u32) -> u32 { arch::subgroup_or(1u32 << lane) >> (lane & !3) & 15 }
fn pause(mut waits: bool) -> impl Future<Output = ()> {
    core::future::poll_fn(move |_| if core::mem::take(&mut waits) { Poll::Pending } else { Poll::Ready(()) })
}
fn finish(future: impl Future<Output = u32>) -> u32 {
    let mut future = core::pin::pin!(future);
    loop { if let Poll::Ready(x) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) { return x; } }
}
";

pub const GLSL: &str = "#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#define lane gl_LocalInvocationIndex
layout(set = 0, binding = 0) readonly buffer First { uint first; };
layout(set = 0, binding = 1) readonly buffer Second { uint second; };
shared uint tile[16];

uint mixed(const uint x, const uint value) { return (x ^ x >> 9) * 29u + value; }
uint quad() { return subgroupOr(1u << lane) >> (lane & ~3u) & 15u; }
";

#[derive(Clone, Copy)]
pub struct Text {
    pub is_rust: bool,
    /// All invocations pause before an exchange. Before a note they await and never pause, which no compiler can tell.
    pub is_async: bool,
    pub seed: u64,
}

impl Text {
    /// The last is called `run_SEED`.
    pub fn functions(self, functions: &[Vec<Statement>]) -> String {
        let (seed, mut text) = (self.seed, String::new());
        let keyword = if self.is_async { "async fn" } else { "fn" };
        for (number, body) in functions.iter().enumerate() {
            let body = self.block(body, 0);
            let inline = ["", "#[inline(never)]\n"][(seed as usize + number) % 2];
            text += &match (self.is_rust, number + 1 == functions.len()) {
                (true, false) => format!(
                    "{inline}{keyword} f{seed}_{number}(mut x: u32, salt: &u32, lane: u32, first: &u32, second: &u32) -> u32 {{\n\
                     x = mix(x, *salt);\n{body}x\n}}\n"
                ),
                (true, true) => format!(
                    "{keyword} run_{seed}(mut x: u32, lane: u32, first: &u32, second: &u32, tile: &mut [u32; 16]) -> u32 {{\n{body}x\n}}\n"
                ),
                (false, false) => {
                    format!(
                        "uint f{seed}_{number}(uint x, const uint salt) {{\nx = mixed(x, salt);\n{body}return x;\n}}\n"
                    )
                }
                (false, true) => {
                    format!("uint run_{seed}(const uint start) {{\nuint x = start;\n{body}return x;\n}}\n")
                }
            };
        }
        text
    }

    fn block(self, statements: &[Statement], loops: usize) -> String {
        statements.iter().map(|statement| self.statement(statement, loops) + "\n").collect()
    }

    fn statement(self, statement: &Statement, loops: usize) -> String {
        let test = |Condition { shift, modulus }| format!("((x >> {shift}) % {modulus} == 0)");
        let block = |statements| self.block(statements, loops);
        let (seed, if_async) = (self.seed, |text| if self.is_async { text } else { "" });
        match (statement, self.is_rust) {
            (Statement::Note, true) => format!("{}x = mix(x, quad(lane));", if_async("pause(*first == 0).await; ")),
            (Statement::Note, false) => "x = mixed(x, quad());".into(),
            (Statement::Step(value), true) => format!("x = mix(x, {value});"),
            (Statement::Step(value), false) => format!("x = mixed(x, {value});"),
            (Statement::If(condition, then, otherwise), _) => {
                format!("if {} {{\n{}}} else {{\n{}}}", test(*condition), block(then), block(otherwise))
            }
            (Statement::Match([a, b, c]), true) => {
                format!(
                    "match x % 4 {{\n0 | 2 => {{ {} }}\n1 => {{ {} }}\n_ => {{ {} }}\n}}",
                    block(a),
                    block(b),
                    block(c)
                )
            }
            (Statement::Match([a, b, c]), false) => {
                format!(
                    "switch (x % 4) {{\ncase 0: case 2: {}break;\ncase 1: {}break;\ndefault: {}}}",
                    block(a),
                    block(b),
                    block(c)
                )
            }
            (Statement::Loop(trips, body), true) => {
                format!("'l{loops}: for _ in 0..{trips}u32 {{\n{}}}", self.block(body, loops + 1))
            }
            (Statement::Loop(trips, body), false) => {
                format!("for (uint i = 0; i < {trips}; i++) {{\n{}}}", self.block(body, loops + 1))
            }
            (Statement::Break(level), true) => format!("break 'l{level};"),
            (Statement::Break(_), false) => "break;".into(),
            (Statement::Continue(level), true) => format!("continue 'l{level};"),
            (Statement::Continue(_), false) => "continue;".into(),
            (Statement::Return, _) => "return x;".into(),
            (Statement::Call(callee, condition), true) => {
                format!(
                    "x = f{seed}_{callee}(x, if {} {{ first }} else {{ second }}, lane, first, second){};",
                    test(*condition),
                    if_async(".await")
                )
            }
            (Statement::Call(callee, condition), false) => {
                format!("x = f{seed}_{callee}(x, {} ? first : second);", test(*condition))
            }
            (Statement::Exchange(distance), true) => {
                let wait = "arch::workgroup_memory_barrier_with_group_sync();";
                let pause = if_async("pause(*first != 0).await; ");
                format!(
                    "{pause}tile[lane as usize] = x; {wait} x = mix(x, tile[(lane as usize + {distance}) % 16]); {wait}"
                )
            }
            (Statement::Exchange(distance), false) => {
                format!("tile[lane] = x; barrier(); x = mixed(x, tile[(lane + {distance}) % 16]); barrier();")
            }
        }
    }
}
