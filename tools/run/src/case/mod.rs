//! One test: which entry points run, on what, and what they must leave behind.

mod check;
mod interface;
mod panics;
mod replay;
mod stages;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use shader_manifest::{EntryPoint, Manifest, read_bytes};

use crate::gpu::{Blend, Contents, DepthTest, Frame, Gpu, Session};
use interface::{DEPTH_KEY, Interface, Place};
use stages::Stages;

/// The fields are `shader_test`'s attributes. Paths are relative to the working directory.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub manifest: PathBuf,
    pub entry_points: Vec<String>,
    pub workgroups: [u32; 3],
    pub image_size: [u32; 2],
    pub vertex_count: u32,
    pub depth_test: Option<DepthTest>,
    pub blend: Option<Blend>,
    pub inputs: BTreeMap<String, Source>,
    pub expected: BTreeMap<String, Source>,
    pub expected_log: Vec<String>,
    pub tolerance: f64,
    pub differing_pixels: usize,
    /// The `spirv-ld link` command that made the modules, less its outputs. It serves to find panics.
    pub link: Vec<String>,
}

impl Default for Case {
    fn default() -> Self {
        Self {
            manifest: PathBuf::new(),
            entry_points: Vec::new(),
            workgroups: [1; 3],
            image_size: [256; 2],
            vertex_count: 3,
            depth_test: None,
            blend: None,
            inputs: BTreeMap::new(),
            expected: BTreeMap::new(),
            expected_log: Vec::new(),
            tolerance: 0.0,
            differing_pixels: 0,
            link: Vec::new(),
        }
    }
}

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Source {
    Text(String),
    File {
        file: PathBuf,
        /// An action made it, so it cannot be updated.
        #[serde(default)]
        generated: bool,
    },
}

/// What to do with the results.
pub enum Mode {
    /// Compare, and leave the pictures that differ in this directory.
    Check(PathBuf),
    /// Rewrite the expected files that differ, below this directory.
    Update(PathBuf),
    /// Time each compute entry point this many times.
    Time(usize),
}

impl Case {
    /// Returns the failures, none if the test passes. Other news goes to `report`.
    pub fn run(&self, gpu: &Gpu, mode: &Mode, report: &mut dyn FnMut(&str)) -> Result<Vec<String>> {
        let manifest = Manifest::read(&self.manifest)?;
        let entries = self.select(&manifest)?;
        let interface = Interface::new(&entries);
        let bound = interface.bind(self)?;
        let places = self.expected.keys().map(|key| interface.find(key)).collect::<Result<Vec<_>>>()?;
        ensure!(self.depth_test.is_some() || !places.contains(&Place::Depth), "`{DEPTH_KEY}` needs a `depth_test`");

        let session = Session::new(gpu, &bound.resources)?;
        let stages = Stages::read(&manifest, &entries)?;
        if let Mode::Time(repeats) = *mode {
            stages.time(&session, self.workgroups, repeats, report)?;
            return Ok(Vec::new());
        }
        let frame = stages.run(&session, &bound)?;

        let messages = gpu.take_printed();
        let printed = messages.join("\n");
        if !printed.is_empty() {
            report(&messages.iter().map(|text| text.trim_end()).collect::<Vec<_>>().join("\n"));
        }
        let missing = self.expected_log.iter().filter(|text| !printed.contains(*text));
        let mut failures: Vec<_> = missing.map(|text| format!("the shader did not print {text:?}")).collect();
        for ((key, expected), place) in self.expected.iter().zip(places) {
            let actual = match (place, &frame) {
                (Place::Descriptor(slot), _) => session.read(slot)?,
                (Place::Target, Some(frame)) => Contents::Image(frame.color.clone()),
                (Place::Depth, Some(Frame { depth: Some(depth), .. })) => Contents::Buffer(depth.clone()),
                _ => bail!("`{key}` is not something that a shader writes"),
            };
            let outcome = check::Outcome { key, actual, scalar: interface.scalar(place) };
            failures.extend(outcome.settle(expected, self, mode, report).with_context(|| format!("expected `{key}`"))?);
        }
        Ok(failures)
    }

    /// Whether the test needs the validation layer, which is what collects `debug_printf!` output.
    pub fn prints(&self) -> Result<bool> {
        let manifest = Manifest::read(&self.manifest)?;
        // Debug information needs the same extension as printing, so the manifest does not tell.
        const SET: &[u8] = b"NonSemantic.DebugPrintf\0";
        let mut prints = !self.expected_log.is_empty();
        for entry in self.select(&manifest)? {
            prints |= read_bytes(&manifest.path_of(&entry.file))?.windows(SET.len()).any(|bytes| bytes == SET);
        }
        Ok(prints)
    }

    fn select<'a>(&self, manifest: &'a Manifest) -> Result<Vec<&'a EntryPoint>> {
        let all = &manifest.entry_points;
        let names = || list(all.iter().map(|entry| &entry.name));
        if self.entry_points.is_empty() {
            let mut stages = std::collections::HashSet::new();
            let unambiguous = all.iter().all(|entry| stages.insert(&entry.stage));
            ensure!(unambiguous, "set `entry_points` to some of {}", names());
            return Ok(all.iter().collect());
        }
        let mut selected = Vec::new();
        for name in &self.entry_points {
            let before = selected.len();
            selected.extend(all.iter().filter(|entry| entry.name == *name));
            ensure!(selected.len() > before, "there is no entry point `{name}`, only {}", names());
        }
        Ok(selected)
    }
}

fn list(names: impl Iterator<Item = impl std::fmt::Display>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
