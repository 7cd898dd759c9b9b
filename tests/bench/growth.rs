//! The rows that show how our linker's costs grow: a generated shader at two sizes.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::Bench;
use crate::links::{modules, total_bytes};
use crate::measure::Cost;
use crate::ours::{self, Link};
use crate::report::{Comparison, Unit};

#[derive(Clone, Copy)]
pub struct Series {
    name: &'static str,
    /// The large size, then the small.
    sizes: [usize; 2],
    generate: fn(usize) -> Generated,
    flags: &'static [&'static str],
}

pub const DEPTH_OPT: Series = Series { name: "depth", sizes: [24, 8], generate: call_tree, flags: &[] };
pub const DEPTH: Series = Series { flags: &["--optimize=none"], ..DEPTH_OPT };
pub const DEPTH_DBG: Series = Series { flags: &["--optimize=none", "--spirv-metadata=full"], ..DEPTH_OPT };
pub const DEAD_CODE: Series = Series { name: "dead_code", sizes: [5000, 500], generate: dead_code, flags: &[] };
pub const LIVE_CODE: Series = Series { name: "live_code", sizes: [1000, 100], generate: live_code, flags: &[] };
pub const CRATES: Series = Series { name: "crates", sizes: [100, 10], generate: crates, flags: &[] };
pub const ENTRY_POINTS: Series =
    Series { name: "entry_points", sizes: [500, 50], generate: entry_points, flags: &["--module-output=multiple"] };

/// The validator is quadratic in the blocks of one function, whoever wrote them, so these go without it.
const UNVALIDATED: &[&str] = &["--no-spirv-val"];
pub const BREAKS: Series = Series { name: "breaks", sizes: [2000, 200], generate: breaks, flags: UNVALIDATED };
pub const NESTED_LOOPS: Series = Series { name: "nested_loops", sizes: [200, 20], generate: nested_loops, ..BREAKS };
pub const RETURNS: Series = Series { name: "returns", generate: returns, ..BREAKS };
pub const TERMS: Series = Series { name: "terms", generate: terms, ..BREAKS };
pub const CALL_CHAIN: Series = Series { name: "call_chain", sizes: [1100, 110], generate: call_chain, ..BREAKS };

/// The binary's own crate, and its libraries `library0`, `library1`...
struct Generated {
    root: String,
    libraries: Vec<String>,
}

fn entry_point(name: &str, body: &str) -> String {
    let buffer = |binding| format!("#[spirv(storage_buffer, descriptor_set = 0, binding = {binding})]");
    let parameters = format!("{} data: &[u32], {} out: &mut [u32]", buffer(0), buffer(1));
    format!("#[spirv_std::spirv(compute(threads(1)))]\npub fn {name}({parameters}) {{\n{body}}}\n")
}

/// A function with a loop, a branch and a bounds check, which differs from every other.
fn step(index: usize) -> String {
    let turn = format!("x = if x % 3 == 0 {{ x / 3 }} else {{ x ^ data[x as usize % {}] }};", index + 2);
    format!(
        "#[inline(never)]\npub fn step{index}(data: &[u32], mut x: u32) -> u32 {{ while x > 9 {{ {turn} }} x + 7 }}\n"
    )
}

fn steps(count: usize) -> String {
    (0..count).map(step).collect()
}

fn call(function: String) -> String {
    format!("out[0] = {function}(data, out[0]);\n")
}

/// Each level calls the one below twice, so that inlining doubles the code per level.
fn call_tree(depth: usize) -> Generated {
    let level = |index, body: &str| format!("fn level{index}(data: &[u32], at: &mut usize) -> u32 {{ {body} }}\n");
    let mut root = level(0, "*at = (*at + 1) % 4; data[*at]");
    for below in 0..depth {
        root += &level(below + 1, &format!("level{below}(data, at) + level{below}(data, at)"));
    }
    root += &entry_point("main", &format!("out[0] = level{depth}(data, &mut 0);\n"));
    Generated { root, libraries: Vec::new() }
}

/// Public functions, which the library's object has to keep, and of which one is called.
fn dead_code(count: usize) -> Generated {
    Generated { root: entry_point("main", &call("library0::step0".into())), libraries: vec![steps(count)] }
}

fn live_code(count: usize) -> Generated {
    let calls: String = (0..count).map(|index| call(format!("step{index}"))).collect();
    Generated { root: steps(count) + &entry_point("main", &calls), libraries: Vec::new() }
}

fn entry_points(count: usize) -> Generated {
    let entries = (0..count).map(|index| entry_point(&format!("main{index}"), &call(format!("step{index}"))));
    Generated { root: steps(count) + &entries.collect::<String>(), libraries: Vec::new() }
}

