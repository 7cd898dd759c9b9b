//! Random functions that call one another, directly and not, from branches and loops, with addresses of their variables.

use super::Random;
use super::interpreter::{Value, call};
use crate::ir::Program;
use crate::passes::check::check_recursion;
use crate::passes::lower::remove_recursion;
use crate::passes::tests::{parse, run};

/// Each call has less of it than its caller, and with none it returns at once.
const FUEL: u32 = 3;
const SEEDS: u64 = 200;

struct Writer {
    random: Random,
    text: String,
    ids: usize,
    /// By function: whether it returns a pair.
    returns_pair: Vec<bool>,
    function: usize,
    is_indirect: bool,
}

impl Writer {
    fn line(&mut self, line: &str) {
        self.text += &format!("{}\n", line.replace('$', &format!("%f{}_", self.function)));
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("%id{}", self.ids)
    }

    fn value(&mut self, inst: &str) -> String {
        let id = self.id();
        self.line(&format!("{id} = {inst}"));
        id
    }

    fn address(&mut self) -> &'static str {
        ["$passed", "$passed", "$outer", "$own"][self.random.below(4)]
    }

    fn place(&mut self) -> &'static str {
        ["$v0", "$v0", "$v1", "$v1", "$v2", "$kept", self.address()][self.random.below(7)]
    }

    fn load(&mut self) -> String {
        let place = self.place();
        self.value(&format!("OpLoad %u32 {place}"))
    }

    fn mix_in(&mut self, value: &str) {
        let (old, place) = (self.load(), self.place());
        let scaled = self.value(&format!("OpIMul %u32 {old} %3_"));
        let new = self.value(&format!("OpIAdd %u32 {scaled} {value}"));
        self.line(&format!("OpStore {place} {new}"));
    }

    fn condition(&mut self) -> String {
        let (a, b) = (self.load(), self.load());
        let sum = self.value(&format!("OpIAdd %u32 {a} {b}"));
        let bit = self.value(&format!("OpBitwiseAnd %u32 {sum} %2_"));
        self.value(&format!("OpIEqual %bool {bit} %0_"))
    }

    fn result_type(&self, function: usize) -> &'static str {
        if self.returns_pair[function] { "%Pair" } else { "%u32" }
    }

    fn call(&mut self, callee: usize) -> String {
        let (argument, address, ty) = (self.load(), self.address(), self.result_type(callee));
        let other = self.random.below(self.returns_pair.len());
        let start = if self.is_indirect && self.result_type(other) == ty {
            let condition = self.condition();
            let chosen = self.value(&format!("OpSelect %address {condition} %to_f{callee} %to_f{other}"));
            format!("OpFunctionPointerCallINTEL {ty} {chosen}")
        } else {
            format!("OpFunctionCall {ty} %f{callee}")
        };
        self.value(&format!("{start} $less {argument} {address} $outer"))
    }

    fn leave(&mut self, may_call: bool) {
        let callee = self.random.below(self.returns_pair.len());
        let result = match self.result_type(self.function) {
            ty if may_call && ty == self.result_type(callee) => self.call(callee),
            "%u32" => self.load(),
            _ => {
                let (a, b) = (self.load(), self.load());
                self.value(&format!("OpCompositeConstruct %Pair {a} {b}"))
            }
        };
        self.line(&format!("OpStore $result {result}\nOpBranch $exit"));
    }

    /// `exits` are where a loop's `continue` and `break` lead.
    fn statements(&mut self, depth: usize, exits: &[String]) {
        for _ in 0..=self.random.below(3) {
            let [first, second, after] = [(); 3].map(|()| self.id());
            match self.random.below(if depth == 0 { 4 } else { 9 }) {
                0..=2 => {
                    let value = self.load();
                    self.mix_in(&value);
                }
                3 => {
                    let callee = self.random.below(self.returns_pair.len());
                    let mut result = self.call(callee);
                    if self.returns_pair[callee] {
                        let member = self.random.below(2);
                        result = self.value(&format!("OpCompositeExtract %u32 {result} {member}"));
                    }
                    self.mix_in(&result);
                }
                4 | 5 => {
                    self.line(&format!("OpStore $count{depth} %0_\nOpBranch {first}\n{first} = OpLabel"));
                    let count = self.value(&format!("OpLoad %u32 $count{depth}"));
                    let next = self.value(&format!("OpIAdd %u32 {count} %1_"));
                    let goes_on = self.value(&format!("OpULessThan %bool {count} %2_"));
                    self.line(&format!("OpStore $count{depth} {next}"));
                    self.line(&format!("OpBranchConditional {goes_on} {second} {after}\n{second} = OpLabel"));
                    self.statements(depth - 1, &[first.clone(), after.clone()]);
                    self.line(&format!("OpBranch {first}\n{after} = OpLabel"));
                }
                _ => {
                    let condition = self.condition();
                    self.line(&format!("OpBranchConditional {condition} {first} {after}\n{first} = OpLabel"));
                    self.statements(depth - 1, exits);
                    match self.random.below(5) {
                        0 => self.leave(true),
                        exit => self.line(&format!("OpBranch {}", exits.get(exit - 1).unwrap_or(&after))),
                    }
                    self.line(&format!("{after} = OpLabel"));
                }
            }
        }
    }

    fn function(&mut self) {
        let (function, ty) = (self.function, self.result_type(self.function));
        self.line(&format!(
            "%f{function} = OpFunction {ty} None {ty}_signature\n$fuel = OpFunctionParameter %u32
            $x = OpFunctionParameter %u32\n$passed = OpFunctionParameter %address\n$outer = OpFunctionParameter %address
            $entry = OpLabel\n$result = OpVariable %to_{} Function",
            &ty[1..]
        ));
        for variable in ["v0", "v1", "v2", "kept", "count1", "count2", "count3"] {
            self.line(&format!("${variable} = OpVariable %to_u32 Function\nOpStore ${variable} $x"));
        }
        self.line(
            "$own = OpUntypedAccessChainKHR %address %bytes $kept %0_\nOpStore $v1 $fuel\n$less = OpISub %u32 $fuel %1_
            $is_spent = OpIEqual %bool $fuel %0_\nOpBranchConditional $is_spent $spent $body\n$spent = OpLabel",
        );
        self.leave(false);
        self.line("$body = OpLabel");
        let depth = self.random.below(4);
        self.statements(depth, &[]);
        self.leave(true);
        self.line(&format!("$exit = OpLabel\n$last = OpLoad {ty} $result\nOpReturnValue $last\nOpFunctionEnd"));
        self.line(&format!("%to_f{function} = OpConstantFunctionPointerINTEL %address %f{function}"));
    }
}

