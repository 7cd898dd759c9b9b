//! Measures `spirv-ld` and the rules against rust-gpu's own linker under cargo. `docs/performance.md` has the method.

mod chart;
mod edits;
mod gpu;
mod growth;
mod links;
mod measure;
mod ours;
mod programs;
mod project;
mod reference;
mod report;
mod rows;
mod validation;
mod workloads;

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use project::Project;
use reference::Reference;
use rows::{ROWS, Row, Work};

const USAGE: &str = "\
Usage: ./bazelw run -c opt //tests/bench -- [OPTIONS] [ROW...]

  --json          print {\"ROW\": ratio}, and the tables on standard error
  --rounds=N      measure each row N times
  --export=DIR    only write the modules that `gpu_time`, `iterators` and the `glsl` rows run
  --gpu=DIR       only run those modules, on this machine's GPU; needs no Bazel
  --chart=FILE    only draw the ratios that `--json` printed, as SVG";

/// What rows share.
struct Bench<'a> {
    project: &'a Project,
    reference: OnceCell<Reference<'a>>,
    rounds: Option<usize>,
    links: links::Memo,
    growth: growth::Memo,
}

impl<'a> Bench<'a> {
    fn new(project: &'a Project, rounds: Option<usize>) -> Self {
        Self { project, reference: OnceCell::new(), rounds, links: Default::default(), growth: Default::default() }
    }

    fn reference(&self) -> &Reference<'a> {
        self.reference.get_or_init(|| Reference::install(self.project))
    }

    fn rounds(&self, default: usize) -> usize {
        self.rounds.unwrap_or(default)
    }
}

enum Task {
    Measure,
    Export(PathBuf),
    Gpu(PathBuf),
    Chart(PathBuf),
}

fn main() -> ExitCode {
    let (mut task, mut json, mut rounds, mut names) = (Task::Measure, false, None, Vec::new());
    // `bazel run` starts a program in its runfiles.
    let path = |path| PathBuf::from(std::env::var_os("BUILD_WORKING_DIRECTORY").unwrap_or_default()).join(path);
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    for argument in &arguments {
        match argument.split_once('=') {
            None if argument == "--json" => json = true,
            None if ROWS.iter().any(|row| row.name == argument) => names.push(argument.as_str()),
            Some(("--rounds", count)) if count.parse().is_ok_and(|count: usize| count > 0) => {
                rounds = count.parse().ok()
            }
            Some(("--export", directory)) => task = Task::Export(path(directory)),
            Some(("--gpu", directory)) => task = Task::Gpu(path(directory)),
            Some(("--chart", file)) => task = Task::Chart(path(file)),
            _ => {
                eprintln!("{USAGE}\n\nRows: {}", ROWS.iter().map(|row| row.name).collect::<Vec<_>>().join(" "));
                return if argument == "--help" { ExitCode::SUCCESS } else { ExitCode::FAILURE };
            }
        }
    }

    let chosen = ROWS.iter().filter(|row| names.is_empty() || names.contains(&row.name));
    let timed =
        chosen.clone().filter_map(|row| if let Work::Run(kernels) = row.work { Some((row, kernels)) } else { None });
    match task {
        Task::Measure => return print(&measure_rows(&Bench::new(&Project::lay_out(), rounds), chosen), json),
        Task::Export(directory) => {
            let project = Project::lay_out();
            let bench = Bench::new(&project, Some(1));
            timed.for_each(|(_, kernels)| gpu::export(&bench, kernels, &directory));
        }
        Task::Gpu(directory) => {
            let results: Vec<_> = timed.map(|(row, kernels)| (row, gpu::on_gpu(kernels, &directory, rounds))).collect();
            return print(&results, json);
        }
        Task::Chart(file) => println!("{}", chart::draw(&support::read_text(file).parse().unwrap())),
    }
    ExitCode::SUCCESS
}

fn measure_rows<'a>(bench: &Bench, rows: impl Iterator<Item = &'a Row>) -> Vec<(&'a Row, report::Comparison)> {
    let start = Instant::now();
    eprintln!("Working in {}. The first run builds the dependencies.", bench.project.workspace.directory.display());
    rows.map(|row| {
        let comparison = row.measure(bench);
        eprintln!("{:>4} s {}", start.elapsed().as_secs(), report::line(row, &comparison));
        (row, comparison)
    })
    .collect()
}

/// Fails if a goal was missed.
fn print(results: &[(&Row, report::Comparison)], json: bool) -> ExitCode {
    let tables = report::tables(results);
    if json {
        eprintln!("\n{tables}");
        println!("{}", report::json(results));
    } else {
        println!("\n{tables}");
    }
    let all_met = results.iter().all(|(row, comparison)| row.goal.is_met_by(comparison));
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