fn crates(count: usize) -> Generated {
    let calls: String = (0..count).map(|index| call(format!("library{index}::step{index}"))).collect();
    Generated { root: entry_point("main", &calls), libraries: (0..count).map(step).collect() }
}

fn alone(functions: String, body: &str) -> Generated {
    Generated { root: functions + &entry_point("main", body), libraries: Vec::new() }
}

fn breaks(count: usize) -> Generated {
    let exits: String =
        (0..count).map(|n| format!("x = x * 3 + 1; if x % 9973 == {n} {{ out[1] = {n}; break; }}\n")).collect();
    alone(String::new(), &format!("let mut x = data[0];\nloop {{\n{exits}}}\nout[0] = x;\n"))
}

fn nested_loops(depth: usize) -> Generated {
    let open: String =
        (0..depth).map(|n| format!("while x % 7 != 0 {{ x = x * 3 + 1; if x == {n} {{ break 'all; }}\n")).collect();
    alone(
        String::new(),
        &format!("let mut x = data[0];\n'all: {{\n{open}{}\nx += 1; }}\nout[0] = x;\n", "x += 1; }".repeat(depth)),
    )
}

fn returns(count: usize) -> Generated {
    let exits: String =
        (0..count).map(|n| format!("x = x * 3 + 1; if x % 9973 == {n} {{ return x / 7; }}\n")).collect();
    alone(format!("fn search(mut x: u32) -> u32 {{\n{exits}x }}\n"), "out[0] = search(data[0]);\n")
}

/// In groups, since rustc recurses on each `&&`.
fn terms(count: usize) -> Generated {
    let group = |start| (start..start + 20).map(|n| format!("data[{n}] != 0")).collect::<Vec<_>>().join(" && ");
    let groups: Vec<_> = (0..count).step_by(20).map(|start| format!("({})", group(start))).collect();
    alone(String::new(), &format!("if {} {{ out[0] = 1; }} else {{ out[1] = 2; }}\n", groups.join(" && ")))
}

fn call_chain(count: usize) -> Generated {
    let link = |n| {
        format!(
            "pub fn link{n}(out: &mut [u32], x: u32) {{ if x % 9973 != {n} {{ link{}(out, x / 3 + x); out[0] ^= x; }} }}\n",
            n + 1
        )
    };
    let last = format!("pub fn link{count}(out: &mut [u32], x: u32) {{ out[1] = x; }}\n");
    alone((0..count).map(link).collect::<String>() + &last, "link0(out, data[0]);\n")
}

#[derive(Clone, Copy)]
pub struct Measured {
    cost: Cost,
    bytes: f64,
}

/// Several rows read each series, which runs once.
pub type Memo = RefCell<BTreeMap<(&'static str, &'static [&'static str]), [Measured; 2]>>;

const ROUNDS: usize = 9;

fn build(bench: &Bench, series: Series, size: usize) -> Link {
    let (workspace, package) = (&bench.project.workspace, format!("growth/{}{size}", series.name));
    let write =
        |name: &str, source: &str| workspace.write(&format!("{package}/{name}.rs"), format!("#![no_std]\n{source}"));
    let generated = (series.generate)(size);
    let names: Vec<_> = (0..generated.libraries.len()).map(|index| format!("library{index}")).collect();
    let mut targets = format!("shader_binary(name = 'root', srcs = ['root.rs'], deps = STD + {names:?})\n");
    write("root", &generated.root);
    for (name, source) in names.iter().zip(&generated.libraries) {
        write(name, source);
        targets += &format!("shader_library(name = '{name}', srcs = ['{name}.rs'])\n");
    }
    workspace.set_package(&package, &targets);
    let label = format!("//{package}:root");
    ours::build(bench.project, &label);
    Link::of(bench.project, &label)
}

fn run(bench: &Bench, series: Series) -> [Measured; 2] {
    let mut sizes = series
        .sizes
        .map(|size| (build(bench, series, size), bench.project.scratch(&format!("{}{size}", series.name)), Vec::new()));
    for _ in 0..bench.rounds(ROUNDS) {
        for (link, directory, costs) in &mut sizes {
            costs.push(link.run(series.flags, directory));
        }
    }
    sizes.map(|(_, directory, costs)| Measured { cost: Cost::median(&costs), bytes: total_bytes(&modules(&directory)) })
}

pub fn compare(bench: &Bench, series: Series, unit: Unit) -> Comparison {
    let sizes = *bench.growth.borrow_mut().entry((series.name, series.flags)).or_insert_with(|| run(bench, series));
    let values = sizes.map(|measured| match unit {
        Unit::Seconds => measured.cost.seconds,
        Unit::Megabytes => measured.cost.peak_bytes,
        Unit::Bytes => measured.bytes,
    });
    Comparison { values, unit, rounds: bench.rounds(ROUNDS) }
}