const TOP: &str = "ADDRESSES
%u32_signature = OpTypeFunction %u32 %u32 %u32 %address %address
%Pair_signature = OpTypeFunction %Pair %u32 %u32 %address %address
%top = OpFunction %u32 DontInline %unary\n%n = OpFunctionParameter %u32\n%top_body = OpLabel
%cell = OpVariable %to_u32 Function\n%start = OpUntypedAccessChainKHR %address %bytes %cell %0_\nOpStore %cell %n
%one = OpFunctionCall %u32 %f0 %fuel %n %start %start\n%two = OpFunctionCall %u32 %fSECOND %fuel %one %start %start
%left = OpLoad %u32 %cell\n%sum = OpBitwiseXor %u32 %two %left\nOpReturnValue %sum\nOpFunctionEnd
BEGIN\n%x = OpFunctionCall %u32 %top %in\nEND %x\n";

fn random_program(seed: u64) -> String {
    let mut random = Random(seed);
    let count = 1 + random.below(4);
    let returns_pair = (0..count).map(|function| function > 1 && random.below(2) == 0).collect();
    let top = TOP.replace("SECOND", &random.below(count.min(2)).to_string());
    let text = format!("%fuel = OpConstant %u32 {FUEL}\n{top}");
    let mut writer = Writer { is_indirect: random.below(4) == 0, random, text, ids: 0, returns_pair, function: 0 };
    for function in 0..count {
        writer.function = function;
        writer.function();
    }
    writer.text
}

fn top(program: &Program, input: u32) -> Result<Value, String> {
    call(program, "top", vec![Value::Bits(input.into())])
}

#[test]
fn random_programs_agree() {
    for seed in 0..SEEDS {
        let mut program = parse(&random_program(seed));
        let results = |program: &Program| [0, 7, 0x9e37_79b9].map(|input| top(program, input).unwrap());
        let expected = results(&program);
        // Without it every value that lasts is in a variable.
        run(if seed % 8 == 0 { "load" } else { "simplify" }, &mut program);
        run("resolve_indirect_calls", &mut program);
        run("propagate_arguments", &mut program);
        // A switch that calls share is a frame too.
        remove_recursion(&mut program, 2 * FUEL + 1);
        assert!(check_recursion(&program).is_ok(), "seed {seed}");
        assert_eq!(results(&program), expected, "seed {seed}");
        run("structurize", &mut program);
        assert_eq!(results(&program), expected, "seed {seed}, with structure");
    }
}

/// `top(n)` counts down through `n` more calls, each of which ends as `ending` says.
fn countdown(ending: &str) -> Program {
    parse(&format!(
        "%top = OpFunction %u32 None %unary\n%n = OpFunctionParameter %u32\n%body = OpLabel
        %is_last = OpIEqual %bool %n %0_\nOpBranchConditional %is_last %last %more\n%last = OpLabel\nOpReturnValue %3_
        %more = OpLabel\n%less = OpISub %u32 %n %1_\n%inner = OpFunctionCall %u32 %top %less\n{ending}
        OpFunctionEnd\nBEGIN\n%x = OpFunctionCall %u32 %top %in\nEND %x"
    ))
}

#[test]
fn the_limit_is_exact_and_spares_tail_calls() {
    let mut program = countdown("%sum = OpIAdd %u32 %inner %n\nOpReturnValue %sum");
    remove_recursion(&mut program, 10);
    assert_eq!(top(&program, 9), Ok(Value::Bits(48)));
    assert_eq!(top(&program, 10), Err("recursion goes deeper than the limit of 10 calls".into()));

    let mut program = countdown("OpReturnValue %inner");
    remove_recursion(&mut program, 1);
    assert_eq!(top(&program, 1000), Ok(Value::Bits(3)));
}
