//! Runs the entry point `main` of each source in `SAMPLES`, in one process, since opening Vulkan costs more than a run.
//!
//! The line `//! run: "1 2" "0" => 3` gives the words of each buffer of set 0, and what the last one must become.

use std::env;
use std::error::Error;
use std::path::{Path, absolute};

use shader_run::case::{Case, Mode, Source};
use shader_run::gpu::{Gpu, Options};

fn case(source: &Path, manifest: &str) -> Option<Case> {
    let text = std::fs::read_to_string(source).ok()?;
    let (buffers, expected) = text.lines().next()?.strip_prefix("//! run:")?.split_once("=>")?;
    let buffers: Vec<_> = buffers.split('"').skip(1).step_by(2).collect();
    let bind = |(binding, words): (usize, &str)| (format!("0:{binding}"), Source::Text(format!("u32 {words}")));
    let (module, name) = (source.parent()?.file_name()?.display(), source.file_stem()?.display());
    Some(Case {
        manifest: manifest.into(),
        entry_points: vec![format!("{module}::{name}::main")],
        expected: [bind((buffers.len().checked_sub(1)?, expected))].into(),
        inputs: buffers.into_iter().enumerate().map(bind).collect(),
        ..Case::default()
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let (samples, manifest) = (env::var("SAMPLES")?, env::var("MANIFEST")?);
    let gpu = Gpu::open(&Options { lavapipe: Some(absolute(env::var("LAVAPIPE")?)?), validate: false })?;
    let mut failed = 0;
    for source in samples.split(' ') {
        let case = case(source.as_ref(), &manifest).ok_or(format!("{source} does not start with a `run:` line"))?;
        let outcome = case.run(&gpu, &Mode::Check(env::temp_dir()), &mut |news| println!("{news}"));
        let failures = outcome.unwrap_or_else(|error| vec![format!("{error:#}")]);
        failures.iter().for_each(|failure| eprintln!("{source}: {failure}"));
        failed += usize::from(!failures.is_empty());
    }
    let summary = format!("{failed} of {} samples failed", samples.split(' ').count());
    println!("{summary}");
    if failed == 0 { Ok(()) } else { Err(summary.into()) }
}
