//! How fast optimised modules run: against the reference's, against GLSL's, and iterators against index loops.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use shader_run::gpu::{Contents, Draw, Gpu, Options, Session, Shader, ShaderStageFlags};

use crate::measure::median;
use crate::project::component;
use crate::report::{Comparison, Kernel, Unit};
use crate::workloads::{self, Launch, Workload};
use crate::{Bench, links};

const SIDES: [&str; 2] = ["reference", "ours"];
const ROUNDS: usize = 5;
/// A round repeats a kernel for about this long, within `REPEATS`.
const ROUND_SECONDS: f64 = 0.1;
const REPEATS: [usize; 2] = [2, 100];

/// The rows of the workloads.
const FOR_A_CPU: u32 = 512;
/// 64,000 workgroups, within the 65,535 that every device takes.
const FOR_A_GPU: u32 = 8000;

#[derive(Clone, Copy)]
pub enum Kernels {
    Linkers,
    /// Twins of GLSL kernels, from this binary of `twins/BUILD.bazel`.
    Glsl(&'static str),
    Iterators,
}

impl Kernels {
    fn workloads(self, rows: u32) -> Vec<Workload> {
        match self {
            Self::Linkers => workloads::of_both_linkers(rows),
            Self::Glsl(binary) => workloads::glsl_twins(binary, rows),
            Self::Iterators => workloads::iterator_twins(rows),
        }
    }
}

/// Writes both sides' modules into `DIRECTORY/GROUP/SIDE`.
pub fn export(bench: &Bench, kernels: Kernels, directory: &Path) {
    let copy = |group: &str, sides: [PathBuf; 2]| {
        for (from, to) in sides.iter().zip(SIDES.map(|side| directory.join(group).join(side))) {
            fs::create_dir_all(&to).unwrap();
            support::run(Command::new("cp").args(["-rLT", "--no-preserve=mode"]).arg(from).arg(to));
        }
    };
    let built = |path: &str| Path::new("tests/bench/twins").join(path);
    match kernels {
        Kernels::Glsl(binary) => copy(binary, ["glsl", &format!("{binary}.spvs")].map(built)),
        Kernels::Iterators => copy("iterators", ["index_loops.spvs", "iterators.spvs"].map(built)),
        Kernels::Linkers => {
            for (group, case) in [("inferi", links::INFERI_OPT), ("kernels", links::KERNELS)] {
                let measured = links::measured(bench, case);
                copy(group, [&measured.reference, &measured.ours].map(|side| side.directory.join("modules")));
            }
        }
    }
}

fn exported(bench: &Bench, kernels: Kernels) -> PathBuf {
    let directory = bench.project.scratch("exported");
    export(bench, kernels, &directory);
    directory
}

fn modules(directory: &Path, group: &str, entry_point: &str) -> [Vec<u32>; 2] {
    let file = entry_point.replace("::", "-") + ".spv";
    SIDES.map(|side| shader_manifest::read_module(&directory.join(group).join(side).join(&file)).unwrap())
}

fn mean(workloads: &[Workload], compare: impl Fn(&Workload) -> Comparison) -> Comparison {
    let kernel =
        |workload: &Workload| Kernel { name: workload.entry_point, set: workload.set, comparison: compare(workload) };
    Comparison::mean(workloads.iter().map(kernel).collect())
}

pub fn bytes(bench: &Bench, kernels: Kernels) -> Comparison {
    let directory = exported(bench, kernels);
    mean(&kernels.workloads(FOR_A_CPU), |workload| {
        let modules = modules(&directory, workload.group, workload.entry_point);
        Comparison::once(Unit::Bytes, modules.map(|module| size_of_val(&module[..]) as f64))
    })
}

pub fn on_lavapipe(bench: &Bench, kernels: Kernels) -> Comparison {
    let options = Options { lavapipe: Some(component("vulkan").join("run")), validate: false };
    compare(&options, &kernels.workloads(FOR_A_CPU), &exported(bench, kernels), bench.rounds(ROUNDS))
}

/// Runs what [`export`] wrote on the machine's own device.
pub fn on_gpu(kernels: Kernels, directory: &Path, rounds: Option<usize>) -> Comparison {
    compare(&Options::default(), &kernels.workloads(FOR_A_GPU), directory, rounds.unwrap_or(ROUNDS))
}

fn compare(options: &Options, workloads: &[Workload], directory: &Path, rounds: usize) -> Comparison {
    let gpu = Gpu::open(options).unwrap();
    eprintln!("on {}:", gpu.name());
    mean(workloads, |workload| time(&gpu, directory, workload, rounds))
}

fn time(gpu: &Gpu, directory: &Path, workload: &Workload, rounds: usize) -> Comparison {
    let Workload { group, entry_point, launch, .. } = *workload;
    let stages: &[_] = match launch {
        Launch::Dispatch { .. } => &[(entry_point, ShaderStageFlags::COMPUTE)],
        Launch::Draw { .. } => &[("cover", ShaderStageFlags::VERTEX), (entry_point, ShaderStageFlags::FRAGMENT)],
    };
    let code: Vec<_> = stages.iter().map(|(entry_point, _)| modules(directory, group, entry_point)).collect();
    let sides: [Vec<_>; 2] = [0, 1].map(|side| {
        let stages = stages.iter().zip(&code);
        stages.map(|(&(entry_point, stage), code)| Shader { code: &code[side], entry_point, stage }).collect()
    });
    let resources = workload.resources();
    let outputs = sides.each_ref().map(|shaders| output(&Session::new(gpu, &resources).unwrap(), shaders, workload));
    check_equal(entry_point, launch, outputs);

    // One session, so that both sides run on the same memory.
    let session = Session::new(gpu, &resources).unwrap();
    let seconds = |shaders: &[Shader], repeats| {
        let times = match launch {
            Launch::Dispatch { workgroups, .. } => session.time(&shaders[0], [workgroups, 1, 1], repeats),
            Launch::Draw { size } => session.time_draw(shaders, &triangle(size), repeats),
        };
        median(times.unwrap().iter().map(|time| time.as_secs_f64()))
    };
    let repeats = ((ROUND_SECONDS / seconds(&sides[0], 1)) as usize).clamp(REPEATS[0], REPEATS[1]);
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..rounds {
        for (shaders, times) in sides.iter().zip(&mut times) {
            times.push(seconds(shaders, repeats));
        }
    }
    Comparison::new(Unit::Seconds, times)
}

fn triangle(size: [u32; 2]) -> Draw {
    Draw { size, vertex_count: 3, attributes: Vec::new(), workgroups: [0; 3] }
}

/// The floats of the output buffer, or the channels of the picture.
fn output(session: &Session, shaders: &[Shader], workload: &Workload) -> Vec<f32> {
    match workload.launch {
        Launch::Dispatch { workgroups, output } => {
            session.dispatch(&shaders[0], [workgroups, 1, 1]).unwrap();
            let Contents::Buffer(bytes) = session.read(workloads::slot(output)).unwrap() else { unreachable!() };
            assert!(bytes != workload.inputs[output as usize].bytes(), "`{}` wrote nothing", workload.entry_point);
            bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect()
        }
        Launch::Draw { size } => {
            let picture = session.draw(shaders, &triangle(size)).unwrap();
            let pixels = picture.rgba().as_chunks::<4>().0;
            assert!(pixels.iter().any(|pixel| *pixel != pixels[0]), "`{}` drew one colour", workload.entry_point);
            picture.rgba().iter().map(|&channel| channel.into()).collect()
        }
    }
}

/// Vulkan lets a compiler fuse and reorder arithmetic, so the last bits may differ.
fn check_equal(entry_point: &str, launch: Launch, [expected, actual]: [Vec<f32>; 2]) {
    for (index, (expected, actual)) in expected.into_iter().zip(actual).enumerate() {
        let tolerance = match launch {
            Launch::Dispatch { .. } => 1e-4 * expected.abs().max(1.0),
            Launch::Draw { .. } => 1.0,
        };
        let agrees = expected.to_bits() == actual.to_bits() || (expected - actual).abs() <= tolerance;
        assert!(agrees, "`{entry_point}` wrote {actual} at {index}, and its twin {expected}");
    }
}
