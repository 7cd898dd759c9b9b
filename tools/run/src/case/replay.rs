//! Runs a case again, with modules whose panics print. Linking those only now costs a passing test nothing.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use shader_manifest::Manifest;

use super::interface::Interface;
use super::stages::Stages;
use super::{Case, panics};
use crate::gpu::{Gpu, Options, Session};

/// These override the binary's own.
const LINK_FLAGS: [&str; 3] = [
    "--abort-strategy=debug-printf+inputs+backtrace",
    "--extension=SPV_KHR_non_semantic_info",
    "--spirv-metadata=none",
];

impl Case {
    /// Says where the shader panics on this case's inputs, or that it does not. It works in a directory below `scratch`.
    pub fn find_panics(&self, options: &Options, scratch: &Path) -> Result<String> {
        let directory = scratch.join(format!("shader-run-{}", std::process::id()));
        fs::create_dir(&directory).with_context(|| format!("cannot create {}", directory.display()))?;
        let printed = self.link_again(&directory).and_then(|manifest| self.replay(&manifest, options));
        fs::remove_dir_all(&directory).ok();
        Ok(panics::describe(&printed?))
    }

    fn link_again(&self, directory: &Path) -> Result<Manifest> {
        let (linker, arguments) = self.link.split_first().context("the case has no `link`")?;
        let manifest = directory.join("manifest.json");
        let mut link = Command::new(linker);
        link.args(arguments)
            .args(LINK_FLAGS)
            .arg("--output")
            .arg(directory.join("modules"))
            .arg("--manifest")
            .arg(&manifest);
        let output = link.output().with_context(|| format!("cannot run {linker}"))?;
        ensure!(
            output.status.success(),
            "it does not link with panics that print:\n{}",
            String::from_utf8_lossy(&output.stderr)
        );
        Manifest::read(&manifest)
    }

    fn replay(&self, manifest: &Manifest, options: &Options) -> Result<Vec<String>> {
        let entries = self.select(manifest)?;
        let bound = Interface::new(&entries).bind(self)?;
        let gpu = Gpu::open_verbose(options).context("printing needs the Vulkan validation layer")?;
        Stages::read(manifest, &entries)?.run(&Session::new(&gpu, &bound.resources)?, &bound)?;
        Ok(gpu.take_printed())
    }
}
