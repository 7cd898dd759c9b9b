//! What `-c dbg` tells a debugger, and that it is true.

use rspirv::spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op};
use serde_json::json;
use shader_manifest::{Manifest, read_module, write_file};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use support::spirv::{disassemble, instructions, spirv_ld, string, validate, without_debug_info};
use support::{assert_lacks, assert_mentions, path_from_env, read_text, run};

const SOURCE: &str = "tests/debug_info/shader.rs";
const MODULE: &str = "dbg/shader.spv";
const MANIFEST: &str = "dbg/shader.json";

struct Module {
    words: Vec<u32>,
    /// Strings, integer constants and debug instructions, by their ids.
    definitions: HashMap<u32, Vec<u32>>,
}

fn is(inst: &[u32], op: Op) -> bool {
    inst[0] & 0xffff == op as u32
}

fn encode(op: Op, operands: &[u32], text: Option<&str>) -> Vec<u32> {
    let bytes = text.map_or(Vec::new(), |text| [text.as_bytes(), &[0; 4]].concat());
    let text = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes);
    let operands: Vec<_> = operands.iter().copied().chain(text).collect();
    [&[(1 + operands.len() as u32) << 16 | op as u32], &operands[..]].concat()
}

impl Module {
    fn read(path: impl AsRef<Path>) -> Self {
        let words = read_module(path.as_ref()).unwrap();
        let definition = |inst: &[u32]| match () {
            () if is(inst, Op::String) || is(inst, Op::ExtInstImport) => Some((inst[1], inst.to_vec())),
            () => (is(inst, Op::Constant) || is(inst, Op::ExtInst)).then(|| (inst[2], inst.to_vec())),
        };
        Self { definitions: instructions(&words).filter_map(definition).collect(), words }
    }

    fn text(&self, id: u32) -> String {
        string(&self.definitions[&id][2..])
    }

    fn number(&self, id: u32) -> u32 {
        self.definitions[&id][3]
    }

    /// The opcode and the operands of a debug instruction.
    fn decode<'a>(&self, inst: &'a [u32]) -> Option<(Debug, &'a [u32])> {
        (is(inst, Op::ExtInst) && self.text(inst[3]) == "NonSemantic.Shader.DebugInfo.100").then_some(())?;
        Some((Debug::from_u32(inst[4])?, &inst[5..]))
    }

    fn entity(&self, id: u32) -> (Debug, &[u32]) {
        self.decode(&self.definitions[&id]).unwrap()
    }

    fn all(&self, op: Debug) -> impl Iterator<Item = &[u32]> {
        instructions(&self.words).filter_map(|inst| self.decode(inst)).filter(move |it| it.0 == op).map(|it| it.1)
    }

    fn type_name(&self, id: u32) -> String {
        match self.entity(id) {
            (Debug::DebugTypeArray, &[element, count]) => {
                format!("[{}; {}]", self.type_name(element), self.number(count))
            }
            (_, operands) => self.text(operands[0]),
        }
    }

    fn function_around(&self, scope: u32) -> String {
        match self.entity(scope) {
            (Debug::DebugLexicalBlock, operands) => self.function_around(operands[3]),
            (_, operands) => self.text(operands[0]),
        }
    }

    /// The name and the type's name of what a `DebugValue` sets.
    fn part(&self, variable: u32, indices: &[u32]) -> (String, String) {
        let variable = self.entity(variable).1;
        let (mut name, mut ty) = (self.text(variable[0]), variable[1]);
        for &index in indices {
            let member = self.entity(self.entity(ty).1[9 + self.number(index) as usize]).1;
            (name, ty) = (format!("{name}.{}", self.text(member[0])), member[1]);
        }
        (name, self.type_name(ty))
    }

    /// The module with a `debug_printf!` after each `DebugValue` of a variable in the test's own source.
    fn printing_values(&self) -> Vec<u32> {
        let (mut ids, mut strings, mut body) = (self.words[3].., Vec::new(), Vec::new());
        let printf = ids.next().unwrap();
        let undefined: Vec<_> = instructions(&self.words).filter(|inst| is(inst, Op::Undef)).map(|it| it[2]).collect();
        for inst in instructions(&self.words) {
            body.push(inst.to_vec());
            if let Some((Debug::DebugValue, &[variable, value, _, ref indices @ ..])) = self.decode(inst)
                && self.text(self.entity(self.entity(variable).1[2]).1[0]) == SOURCE
                && !undefined.contains(&value)
            {
                let ((name, ty), format) = (self.part(variable, indices), ids.next().unwrap());
                let conversion = if ty == "f32" { "%.1f" } else { "%u" };
                strings.extend(encode(Op::String, &[format], Some(&format!("{name} = {conversion}\n"))));
                body.push(encode(Op::ExtInst, &[inst[1], ids.next().unwrap(), printf, 1, format, value], None));
            }
        }
        let first = |body: &[Vec<u32>], op| body.iter().position(|inst| is(inst, op)).unwrap();
        body.insert(first(&body, Op::String), strings);
        body.insert(
            first(&body, Op::ExtInstImport),
            encode(Op::ExtInstImport, &[printf], Some("NonSemantic.DebugPrintf")),
        );
        [&self.words[..3], &[ids.start, 0], &body.concat()].concat()
    }
}

