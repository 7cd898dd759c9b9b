//! The command line of `shader-run`.

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use lexopt::prelude::*;
use shader_manifest::read_json;
use shader_run::case::{Case, Mode, Source};
use shader_run::gpu::{Gpu, Options};

const USAGE: &str = "\
Runs shaders on Vulkan, and compares what they write with what is expected.

Usage: shader-run [OPTIONS] CASE.json

  --lavapipe DIR   use the lavapipe in DIR, not the machine's GPU
  --validate       turn on the Vulkan validation layer
  --check-accesses have that layer report each access outside a buffer
  --panics         show panics even if the results are right
  --update         rewrite the expected files that differ
  --time N         compare nothing, and time N dispatches of each compute entry point

SHADER_RUN_CASE and SHADER_RUN_LAVAPIPE stand in for CASE.json and --lavapipe.";

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

fn run() -> Result<ExitCode> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let mut path = variable("SHADER_RUN_CASE");
    let mut options = Options { lavapipe: variable("SHADER_RUN_LAVAPIPE"), validate: false };
    let mut mode = Mode::Check(variable("TEST_UNDECLARED_OUTPUTS_DIR").unwrap_or_default());
    let (mut wants_panics, mut checks_accesses) = (false, false);
    let mut parser = lexopt::Parser::from_env();
    while let Some(argument) = parser.next()? {
        match argument {
            Long("lavapipe") => options.lavapipe = Some(parser.value()?.into()),
            Long("validate") => options.validate = true,
            Long("check-accesses") => checks_accesses = true,
            Long("panics") => wants_panics = true,
            Long("update") => mode = Mode::Update(variable("BUILD_WORKSPACE_DIRECTORY").unwrap_or_default()),
            Long("time") => mode = Mode::Time(parser.value()?.parse::<NonZeroUsize>()?.get()),
            Long("help") | Short('h') => {
                println!("{USAGE}");
                return Ok(ExitCode::SUCCESS);
            }
            Value(value) => path = Some(value.into()),
            _ => return Err(argument.unexpected().into()),
        }
    }
    let case: Case = read_json(&path.context(USAGE)?)?;
    ensure!(
        !wants_panics || !case.link.is_empty(),
        "`--panics` needs the case's `link`, which a `shader_binary` gives"
    );
    options.validate |= case.prints()?;
    if let Some(directory) = &mut options.lavapipe {
        *directory = std::path::absolute(&directory)?;
        // SAFETY: there is no other thread yet.
        unsafe {
            env::set_var("VK_LAYER_PATH", directory.join("layers"));
            env::set_var("VK_LOADER_LAYERS_DISABLE", "~implicit~");
            env::set_var("MESA_SHADER_CACHE_DISABLE", "true");
        }
    }

    let gpu = if checks_accesses { Gpu::open_checking(&options) } else { Gpu::open(&options) }?;
    println!("running on {}", gpu.name());
    let failures = case.run(&gpu, &mode, &mut |news| println!("{news}"))?;
    for failure in &failures {
        eprintln!("{failure}");
    }
    if wants_panics || !(failures.is_empty() || case.link.is_empty()) {
        drop(gpu);
        match case.find_panics(&options, &variable("TEST_TMPDIR").unwrap_or_else(env::temp_dir)) {
            Ok(report) => eprintln!("{report}"),
            Err(error) if failures.is_empty() => return Err(error),
            Err(error) => eprintln!("Cannot tell whether the shader panicked: {error:#}"),
        }
    }
    if failures.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    let updatable = case.expected.values().any(|source| matches!(source, Source::File { generated: false, .. }));
    if let (true, Ok(target)) = (updatable, env::var("TEST_TARGET")) {
        eprintln!("To accept these results: bazel run {target} -- --update");
    }
    Ok(ExitCode::FAILURE)
}
