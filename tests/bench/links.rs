//! The rows that compare the two linkers alone: time, memory and size.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;

use spirv_tools::opt::{Optimizer, Options, Passes};
use spirv_tools::val::ValidatorOptions;

use crate::Bench;
use crate::measure::{Cost, median};
use crate::ours::{self, Link};
use crate::project::{self, Shaders};
use crate::report::{Comparison, Unit};

#[derive(Clone, Copy)]
pub struct Case {
    name: &'static str,
    shaders: Shaders,
    optimize: bool,
    multimodule: bool,
    rounds: usize,
}

const fn case(name: &'static str, shaders: Shaders, rounds: usize) -> Case {
    Case { name, shaders, optimize: true, multimodule: true, rounds }
}

pub const SMALL: Case = Case { multimodule: false, ..case("small", project::SMALL, 11) };
pub const KERNELS: Case = case("kernels", project::KERNELS, 1);
pub const INFERI: Case = Case { optimize: false, ..case("inferi", project::INFERI, 3) };
pub const NEXUS: Case = Case { optimize: false, ..case("nexus", project::NEXUS, 3) };
pub const INFERI_OPT: Case = case("inferi_opt", project::INFERI, 3);
pub const NEXUS_OPT: Case = case("nexus_opt", project::NEXUS, 3);
pub const NEXUS_SINGLE_OPT: Case = Case { multimodule: false, ..case("nexus_single_opt", project::NEXUS, 1) };

impl Case {
    fn flags(self) -> Vec<&'static str> {
        let mut flags = vec![if self.multimodule { "--module-output=multiple" } else { "--module-output=single" }];
        flags.extend((!self.optimize).then_some("--no-spirv-opt"));
        flags
    }
}

/// Ours is brief, and so noisier than the reference.
const OUR_RUNS_PER_ROUND: usize = 3;

pub struct Side {
    /// For each round.
    costs: Vec<Cost>,
    /// Holds `modules`, a file or a directory.
    pub directory: PathBuf,
}

pub struct Measured {
    pub ours: Side,
    pub reference: Side,
    reference_spirv_opt_seconds: f64,
}

/// Several rows read each case, which runs once.
pub type Memo = RefCell<BTreeMap<&'static str, Rc<Measured>>>;

pub fn measured(bench: &Bench, case: Case) -> Rc<Measured> {
    bench.links.borrow_mut().entry(case.name).or_insert_with(|| Rc::new(run(bench, case))).clone()
}

fn run(bench: &Bench, case: Case) -> Measured {
    let (project, reference) = (bench.project, bench.reference());
    ours::build(project, &case.shaders.label());
    let link = Link::of(project, &case.shaders.label());
    let flags = case.flags();
    let [our_directory, their_directory] =
        ["ours", "reference"].map(|side| project.scratch(&format!("{}/{side}", case.name)));

    let (mut our_costs, mut their_links) = (Vec::new(), Vec::new());
    for _ in 0..bench.rounds(case.rounds) {
        our_costs.push(Cost::median(&[(); OUR_RUNS_PER_ROUND].map(|()| link.run(&flags, &our_directory))));
        their_links.push(reference.link(case.shaders, &flags));
    }
    reference.save_modules(case.shaders, &their_directory);
    let [our_count, their_count] = [&our_directory, &their_directory].map(|directory| modules(directory).len());
    assert_eq!(our_count, their_count, "the linkers wrote different numbers of modules");
    Measured {
        ours: Side { costs: our_costs, directory: our_directory },
        reference: Side { costs: their_links.iter().map(|linked| linked.cost).collect(), directory: their_directory },
        reference_spirv_opt_seconds: median(their_links.iter().map(|linked| linked.spirv_opt_seconds)),
    }
}

/// The files that a link wrote.
pub fn modules(directory: &Path) -> Vec<PathBuf> {
    let output = directory.join("modules");
    if output.is_dir() { support::list(&output).iter().map(|name| output.join(name)).collect() } else { vec![output] }
}

pub fn total_bytes(files: &[PathBuf]) -> f64 {
    files.iter().map(|file| file.metadata().unwrap().len() as f64).sum()
}

fn compare(bench: &Bench, case: Case, unit: Unit, values: fn(&Side) -> Vec<f64>) -> Comparison {
    let measured = measured(bench, case);
    Comparison::new(unit, [&measured.reference, &measured.ours].map(values))
}

fn seconds(side: &Side) -> Vec<f64> {
    side.costs.iter().map(|cost| cost.seconds).collect()
}

pub fn time(bench: &Bench, case: Case) -> Comparison {
    compare(bench, case, Unit::Seconds, seconds)
}

/// With `spirv-opt -O` on our side too. The reference's rounds are those of `case`.
pub fn stock_time(bench: &Bench, case: Case) -> Comparison {
    let reference = seconds(&measured(bench, case).reference);
    let (link, directory) = (Link::of(bench.project, &case.shaders.label()), bench.project.scratch("stock"));
    let flags = [case.flags(), vec!["--optimize=stock"]].concat();
    let ours = reference.iter().map(|_| link.run(&flags, &directory).seconds).collect();
    Comparison::new(Unit::Seconds, [reference, ours])
}

pub fn memory(bench: &Bench, case: Case) -> Comparison {
    compare(bench, case, Unit::Megabytes, |side| side.costs.iter().map(|cost| cost.peak_bytes).collect())
}

pub fn bytes(bench: &Bench, case: Case) -> Comparison {
    compare(bench, case, Unit::Bytes, |side| vec![total_bytes(&modules(&side.directory))])
}

/// The SPIR-V of every crate that `small` depends on, with its source text.
pub fn object_bytes(bench: &Bench) -> Comparison {
    ours::build(bench.project, &project::SMALL.label());
    let objects = Link::of(bench.project, &project::SMALL.label()).dependencies();
    let texts: Vec<_> = objects.iter().map(|object| object.with_extension("spvsrc")).collect();
    let ours = total_bytes(&objects) + total_bytes(&texts);
    Comparison::once(Unit::Megabytes, [bench.reference().dependency_bytes(project::SMALL), ours])
}

/// The reference's time, and what that would be if its `spirv-opt` passes ran in our SPIRV-Tools.
pub fn newer_tools(bench: &Bench, unoptimized: Case, optimized: Case) -> Comparison {
    let (inputs, shipped) = (measured(bench, unoptimized), measured(bench, optimized));
    let start = Instant::now();
    for module in modules(&inputs.reference.directory) {
        let mut optimizer = spirv_tools::opt::create(Some(spirv_tools::TargetEnv::Vulkan_1_2));
        optimizer.register_performance_passes();
        optimizer.register_pass(Passes::EliminateDeadConstant).register_pass(Passes::StripDebugInfo);
        // The reference leaves pointers in structs, which only its older validator accepts.
        let lenient = ValidatorOptions { before_legalization: true, relax_logical_pointer: true, ..Default::default() };
        let options = Options { validator_options: Some(lenient), ..Default::default() };
        optimizer.optimize(shader_manifest::read_module(&module).unwrap(), &mut |_| {}, Some(options)).unwrap();
    }
    let total = median(seconds(&shipped.reference));
    let with_newer = total - shipped.reference_spirv_opt_seconds + start.elapsed().as_secs_f64();
    Comparison::once(Unit::Seconds, [total, with_newer])
}
