//! The rows that time whole builds after an edit: a warm Bazel server against warm cargo.

use std::process::Command;
use std::time::SystemTime;

use support::{read_text, run};

use crate::Bench;
use crate::measure::measure;
use crate::project::{self, NEXUS, SMALL};
use crate::report::{Comparison, Unit};

/// A change to a number in some files.
struct Edit {
    files: Vec<String>,
    /// Ends with a decimal fraction, which gains digits.
    text: &'static str,
}

const GAIN: &str = "GAIN: f32 = 1.0";

#[derive(Clone, Copy)]
pub enum Config {
    Default,
    Incremental,
}

impl Config {
    fn build(self, bench: &Bench) -> Command {
        let mut bazel = bench.project.bazel("build");
        if let Self::Incremental = self {
            let options = read_text(bench.project.workspace.rules.join(".bazelrc"));
            bazel.args(options.lines().filter_map(|line| line.strip_prefix("build:incremental ")));
        }
        bazel
    }
}

pub fn small(bench: &Bench, config: Config) -> Comparison {
    let edit = Edit { files: vec![format!("own/{}/lib.rs", SMALL.name)], text: GAIN };
    let (mut bazel, mut cargo) = (config.build(bench), bench.reference().build(SMALL, &[]));
    run(&mut cargo);
    compare(bench, &edit, bazel.arg(SMALL.label()), &mut cargo, 10, bench.rounds(11))
}

pub fn nexus(bench: &Bench, config: Config) -> Comparison {
    let edit = Edit {
        files: vec!["nexus/source/src_rbd_shaders/dynamics/multibody/contact_constraints.rs".into()],
        text: "normal_a * (d * 0.5",
    };
    // As an rlib, which builds the dependencies and skips a minute of linking.
    run(bench.reference().cargo(NEXUS.directory, "build").args(["--package", NEXUS.name]));
    let mut cargo = bench.reference().build(NEXUS, &["--module-output=multiple"]);
    compare(bench, &edit, config.build(bench).arg(NEXUS.label()), &mut cargo, 0, bench.rounds(3))
}

pub fn many(bench: &Bench) -> Comparison {
    let edit = Edit { files: project::many().map(|name| format!("own/{name}/lib.rs")).collect(), text: GAIN };
    run(&mut bench.reference().build(SMALL, &[]));
    let (mut bazel, mut cargo) = (bench.project.bazel("build"), bench.reference().cargo("own", "build"));
    bazel.args(project::many().map(|name| format!("//own:{name}")));
    cargo.args(project::many().map(|name| format!("--package={name}")));
    compare(bench, &edit, &mut bazel, &mut cargo, 3, bench.rounds(3))
}

/// The warm-ups are for the JVM, which compiles the paths that a build takes only once they have run a few times.
fn compare(
    bench: &Bench,
    edit: &Edit,
    bazel: &mut Command,
    cargo: &mut Command,
    warm_ups: usize,
    rounds: usize,
) -> Comparison {
    let workspace = &bench.project.workspace;
    let originals: Vec<_> = edit.files.iter().map(|file| (file, read_text(workspace.root.join(file)))).collect();
    // No cache has seen these digits.
    let apply = || {
        let digits = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_micros() % 1_000_000_000;
        let edited: String = edit.text.chars().chain(digits.to_string().chars().rev()).collect();
        for (file, original) in &originals {
            assert!(original.contains(edit.text), "{file} lacks `{}`", edit.text);
            workspace.write(file, original.replacen(edit.text, &edited, 1));
        }
    };
    run(bazel);
    for _ in 0..warm_ups {
        apply();
        run(bazel);
    }
    let (mut ours, mut reference) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        apply();
        ours.push(measure(bazel).0.seconds);
        let (cost, log) = measure(cargo);
        assert_eq!(log.matches("Compiling ").count(), edit.files.len(), "cargo was not warm:\n{log}");
        reference.push(cost.seconds);
    }
    for (file, original) in &originals {
        workspace.write(file, original);
    }
    Comparison::new(Unit::Seconds, [reference, ours])
}
