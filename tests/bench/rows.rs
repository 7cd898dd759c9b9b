//! Every row, with its goal.

use crate::gpu::Kernels;
use crate::growth::{
    self, BREAKS, CALL_CHAIN, CRATES, DEAD_CODE, DEPTH, DEPTH_DBG, DEPTH_OPT, ENTRY_POINTS, ITERATOR_CHAINS,
    ITERATOR_TREE, LIVE_CODE, NESTED_LOOPS, RETURNS, Series, TABLES, TERMS,
};
use crate::links::{self, INFERI, INFERI_OPT, NEXUS, NEXUS_OPT, NEXUS_SINGLE_OPT, SMALL};
use crate::report::Comparison;
use crate::report::Unit::{self, Bytes, Megabytes, Seconds};
use crate::{Bench, edits, gpu, programs, validation};

#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
    /// Floors for the geometric mean, and for each kernel.
    Kernels {
        mean: f64,
        each: f64,
    },
    None,
}

impl Goal {
    pub fn is_met_by(self, comparison: &Comparison) -> bool {
        let ratio = comparison.ratio();
        match self {
            Self::AtLeast(goal) => ratio >= goal,
            Self::AtMost(goal) => ratio <= goal,
            Self::Kernels { mean, each } => ratio >= mean && comparison.kernel_ratios().all(|ratio| ratio >= each),
            Self::None => true,
        }
    }
}

#[derive(Clone, Copy)]
pub enum Work {
    Other(fn(&Bench) -> Comparison),
    Growth(Series, Unit),
    /// Timing modules, which another machine's GPU can do too.
    Run(Kernels),
}

pub struct Row {
    pub name: &'static str,
    /// What the ratio's numerator and denominator are of.
    pub sides: [&'static str; 2],
    pub goal: Goal,
    pub work: Work,
}

impl Row {
    pub fn measure(&self, bench: &Bench) -> Comparison {
        match self.work {
            Work::Other(measure) => measure(bench),
            Work::Growth(series, unit) => growth::compare(bench, series, unit),
            Work::Run(kernels) => gpu::on_lavapipe(bench, kernels),
        }
    }

