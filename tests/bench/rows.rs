//! Every row, with its goal.

use crate::gpu::Kernels;
use crate::growth::{
    self, BREAKS, CALL_CHAIN, CRATES, DEAD_CODE, DEPTH, DEPTH_DBG, DEPTH_OPT, ENTRY_POINTS, LIVE_CODE, NESTED_LOOPS,
    RETURNS, TERMS,
};
use crate::links::{self, INFERI, INFERI_OPT, NEXUS, NEXUS_OPT, NEXUS_SINGLE_OPT, SMALL};
use crate::report::Comparison;
use crate::report::Unit::{Bytes, Megabytes, Seconds};
use crate::{Bench, edits, gpu};

#[derive(Clone, Copy)]
pub enum Goal {
    /// The reference over ours.
    AtLeast(f64),
    /// A large input over a small one.
    AtMost(f64),
    /// The reference over itself with our SPIRV-Tools.
    None,
}

impl Goal {
    pub fn is_met_by(self, ratio: f64) -> bool {
        match self {
            Self::AtLeast(goal) => ratio >= goal,
            Self::AtMost(goal) => ratio <= goal,
            Self::None => true,
        }
    }
}

pub struct Row {
    pub name: &'static str,
    pub goal: Goal,
    pub measure: fn(&Bench) -> Comparison,
}

const fn row(name: &'static str, goal: Goal, measure: fn(&Bench) -> Comparison) -> Row {
    Row { name, goal, measure }
}

use Goal::{AtLeast, AtMost};

/// In the order in which they run: see `Cost::peak_bytes`.
pub const ROWS: &[Row] = &[
    row("depth_time", AtMost(4.0), |bench| growth::compare(bench, DEPTH, Seconds)),
    row("depth_bytes", AtMost(4.0), |bench| growth::compare(bench, DEPTH, Bytes)),
    row("depth_opt_time", AtMost(4.0), |bench| growth::compare(bench, DEPTH_OPT, Seconds)),
    row("depth_opt_bytes", AtMost(4.0), |bench| growth::compare(bench, DEPTH_OPT, Bytes)),
    row("depth_dbg_time", AtMost(4.0), |bench| growth::compare(bench, DEPTH_DBG, Seconds)),
    row("depth_dbg_bytes", AtMost(4.0), |bench| growth::compare(bench, DEPTH_DBG, Bytes)),
    row("dead_code_time", AtMost(1.2), |bench| growth::compare(bench, DEAD_CODE, Seconds)),
    row("live_code_time", AtMost(12.0), |bench| growth::compare(bench, LIVE_CODE, Seconds)),
    row("live_code_memory", AtMost(12.0), |bench| growth::compare(bench, LIVE_CODE, Megabytes)),
    row("entry_points_time", AtMost(12.0), |bench| growth::compare(bench, ENTRY_POINTS, Seconds)),
    row("entry_points_memory", AtMost(12.0), |bench| growth::compare(bench, ENTRY_POINTS, Megabytes)),
    row("crates_time", AtMost(12.0), |bench| growth::compare(bench, CRATES, Seconds)),
    row("crates_memory", AtMost(12.0), |bench| growth::compare(bench, CRATES, Megabytes)),
    row("breaks_time", AtMost(12.0), |bench| growth::compare(bench, BREAKS, Seconds)),
    row("breaks_memory", AtMost(12.0), |bench| growth::compare(bench, BREAKS, Megabytes)),
    row("nested_loops_time", AtMost(12.0), |bench| growth::compare(bench, NESTED_LOOPS, Seconds)),
    row("nested_loops_memory", AtMost(12.0), |bench| growth::compare(bench, NESTED_LOOPS, Megabytes)),
    row("nested_loops_bytes", AtMost(12.0), |bench| growth::compare(bench, NESTED_LOOPS, Bytes)),
    row("returns_time", AtMost(12.0), |bench| growth::compare(bench, RETURNS, Seconds)),
    row("terms_time", AtMost(12.0), |bench| growth::compare(bench, TERMS, Seconds)),
    row("call_chain_time", AtMost(12.0), |bench| growth::compare(bench, CALL_CHAIN, Seconds)),
    row("small", AtLeast(15.0), |bench| links::time(bench, SMALL)),
    row("inferi", AtLeast(8.0), |bench| links::time(bench, INFERI)),
    row("nexus", AtLeast(6.0), |bench| links::time(bench, NEXUS)),
    row("inferi_opt", AtLeast(8.0), |bench| links::time(bench, INFERI_OPT)),
    row("nexus_opt", AtLeast(10.0), |bench| links::time(bench, NEXUS_OPT)),
    row("nexus_single_opt", AtLeast(10.0), |bench| links::time(bench, NEXUS_SINGLE_OPT)),
    row("nexus_memory", AtLeast(5.0), |bench| links::memory(bench, NEXUS_OPT)),
    row("inferi_bytes", AtLeast(1.0), |bench| links::bytes(bench, INFERI_OPT)),
    row("nexus_bytes", AtLeast(1.0), |bench| links::bytes(bench, NEXUS_OPT)),
    row("object_bytes", AtLeast(4.0), links::object_bytes),
    row("gpu_time", AtLeast(0.95), |bench| gpu::on_lavapipe(bench, Kernels::Linkers)),
    row("glsl", AtLeast(0.95), |bench| gpu::on_lavapipe(bench, Kernels::Glsl("checked"))),
    row("glsl_unchecked", AtLeast(1.0), |bench| gpu::on_lavapipe(bench, Kernels::Glsl("unchecked"))),
    row("edit_small", AtLeast(1.5), edits::small),
    row("edit_nexus", AtLeast(6.0), edits::nexus),
    row("many", AtLeast(3.0), edits::many),
    row("inferi_tools", Goal::None, |bench| links::newer_tools(bench, INFERI, INFERI_OPT)),
    row("nexus_tools", Goal::None, |bench| links::newer_tools(bench, NEXUS, NEXUS_OPT)),
];