fn line_of(code: &str) -> u32 {
    1 + read_text(SOURCE).lines().position(|line| line.contains(code)).unwrap() as u32
}

fn link(name: &str, flags: &[&str]) -> PathBuf {
    let module = path_from_env("TEST_TMPDIR").join(name).with_extension("spv");
    let mut link = spirv_ld();
    link.args(["link", "@tests/debug_info/shader.args", "--verify-each", "--spirv-metadata=debug-info"]).args(flags);
    run(link.arg("-o").arg(&module).arg("--manifest").arg(module.with_extension("json")));
    module
}

/// Whether it passed, and what it printed.
fn run_entry(manifest: &Path, entry: &str, [values, results]: [&str; 2], flags: &[&str]) -> (bool, String) {
    let case = json!({
        "manifest": manifest,
        "entry_points": [entry],
        "inputs": {"values": values, "results": "0*6"},
        "expected": {"results": results},
    });
    let file = path_from_env("TEST_TMPDIR").join(format!("{entry}-{}.json", manifest.file_stem().unwrap().display()));
    write_file(&file, case.to_string()).unwrap();
    let mut command = Command::new(path_from_env("SHADER_RUN"));
    command.arg("--lavapipe").arg(path_from_env("LAVAPIPE_JSON").parent().unwrap());
    let output = command.args(flags).arg(file).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

const WALK: [&str; 2] = ["1 4 3", "3 803 2 5 1600 7"];

#[test]
fn the_module_is_valid_and_asks_for_the_extension() {
    validate(MODULE, "vulkan1.2").unwrap();
    for entry in Manifest::read(MANIFEST.as_ref()).unwrap().entry_points {
        assert_eq!(entry.extensions, ["SPV_KHR_non_semantic_info"]);
    }
}

#[test]
fn it_has_the_source_its_lines_and_the_frames_of_inlined_calls() {
    let module = Module::read(MODULE);
    let source = module.all(Debug::DebugSource).find(|source| module.text(source[0]) == SOURCE).unwrap();
    assert_eq!(module.text(source[1]), read_text(SOURCE));

    let (mut frames, mut scope) = (BTreeMap::new(), &[][..]);
    for (op, operands) in instructions(&module.words).filter_map(|inst| module.decode(inst)) {
        if op == Debug::DebugScope {
            scope = operands;
        } else if op == Debug::DebugLine && module.entity(operands[0]).1 == source {
            let (mut stack, mut call) = (module.function_around(scope[0]), scope.get(1));
            while let Some((_, at)) = call.map(|&call| module.entity(call)) {
                stack += &format!(" in {}:{}", module.function_around(at[1]), module.number(at[0]));
                call = at.get(2);
            }
            frames.entry(module.number(operands[1])).or_insert(stack);
        }
    }
    assert_eq!(frames[&line_of("results[0] = distance")], "walk");
    assert_eq!(frames[&line_of("steps += 1")], "shader::halvings");
    assert_eq!(frames[&line_of("larger - ")], format!("shader::gap in walk:{}", line_of("let distance")));
}

#[test]
fn variables_have_their_rust_types_and_lines() {
    let module = Module::read(MODULE);
    let describe = |it: &[u32]| {
        let function = module.function_around(it[5]);
        (format!("{}: {} in {function}", module.text(it[0]), module.type_name(it[1])), module.number(it[3]))
    };
    let variables: Vec<_> = module.all(Debug::DebugLocalVariable).map(describe).collect();
    for (variable, code) in [
        ("id: UVec3 in walk", "id: UVec3"),
        ("values: &[u32] in walk", "binding = 0"),
        ("index: usize in walk", "let index"),
        ("next: u32 in shader::gap", "fn gap"),
        ("total: u32 in walk", "let mut total"),
        ("total: u64 in walk", "let total"),
        ("ray: Ray in walk", "let mut ray"),
        ("found: Option<u32> in walk", "let found"),
        ("counts: [u32; 4] in walk", "let mut counts"),
    ] {
        assert!(variables.contains(&(variable.into(), line_of(code))), "{variable} is not among {variables:#?}");
    }
    let in_memory = module.all(Debug::DebugDeclare).map(|declare| module.part(declare[0], &declare[3..]).0);
    assert_eq!(in_memory.collect::<Vec<_>>(), ["counts"]);
}

#[test]
fn variables_take_the_values_that_rust_gives_them() {
    let path = link("printing", &["--entry-point=walk"]);
    let words = Module::read(&path).printing_values();
    write_file(&path, words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()).unwrap();
    let (passed, output) = run_entry(&path.with_extension("json"), "walk", WALK, &[]);
    assert!(passed, "{output}");
    for (variable, expected) in [
        ("values.len", "3"),
        ("index", "0"),
        ("next", "4"),
        ("larger", "4"),
        ("distance", "3"),
        ("value", "1 4 3"),
        ("start", "1 4 3"),
        ("left", "1 4 2 1 3 1"),
        ("steps", "0 1 2 0 1"),
        ("total", "0 100 502 803"),
        ("ray.origin.x", "3.0"),
        ("ray.origin.y", "0.5 1.5"),
        ("ray.bounces", "4294967295"),
        ("found.Some::0", "800"),
        ("total.word1", "800"),
    ] {
        let mut values: Vec<_> =
            output.lines().filter_map(|line| line.strip_prefix(variable)?.strip_prefix(" = ")).collect();
        values.dedup();
        assert_eq!(values.join(" "), expected, "{variable}, in:\n{output}");
    }
}

#[test]
fn the_code_is_that_of_a_link_without_it() {
    // The only code that it adds takes the numbers out of composites.
    let code = |path: PathBuf| {
        let words = without_debug_info(&read_module(&path).unwrap());
        let body = instructions(&words).skip_while(|inst| !is(inst, Op::Function));
        let code = body.filter(|inst| !is(inst, Op::Line) && !is(inst, Op::CompositeExtract));
        code.map(|inst| inst[0]).collect::<Vec<_>>()
    };
    for goal in ["--optimize=none", "--optimize=performance"] {
        assert_eq!(code(link("with", &[goal])), code(link("without", &[goal, "--spirv-metadata=none"])), "{goal}");
    }
}

#[test]
fn it_passes_through_spirv_opt() {
    for goal in ["size", "stock"] {
        let module = link(goal, &[&format!("--optimize={goal}")]);
        assert_mentions(&disassemble(&module), &["DebugLine", "DebugValue"]);
        let (passed, output) = run_entry(&module.with_extension("json"), "walk", WALK, &[]);
        assert!(passed, "{goal}: {output}");
    }
}

#[test]
fn spirt_passes_get_plain_lines() {
    let text = disassemble(link("spirt", &["--spirt-passes=reduce"]));
    assert_mentions(&text, &["OpLine"]);
    assert_lacks(&text, "SPV_KHR_non_semantic_info");
}

#[test]
fn the_validation_layer_reports_a_fault_at_the_rust_line() {
    let (passed, output) = run_entry(MANIFEST.as_ref(), "overrun", ["1 4 3", "0*6"], &["--check-accesses"]);
    assert!(!passed, "{output}");
    let place = format!("{SOURCE}:{}:", line_of("get_unchecked"));
    assert_mentions(&output, &["out of bounds", &place, "unsafe { *values.get_unchecked(index) }"]);
    let (passed, output) = run_entry(MANIFEST.as_ref(), "overrun", ["0 4 3", "0*6"], &["--check-accesses"]);
    assert!(passed, "{output}");
}

#[test]
fn naga_reads_the_module() {
    let words = read_module(MODULE.as_ref()).unwrap();
    let module = naga::front::spv::Frontend::new(words.into_iter(), &Default::default()).parse().unwrap();
    naga::valid::Validator::new(naga::valid::ValidationFlags::all(), Default::default()).validate(&module).unwrap();
    assert_eq!(module.entry_points.len(), 2);
}
