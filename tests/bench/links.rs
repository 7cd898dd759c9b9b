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
pub const NEXUS_OPT: Case = case("nexus_opt", project::NEXUS, 1);
pub const NEXUS_SINGLE_OPT: Case = Case { multimodule: false, ..case("nexus_single_opt", project::NEXUS, 1) };

/// Ours is brief, and so noisier than the reference.
const OUR_RUNS_PER_ROUND: usize = 3;

pub struct Side {
    cost: Cost,
    /// Holds `modules`, a file or a directory.
    pub directory: PathBuf,
}

pub struct Measured {
    pub ours: Side,
    pub reference: Side,
    reference_spirv_opt_seconds: f64,
    rounds: usize,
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
    let mut flags = vec![if case.multimodule { "--module-output=multiple" } else { "--module-output=single" }];
    flags.extend((!case.optimize).then_some("--no-spirv-opt"));
    let [our_directory, their_directory] =
        ["ours", "reference"].map(|side| project.scratch(&format!("{}/{side}", case.name)));

    let (rounds, mut our_costs, mut their_links) = (bench.rounds(case.rounds), Vec::new(), Vec::new());
    for _ in 0..rounds {
        our_costs.extend((0..OUR_RUNS_PER_ROUND).map(|_| link.run(&flags, &our_directory)));
        their_links.push(reference.link(case.shaders, &flags));
    }
    reference.save_modules(case.shaders, &their_directory);
    let [our_count, their_count] = [&our_directory, &their_directory].map(|directory| modules(directory).len());
    assert_eq!(our_count, their_count, "the linkers wrote different numbers of modules");
    let their_costs: Vec<_> = their_links.iter().map(|linked| linked.cost).collect();
    Measured {
        ours: Side { cost: Cost::median(&our_costs), directory: our_directory },
        reference: Side { cost: Cost::median(&their_costs), directory: their_directory },
        reference_spirv_opt_seconds: median(their_links.iter().map(|linked| linked.spirv_opt_seconds)),
        rounds,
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

fn compare(bench: &Bench, case: Case, unit: Unit, value: fn(&Side) -> f64) -> Comparison {
    let measured = measured(bench, case);
    Comparison { values: [value(&measured.reference), value(&measured.ours)], unit, rounds: measured.rounds }
}

pub fn time(bench: &Bench, case: Case) -> Comparison {
    compare(bench, case, Unit::Seconds, |side| side.cost.seconds)
}

pub fn memory(bench: &Bench, case: Case) -> Comparison {
    compare(bench, case, Unit::Megabytes, |side| side.cost.peak_bytes)
}

pub fn bytes(bench: &Bench, case: Case) -> Comparison {
    compare(bench, case, Unit::Bytes, |side| total_bytes(&modules(&side.directory)))
}

pub fn object_bytes(bench: &Bench) -> Comparison {
    ours::build(bench.project, &project::SMALL.label());
    let (raw, objects) = Link::of(bench.project, &project::SMALL.label()).library_files();
    Comparison { values: [total_bytes(&raw), total_bytes(&objects)], unit: Unit::Megabytes, rounds: 1 }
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
    let total = shipped.reference.cost.seconds;
    let with_newer = total - shipped.reference_spirv_opt_seconds + start.elapsed().as_secs_f64();
    Comparison { values: [total, with_newer], unit: Unit::Seconds, rounds: 1 }
}
