//! How fast optimised modules run: against the reference's, and against GLSL's.

use std::fs;
use std::path::Path;
use std::process::Command;

use shader_run::gpu::{
    Contents, Descriptor, DescriptorType, Gpu, Options, Resources, Session, Shader, ShaderStageFlags, Slot,
};

use crate::measure::median;
use crate::project::component;
use crate::report::{Comparison, Unit};
use crate::workloads::{Workload, glsl_twins, workloads};
use crate::{Bench, links};

const SIDES: [&str; 2] = ["reference", "ours"];
const ROUNDS: usize = 5;

/// The size of the workloads, and how often a round dispatches each.
struct Effort {
    rows: u32,
    dispatches: usize,
}

const FOR_A_CPU: Effort = Effort { rows: 512, dispatches: 10 };
/// 64,000 workgroups, within the 65,535 that every device takes.
const FOR_A_GPU: Effort = Effort { rows: 8000, dispatches: 40 };

/// The rows that run modules.
#[derive(Clone, Copy)]
pub enum Kernels {
    Linkers,
    /// Twins of GLSL kernels, from this binary of `glsl/BUILD.bazel`.
    Glsl(&'static str),
}

pub const ROWS: [(&str, Kernels); 3] = [
    ("gpu_time", Kernels::Linkers),
    ("glsl", Kernels::Glsl("checked")),
    ("glsl_unchecked", Kernels::Glsl("unchecked")),
];

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    support::run(Command::new("cp").args(["-rLT", "--no-preserve=mode"]).arg(from).arg(to));
}

/// Writes both sides' modules into `DIRECTORY/GROUP/SIDE`.
pub fn export(bench: &Bench, kernels: Kernels, directory: &Path) {
    if let Kernels::Glsl(binary) = kernels {
        for (side, built) in SIDES.iter().zip(["reference", &format!("{binary}.spvs")]) {
            copy(&Path::new("tests/bench/glsl").join(built), &directory.join(binary).join(side));
        }
        return;
    }
    for (group, case) in [("inferi", links::INFERI_OPT), ("kernels", links::KERNELS)] {
        let measured = links::measured(bench, case);
        for (side, linked) in SIDES.iter().zip([&measured.reference, &measured.ours]) {
            copy(&linked.directory.join("modules"), &directory.join(group).join(side));
        }
    }
}

pub fn on_lavapipe(bench: &Bench, kernels: Kernels) -> Comparison {
    let directory = bench.project.scratch("gpu_time");
    export(bench, kernels, &directory);
    let gpu = Gpu::open(&Options { lavapipe: Some(component("vulkan").join("run")), validate: false }).unwrap();
    compare(&gpu, kernels, &directory, &FOR_A_CPU, bench.rounds(ROUNDS))
}

/// Runs what [`export`] wrote on the machine's own device.
pub fn on_gpu(kernels: Kernels, directory: &Path, rounds: Option<usize>) -> Comparison {
    compare(&Gpu::open(&Options::default()).unwrap(), kernels, directory, &FOR_A_GPU, rounds.unwrap_or(ROUNDS))
}

/// Geometric means over the kernels.
fn compare(gpu: &Gpu, kernels: Kernels, directory: &Path, effort: &Effort, rounds: usize) -> Comparison {
    eprintln!("on {}:", gpu.name());
    let workloads = match kernels {
        Kernels::Linkers => workloads(effort.rows),
        Kernels::Glsl(binary) => glsl_twins(binary, effort.rows),
    };
    let mut logarithms = [0.0; 2];
    for workload in &workloads {
        let values = time(gpu, directory, workload, effort, rounds);
        eprintln!("| {:<28} | {} |", workload.entry_point, Comparison { values, unit: Unit::Seconds, rounds }.cells());
        logarithms = [0, 1].map(|side| logarithms[side] + values[side].ln());
    }
    Comparison { values: logarithms.map(|sum| (sum / workloads.len() as f64).exp()), unit: Unit::Seconds, rounds }
}

fn time(gpu: &Gpu, directory: &Path, workload: &Workload, effort: &Effort, rounds: usize) -> [f64; 2] {
    let Workload { entry_point, output, .. } = *workload;
    let slot = |binding| Slot { set: 0, binding, element: 0 };
    let descriptors = (0..).zip(&workload.buffers).map(|(binding, buffer)| Descriptor {
        slot: slot(binding),
        kind: DescriptorType::STORAGE_BUFFER,
        contents: Contents::Buffer(buffer.bytes()),
    });
    let resources = Resources { descriptors: descriptors.collect(), ..Resources::default() };
    let file = entry_point.replace("::", "-") + ".spv";
    let modules =
        SIDES.map(|side| shader_manifest::read_module(&directory.join(workload.group).join(side).join(&file)).unwrap());
    let shaders = modules.each_ref().map(|code| Shader { code, entry_point, stage: ShaderStageFlags::COMPUTE });
    let workgroups = [workload.workgroups, 1, 1];

    let [expected, actual] = shaders.each_ref().map(|shader| {
        let session = Session::new(gpu, &resources).unwrap();
        session.dispatch(shader, workgroups).unwrap();
        let Contents::Buffer(bytes) = session.read(slot(output)).unwrap() else { unreachable!() };
        bytes
    });
    assert!(expected != workload.buffers[output as usize].bytes(), "`{entry_point}` wrote nothing");
    check_equal(entry_point, &expected, &actual);

    // One session, so that both sides run on the same memory.
    let (session, mut times) = (Session::new(gpu, &resources).unwrap(), [Vec::new(), Vec::new()]);
    for _ in 0..rounds {
        for (shader, times) in shaders.iter().zip(&mut times) {
            times.extend(session.time(shader, workgroups, effort.dispatches).unwrap());
        }
    }
    times.map(|times| median(times.iter().map(|time| time.as_secs_f64())))
}

/// Vulkan lets a compiler fuse and reorder arithmetic, so the last bits may differ.
fn check_equal(entry_point: &str, expected: &[u8], actual: &[u8]) {
    if expected == actual {
        return;
    }
    let floats = |bytes: &[u8]| bytes.as_chunks().0.iter().map(|&word| f32::from_le_bytes(word)).collect::<Vec<_>>();
    for (index, (expected, actual)) in floats(expected).into_iter().zip(floats(actual)).enumerate() {
        let close = (expected - actual).abs() <= 1e-4 * expected.abs().max(1.0);
        assert!(close, "`{entry_point}` wrote {actual} at {index}, and with the reference {expected}");
    }
    eprintln!("`{entry_point}` agrees to 1e-4, but not to the bit");
}
