//! Translates a binary's modules to WGSL with naga, and back again so that a test can run them.

mod browsers;
mod built_ins;
mod layout;
mod lines;
mod non_finite;
mod shapes;
mod to_spirv;
mod to_wgsl;
mod uniformity;
mod unordered;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use naga::valid::{Capabilities, ModuleInfo, ValidationError, ValidationFlags, Validator};

const USAGE: &str = "\
Usage: shader-wgsl from-spirv|for-browsers ANNOTATED.json LINKED.json OUTPUT.json OUTPUT.wgsl|OUTPUT.wgsls
       shader-wgsl to-spirv MANIFEST.json DIRECTORY

from-spirv translates ANNOTATED's modules, which have names and lines, and writes LINKED with the
WGSL names added. for-browsers also refuses what only wgpu takes.
to-spirv compiles a manifest's WGSL, and writes DIRECTORY/manifest.json for it.";

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match arguments.iter().map(Path::new).collect::<Vec<_>>()[..] {
        [command, annotated, linked, manifest, output] if command == "from-spirv" || command == "for-browsers" => {
            to_wgsl::translate_binary(annotated, linked, manifest, output, command == "for-browsers")
        }
        [command, manifest, directory] if command == "to-spirv" => to_spirv::compile_binary(manifest, directory),
        _ => bail!(USAGE),
    }
}

/// Allows wgpu's extensions of WGSL: the target's `capabilities` have already said what may be used.
fn validate(module: &naga::Module) -> Result<ModuleInfo, Box<naga::WithSpan<ValidationError>>> {
    Ok(Validator::new(ValidationFlags::all(), Capabilities::all()).validate(module)?)
}

fn innermost_first(error: &naga::WithSpan<ValidationError>) -> Vec<naga::Span> {
    let mut spans: Vec<_> = error.spans().map(|(span, _)| *span).collect();
    spans.reverse();
    spans
}
