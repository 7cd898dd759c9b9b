//! `spirv-ld object`.

use crate::diagnostic::Result;
use crate::files::Staging;
use crate::ir::Program;
use crate::make_object::make_object;
use crate::object::{Identity, Input, sources};
use crate::progress::{self, Progress};
use crate::target::Target;
use crate::workers;
use std::num::NonZero;
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct ObjectOptions {
    /// What rustc's `--emit=obj` wrote, or another compiler's module
    #[arg(value_name = "RAW")]
    raw: PathBuf,
    /// The object. Its source text goes beside it, with the extension `spvsrc`
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The environment that it was compiled for
    #[arg(long, value_name = "ENV", default_value = "vulkan1.2", value_parser = crate::options::target_parser())]
    target_env: Target,
    /// The crate's name [default: the output's]
    #[arg(long, value_name = "NAME")]
    crate_name: Option<String>,
    /// What tells this crate from others of its name [default: the name]
    #[arg(long, value_name = "ID")]
    crate_id: Option<String>,
    /// What errors show beside the crate's name
    #[arg(long, value_name = "TEXT")]
    label: Option<String>,
    /// A list of the ids of the crates that rustc loaded, one a line
    #[arg(long, value_name = "FILE")]
    loaded_crates: Option<PathBuf>,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZero<usize>>,
    /// Also write a tar archive of the inputs and flags, which `spirv-ld @command` replays
    #[arg(long, value_name = "FILE")]
    repro: Option<PathBuf>,
}

pub fn run(options: &ObjectOptions, arguments: &[String]) -> Result<String> {
    if let Some(bundle) = &options.repro {
        let inputs: Vec<_> = [&options.raw].into_iter().chain(&options.loaded_crates).collect();
        crate::repro::write(bundle, arguments, &inputs, &["--output=replayed.spvo"])?;
    }
    let stem = || options.output.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let crate_name = options.crate_name.clone().unwrap_or_else(stem);
    let mut loaded_crates = options.loaded_crates.as_deref().map(super::lines_of).transpose()?.unwrap_or_default();
    loaded_crates.sort();
    let identity = Identity {
        crate_id: options.crate_id.clone().unwrap_or_else(|| crate_name.clone()),
        crate_name,
        label: options.label.clone(),
        target_env: options.target_env.name.into(),
        loaded_crates,
    };
    let raw = Input::open(&options.raw)?;
    let mut program = Program { threads: workers::count(options.threads), ..Program::default() };
    let made = progress::catch(|| make_object(raw, identity, options.target_env, &Progress::new(false), &mut program));
    let object = made.map_err(|panic| panic.report(&program.pool))??;
    workers::drop_in_background(program);
    let mut staging = Staging::default();
    staging.file(&sources::path_beside(&options.output), &object.sources)?;
    staging.file(&options.output, bytemuck::cast_slice(&object.words))?;
    staging.commit()?;
    Ok(String::new())
}
