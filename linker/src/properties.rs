//! What holds of every program, tried on seeded random ones.

use crate::assemble::assemble;
use crate::in_memory::{exercise_link, exercise_object, link, object, object_on_threads};
use crate::object::Input;
use std::fmt::Write;

const SEEDS: u64 = 40;

/// An entry point that calls the function `shader`.
const MAIN: &str = "%main = OpFunction %void None %action\n%entry = OpLabel\n\
    %at = OpAccessChain %to_u32 %a %0_ %0_\n%x = OpFunctionCall %u32 %shader %at\n\
    OpStore %at %x\nOpReturn\nOpFunctionEnd\n";

/// Writes functions of nested branches and loops, with jumps out of them, over a buffer and a variable.
struct Generator {
    state: u64,
    text: String,
    ids: u32,
    callable: Vec<String>,
    /// Blocks that the current position may jump to.
    exits: Vec<String>,
}

impl Generator {
    fn new(seed: u64) -> Self {
        Self { state: seed, text: String::new(), ids: 0, callable: Vec::new(), exits: Vec::new() }
    }

    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % limit
    }

    fn id(&mut self) -> String {
        self.ids += 1;
        format!("%v{}", self.ids)
    }

    fn value(&mut self, definition: &str) -> String {
        let id = self.id();
        writeln!(self.text, "{id} = {definition}").unwrap();
        id
    }

    fn place(&mut self, variable: &str) -> String {
        let (buffer, index) = (["%a", "%b"][self.below(2)], self.below(5));
        let element = self.value(&format!("OpAccessChain %to_u32 {buffer} %0_ %{index}_"));
        match self.below(4) {
            0 => element,
            1 => {
                let condition = self.condition(variable);
                self.value(&format!("OpSelect %to_u32 {condition} {element} {variable}"))
            }
            _ => variable.into(),
        }
    }

    fn condition(&mut self, variable: &str) -> String {
        let (value, limit) = (self.value(&format!("OpLoad %u32 {variable}")), self.below(5));
        self.value(&format!("OpULessThan %bool {value} %{limit}_"))
    }

    fn statements(&mut self, variable: &str, depth: usize) {
        for _ in 0..=self.below(3) {
            let (first, second, after) = (self.id(), self.id(), self.id());
            let (condition, from, to) = (self.condition(variable), self.place(variable), self.place(variable));
            let branch = format!("OpBranchConditional {condition} {first} {second}\n{first} = OpLabel\n");
            match self.below(if depth == 0 { 4 } else { 7 }) {
                0 if !self.callable.is_empty() => {
                    let callee = self.below(self.callable.len());
                    let result = self.value(&format!("OpFunctionCall %u32 {} {from}", self.callable[callee]));
                    writeln!(self.text, "OpStore {to} {result}").unwrap();
                }
                1 if !self.exits.is_empty() => {
                    let exit = self.below(self.exits.len());
                    writeln!(self.text, "{branch}OpBranch {}\n{second} = OpLabel", self.exits[exit]).unwrap();
                }
                2 => writeln!(
                    self.text,
                    "{branch}{after} = OpExtInst %void %front_end 4 %kind %message\nOpUnreachable\n{second} = OpLabel"
                )
                .unwrap(),
                4 => {
                    self.text += &branch;
                    self.statements(variable, depth - 1);
                    writeln!(self.text, "OpBranch {after}\n{second} = OpLabel").unwrap();
                    self.statements(variable, depth - 1);
                    writeln!(self.text, "OpBranch {after}\n{after} = OpLabel").unwrap();
                }
                5 | 6 => {
                    writeln!(self.text, "OpBranch {first}\n{first} = OpLabel").unwrap();
                    self.exits.extend([first.clone(), after.clone()]);
                    self.statements(variable, depth - 1);
                    self.exits.truncate(self.exits.len() - 2);
                    let again = self.condition(variable);
                    writeln!(self.text, "OpBranchConditional {again} {first} {after}\n{after} = OpLabel").unwrap();
                }
                _ => {
                    let (old, operation) = (
                        self.value(&format!("OpLoad %u32 {from}")),
                        ["OpIAdd", "OpIMul", "OpBitwiseXor"][self.below(3)],
                    );
                    let new = self.value(&format!("{operation} %u32 {old} %3_"));
                    writeln!(self.text, "OpStore {to} {new}").unwrap();
                }
            }
        }
    }

    fn function(&mut self, name: &str, linkage: Option<&str>) {
        self.text.extend(linkage.map(|kind| format!("OpDecorate %{name} LinkageAttributes \"{name}\" {kind}\n")));
        writeln!(self.text, "%{name} = OpFunction %u32 None %reader").unwrap();
        let argument = self.value("OpFunctionParameter %to_u32");
        if linkage != Some("Import") {
            self.value("OpLabel");
            let variable = self.value("OpVariable %to_u32 Function");
            writeln!(self.text, "OpCopyMemory {variable} {argument}").unwrap();
            self.statements(&variable, 3);
            let result = self.value(&format!("OpLoad %u32 {variable}"));
            writeln!(self.text, "OpReturnValue {result}").unwrap();
        }
        self.text += "OpFunctionEnd\n";
        self.callable.push(format!("%{name}"));
    }
}

