//! `spirv-ld link`.

use super::{Outcome, render};
use crate::diagnostic::{Diagnostic, Result};
use crate::dump::Dumps;
use crate::files::{self, Staging};
use crate::ir::Program;
use crate::link::Link;
use crate::load::Inputs;
use crate::object::sources::Sources;
use crate::options::{ErrorFormat, LinkOptions, ModuleOutput};
use crate::output::{Module, manifest};
use crate::progress::{self, Progress};
use crate::workers;
use std::path::Path;

pub fn run(options: &LinkOptions, arguments: &[String]) -> Outcome {
    let progress = Progress::new(options.dumps.dump_timings.is_some());
    let inputs = prepare(options, arguments).and_then(|()| progress.pass("open", || Inputs::open(options)));
    let (inputs, opened) = match inputs {
        Ok(inputs) => (inputs, Ok(())),
        Err(errors) => (Inputs::default(), Err(errors)),
    };
    let sources = Sources::new(&inputs.files);
    let dumps = Dumps::new(options, &inputs.files, &sources);
    let link = Link::new(options, &inputs, &sources, &progress, &dumps);

    let mut program = Program::default();
    let mut result = opened.and_then(|()| {
        dumps.before_link();
        let modules = progress::catch(|| link.run(&mut program)).map_err(|panic| panic.report(&program.pool))??;
        match options.output.as_ref().filter(|_| !options.dumps.dumps_only) {
            Some(output) => progress.pass("save", || save(options, output, modules)),
            None => Ok(()),
        }
    });
    if let Err(errors) = &mut result {
        errors.start_at_user(|file| sources.is_users(file));
    }
    if result.as_ref().is_err_and(|errors| errors.0.iter().any(|error| error.is_panic)) {
        dumps.after_panic(&program);
    }
    workers::drop_in_background(program);
    let error_text = result
        .as_ref()
        .err()
        .filter(|_| options.dumps.dumps_only)
        .map(|errors| render(errors, &sources, ErrorFormat::Human, None));
    let written = dumps.close(&progress, error_text.as_deref());
    let result = if options.dumps.dumps_only { written } else { result.and(written) };
    match result {
        Ok(stdout) => {
            let mut warnings = link.into_warnings();
            warnings.start_at_user(|file| sources.is_users(file));
            Outcome { stdout, stderr: render(&warnings, &sources, options.error_format, None), success: true }
        }
        Err(errors) => Outcome {
            stderr: render(&errors, &sources, options.error_format, options.failure_hint.as_deref()),
            ..Outcome::default()
        },
    }
}

fn prepare(options: &LinkOptions, arguments: &[String]) -> Result<()> {
    if options.no_dce {
        let error = Diagnostic::new("`--no-dce` is not supported: dead code elimination is mandatory");
        return Err(error
            .note("objects hold no dead code, and the link reads only what the entry points reach")
            .into());
    }
    if options.no_spirt {
        let error = Diagnostic::new("`--no-spirt` is not supported: SPIR-T is always on");
        return Err(error.note("it structures the control flow, without which no module is valid").into());
    }
    if let Some(bundle) = &options.repro {
        let output = if options.module_output == ModuleOutput::Single {
            "--output=replayed.spv"
        } else {
            "--output=replayed.spvs"
        };
        let inputs: Vec<_> = options.roots.iter().chain(&options.library).collect();
        crate::repro::write(bundle, arguments, &inputs, &[output, "--manifest=replayed.json"])?;
    }
    Ok(())
}

fn save(options: &LinkOptions, output: &Path, modules: Vec<Module>) -> Result<()> {
    let mut staging = Staging::default();
    match &modules[..] {
        [Module { file_name: None, words, .. }] => staging.file(output, bytemuck::cast_slice(words))?,
        _ => staging.modules(
            output,
            modules.iter().filter_map(|module| Some((module.file_name.clone()?, bytemuck::cast_slice(&module.words)))),
        )?,
    }
    if let Some(path) = &options.manifest {
        let output = files::relative(output, path.parent().unwrap_or(path));
        staging.file(path, manifest::to_json(modules, options.target_env, &output).as_bytes())?;
    }
    Ok(staging.commit()?)
}
