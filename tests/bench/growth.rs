//! The rows that show how our linker's costs grow: a generated shader, and one of a tenth of its size.

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::Bench;
use crate::links::{modules, total_bytes};
use crate::measure::Cost;
use crate::ours::{self, Link};
use crate::programs::{self, Generated};
use crate::report::{Comparison, Unit};

#[derive(Clone, Copy)]
pub struct Series {
    name: &'static str,
    /// The large size.
    size: usize,
    generate: fn(usize) -> Generated,
    pub flags: &'static [&'static str],
}

const fn series(name: &'static str, size: usize, generate: fn(usize) -> Generated) -> Series {
    Series { name, size, generate, flags: &[] }
}

impl Series {
    const fn with(self, flags: &'static [&'static str]) -> Self {
        Self { flags, ..self }
    }
}

pub const DEPTH_OPT: Series = series("depth", 1000, programs::call_tree);
pub const DEPTH: Series = DEPTH_OPT.with(&["--optimize=none"]);
pub const DEPTH_DBG: Series = DEPTH_OPT.with(&["--optimize=none", "--spirv-metadata=full"]);
pub const DEAD_CODE: Series = series("dead_code", 20_000, programs::dead_code);
pub const LIVE_CODE: Series = series("live_code", 1000, programs::live_code);
pub const CRATES: Series = series("crates", 100, programs::crates);
pub const ENTRY_POINTS: Series =
    series("entry_points", 500, programs::entry_points).with(&["--module-output=multiple"]);
pub const ITERATOR_CHAINS: Series = series("iterator_chains", 300, programs::iterator_chains);
pub const ITERATOR_TREE: Series = series("iterator_tree", 5000, programs::iterator_tree);
pub const TABLES: Series = series("tables", 70_000, programs::tables);

/// `validation.rs` has the validator's share.
const UNVALIDATED: &[&str] = &["--no-spirv-val"];
pub const BREAKS: Series = series("breaks", 8000, programs::breaks).with(UNVALIDATED);
pub const NESTED_LOOPS: Series = series("nested_loops", 200, programs::nested_loops).with(UNVALIDATED);
pub const RETURNS: Series = series("returns", 2000, programs::returns);
pub const TERMS: Series = series("terms", 2000, programs::terms);
pub const CALL_CHAIN: Series = series("call_chain", 1100, programs::call_chain);

pub struct Measured {
    costs: Vec<Cost>,
    bytes: f64,
}

/// Several rows read each series, which runs once.
pub type Memo = RefCell<BTreeMap<(&'static str, &'static [&'static str]), [Measured; 2]>>;

const ROUNDS: usize = 5;

pub fn build(bench: &Bench, series: Series, size: usize) -> Link {
    let (workspace, package) = (&bench.project.workspace, format!("growth/{}{size}", series.name));
    let write = |name: &str, source: &str| {
        workspace.write(&format!("{package}/{name}.rs"), format!("#![no_std]\n#![allow(unused)]\n{source}"))
    };
    let generated = (series.generate)(size);
    let names: Vec<_> = (0..generated.libraries.len()).map(|index| format!("library{index}")).collect();
    let validate = if series.flags == UNVALIDATED { "False" } else { "True" };
    let mut targets =
        format!("shader_binary(name = 'root', srcs = ['root.rs'], deps = STD + {names:?}, spirv_val = {validate})\n");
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
    let mut sizes = [series.size, series.size / 10]
        .map(|size| (build(bench, series, size), bench.project.scratch(&format!("{}{size}", series.name)), Vec::new()));
    for _ in 0..bench.rounds(ROUNDS) {
        for (link, directory, costs) in &mut sizes {
            costs.push(link.run(series.flags, directory));
        }
    }
    sizes.map(|(_, directory, costs)| Measured { costs, bytes: total_bytes(&modules(&directory)) })
}

pub fn compare(bench: &Bench, series: Series, unit: Unit) -> Comparison {
    let mut memo = bench.growth.borrow_mut();
    let sizes = memo.entry((series.name, series.flags)).or_insert_with(|| run(bench, series));
    let values = sizes.each_ref().map(|Measured { costs, bytes }| match unit {
        Unit::Seconds => costs.iter().map(|cost| cost.seconds).collect(),
        Unit::Megabytes => costs.iter().map(|cost| cost.peak_bytes).collect(),
        Unit::Bytes => vec![*bytes],
    });
    Comparison::new(unit, values)
}