/// A shader and two libraries, as text. `dead` adds functions that nothing reaches, at the start of each.
fn crates(seed: u64, dead: bool) -> [(&'static str, String); 3] {
    let mut number = 0;
    ["left", "right", "shader"].map(|name| {
        number += 1;
        let mut generator = Generator::new(!seed - number);
        if dead {
            generator.function("dead_private", None);
            generator.function(&format!("dead_{name}"), Some("Export"));
        }
        generator = Generator { state: 3 * seed + number, callable: Vec::new(), ..generator };
        if name == "shader" {
            ["left", "right"].iter().for_each(|library| generator.function(library, Some("Import")));
        }
        generator.function("helper", None);
        generator.function(name, (name != "shader").then_some("Export"));
        if name == "shader" {
            generator.text += MAIN;
        }
        (name, generator.text)
    })
}

fn objects(seed: u64, dead: bool) -> [Vec<u8>; 3] {
    crates(seed, dead).map(|(name, text)| object(name, &assemble(&text)).unwrap())
}

#[test]
fn output_is_valid_and_depends_neither_on_dead_code_nor_on_order() {
    for seed in 0..SEEDS {
        let flags = [["--optimize=none"], ["--optimize=performance"]][seed as usize % 2];
        let [left, right, shader] = objects(seed, false);
        let output = link(&[&left, &right, &shader], &flags).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(link(&[&shader, &right, &left], &flags).unwrap() == output, "seed {seed}: order");
        let [left, right, shader] = objects(seed, true);
        assert!(link(&[&left, &right, &shader], &flags).unwrap() == output, "seed {seed}: dead code");
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    for seed in 0..SEEDS {
        let mut generator = Generator::new(seed);
        (0..6).for_each(|number| generator.function(&format!("leaf{number}"), Some("Export")));
        generator.function("shader", None);
        let raw = assemble(&format!("{}{MAIN}", generator.text));
        let [one, many] = [1, 7].map(|threads| {
            let object = object_on_threads("shader", &raw, threads).unwrap();
            let flags = ["--optimize=performance", "--no-compact-ids", "--spirv-metadata=full"];
            let threads = format!("--threads={threads}");
            let modules = flags.map(|flag| link(&[&object], &[flag, &threads]).unwrap());
            (modules, object)
        });
        assert!(one == many, "seed {seed}");
    }
}

/// Reading is the dead code elimination, so this also shows that a second one finds nothing.
#[test]
fn an_object_that_is_read_and_written_again_is_the_same() {
    for (seed, object) in (0..SEEDS).flat_map(|seed| objects(seed, true).map(|object| (seed, object))) {
        let input = Input::from_bytes("object", &object).unwrap();
        assert!(rspirv::dr::load_words(input.words()).is_ok(), "seed {seed}: rspirv cannot parse it");
        let (program, exports) = crate::load::load_whole(&input).unwrap();
        let target = crate::target::Target::named("vulkan1.2").unwrap();
        let again = crate::object::write(&program, &exports, &input, input.metadata.identity.clone(), target).unwrap();
        assert!(again.words == input.words(), "seed {seed}");
    }
}

/// A quick form of fuzzing, on modules that stay well formed enough to get far: one id is changed.
#[test]
fn a_wrong_operand_crashes_nothing() {
    let mut refused = 0;
    for seed in 0..SEEDS {
        let mut generator = Generator::new(seed);
        generator.function("shader", None);
        let module = assemble(&format!("{}{MAIN}", generator.text));
        for _ in 0..10 {
            let mut bytes = module.clone();
            let (word, id) = (bytes.len() / 4 - 1 - generator.below(bytes.len() / 8), 1 + generator.below(60) as u32);
            bytes[4 * word..][..4].copy_from_slice(&id.to_ne_bytes());
            exercise_object(&bytes);
            exercise_link(&bytes);
            refused += usize::from(object("shader", &bytes).is_err());
        }
    }
    assert!((1..10 * SEEDS as usize).contains(&refused), "{refused}");
}