    const fn of(self, sides: [&'static str; 2]) -> Self {
        Self { sides, ..self }
    }
}

pub const AGAINST_REFERENCE: [&str; 2] = ["reference", "ours"];
const AGAINST_GLSL: [&str; 2] = ["GLSL", "ours"];
const AGAINST_LOOPS: [&str; 2] = ["index loops", "iterators"];
const AGAINST_NEWER_TOOLS: [&str; 2] = ["as shipped", "newer tools"];

const fn row(name: &'static str, goal: Goal, measure: fn(&Bench) -> Comparison) -> Row {
    Row { name, sides: AGAINST_REFERENCE, goal, work: Work::Other(measure) }
}

const fn run(name: &'static str, goal: Goal, kernels: Kernels) -> Row {
    Row { name, sides: AGAINST_REFERENCE, goal, work: Work::Run(kernels) }
}

/// Ten times the input may cost twelve times as much.
const fn linear(name: &'static str, series: Series, unit: Unit) -> Row {
    Row { name, sides: ["large", "small"], goal: AtMost(12.0), work: Work::Growth(series, unit) }
}

/// Of its ratio in release 629e4ae, a link may lose a quarter to ordinary Rust, and then a fifth to faster kernels.
const fn link_goal(released: f64) -> Goal {
    AtLeast(released * 0.75 * 0.8)
}

/// What the rows of sizes and of `gpu_time` keep of their ratios in that release.
const KEPT: f64 = 0.95;

/// No kernel costs more than this many times what its twin does.
const fn at_most_times(factor: f64) -> Goal {
    Goal::Kernels { mean: 1.0 / factor, each: 1.0 / factor }
}

use Goal::{AtLeast, AtMost};

/// In the order in which they run: see `Cost::peak_bytes`.
pub const ROWS: &[Row] = &[
    linear("depth_time", DEPTH, Seconds),
    linear("depth_bytes", DEPTH, Bytes),
    linear("depth_opt_time", DEPTH_OPT, Seconds),
    linear("depth_opt_bytes", DEPTH_OPT, Bytes),
    linear("depth_dbg_time", DEPTH_DBG, Seconds),
    linear("depth_dbg_bytes", DEPTH_DBG, Bytes),
    linear("live_code_time", LIVE_CODE, Seconds),
    linear("live_code_memory", LIVE_CODE, Megabytes),
    linear("entry_points_time", ENTRY_POINTS, Seconds),
    linear("entry_points_memory", ENTRY_POINTS, Megabytes),
    linear("crates_time", CRATES, Seconds),
    linear("crates_memory", CRATES, Megabytes),
    linear("iterator_chains_time", ITERATOR_CHAINS, Seconds),
    linear("iterator_chains_memory", ITERATOR_CHAINS, Megabytes),
    linear("iterator_chains_bytes", ITERATOR_CHAINS, Bytes),
    linear("iterator_tree_time", ITERATOR_TREE, Seconds),
    linear("iterator_tree_memory", ITERATOR_TREE, Megabytes),
    linear("iterator_tree_bytes", ITERATOR_TREE, Bytes),
    linear("tables_time", TABLES, Seconds),
    linear("tables_memory", TABLES, Megabytes),
    linear("tables_bytes", TABLES, Bytes),
    linear("breaks_time", BREAKS, Seconds),
    linear("breaks_memory", BREAKS, Megabytes),
    linear("nested_loops_time", NESTED_LOOPS, Seconds),
    linear("nested_loops_memory", NESTED_LOOPS, Megabytes),
    linear("nested_loops_bytes", NESTED_LOOPS, Bytes),
    linear("returns_time", RETURNS, Seconds),
    linear("terms_time", TERMS, Seconds),
    linear("call_chain_time", CALL_CHAIN, Seconds),
    Row { goal: AtMost(1.2), ..linear("dead_code_time", DEAD_CODE, Seconds) },
    row("small", link_goal(21.0), |bench| links::time(bench, SMALL)),
    row("inferi", link_goal(37.0), |bench| links::time(bench, INFERI)),
    row("nexus", link_goal(37.0), |bench| links::time(bench, NEXUS)),
    row("inferi_opt", link_goal(55.0), |bench| links::time(bench, INFERI_OPT)),
    row("nexus_opt", link_goal(101.0), |bench| links::time(bench, NEXUS_OPT)),
    row("nexus_stock", link_goal(18.0), |bench| links::stock_time(bench, NEXUS_OPT)),
    row("nexus_single_opt", link_goal(171.0), |bench| links::time(bench, NEXUS_SINGLE_OPT)),
    row("nexus_memory", link_goal(51.0), |bench| links::memory(bench, NEXUS_OPT)),
    row("inferi_bytes", AtLeast(1.31 * KEPT), |bench| links::bytes(bench, INFERI_OPT)),
    row("nexus_bytes", AtLeast(1.69 * KEPT), |bench| links::bytes(bench, NEXUS_OPT)),
    row("object_bytes", AtLeast(1.0), links::object_bytes),
    run("gpu_time", Goal::Kernels { mean: 1.10 * KEPT, each: 0.95 }, Kernels::Linkers),
    run("glsl", Goal::Kernels { mean: 0.95, each: 0.8 }, Kernels::Glsl("checked")).of(AGAINST_GLSL),
    run("glsl_unchecked", Goal::Kernels { mean: 1.0, each: 0.8 }, Kernels::Glsl("unchecked")).of(AGAINST_GLSL),
    run("iterators", at_most_times(1.05), Kernels::Iterators).of(AGAINST_LOOPS),
    row("iterators_bytes", at_most_times(1.1), |bench| gpu::bytes(bench, Kernels::Iterators)).of(AGAINST_LOOPS),
    row("breaks_validation", AtLeast(1.0), |bench| validation::compare(bench, BREAKS, 1000, programs::breaks_in_glsl))
        .of(AGAINST_GLSL),
    row("nested_loops_validation", AtLeast(1.0), |bench| {
        validation::compare(bench, NESTED_LOOPS, 100, programs::nested_loops_in_glsl)
    })
    .of(AGAINST_GLSL),
    // These two have their goal in `returns_time` and `terms_time`, which validate.
    row("returns_validation", Goal::None, |bench| validation::compare(bench, RETURNS, 1000, programs::returns_in_glsl))
        .of(AGAINST_GLSL),
    row("terms_validation", Goal::None, |bench| validation::compare(bench, TERMS, 1000, programs::terms_in_glsl))
        .of(AGAINST_GLSL),
    row("edit_small", AtLeast(2.0), |bench| edits::small(bench, edits::Config::Incremental)),
    row("edit_nexus", AtLeast(25.0), |bench| edits::nexus(bench, edits::Config::Incremental)),
    row("edit_small_hermetic", AtLeast(1.6), |bench| edits::small(bench, edits::Config::Default)),
    row("edit_nexus_hermetic", AtLeast(12.2), |bench| edits::nexus(bench, edits::Config::Default)),
    row("many", AtLeast(3.86), edits::many),
    row("inferi_tools", Goal::None, |bench| links::newer_tools(bench, INFERI, INFERI_OPT)).of(AGAINST_NEWER_TOOLS),
    row("nexus_tools", Goal::None, |bench| links::newer_tools(bench, NEXUS, NEXUS_OPT)).of(AGAINST_NEWER_TOOLS),
];
