//! One test: which entry points run, on what, and what they must leave behind.

mod check;
mod interface;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use shader_manifest::{EntryPoint, Manifest, read_module};

use crate::gpu::{self, Contents, Draw, Gpu, Session, Shader, ShaderStageFlags};
use interface::{Interface, Place};

/// The fields are `shader_test`'s attributes. Paths are relative to the working directory.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub manifest: PathBuf,
    pub entry_points: Vec<String>,
    pub workgroups: [u32; 3],
    pub image_size: [u32; 2],
    pub vertex_count: u32,
    pub inputs: BTreeMap<String, Source>,
    pub expected: BTreeMap<String, Source>,
    pub expected_log: Vec<String>,
    pub tolerance: f64,
    pub differing_pixels: usize,
}

impl Default for Case {
    fn default() -> Self {
        Self {
            manifest: PathBuf::new(),
            entry_points: Vec::new(),
            workgroups: [1; 3],
            image_size: [256; 2],
            vertex_count: 3,
            inputs: BTreeMap::new(),
            expected: BTreeMap::new(),
            expected_log: Vec::new(),
            tolerance: 0.0,
            differing_pixels: 0,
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
        let (resources, attributes) = interface.bind(self)?;
        let places = self.expected.keys().map(|key| interface.find(key)).collect::<Result<Vec<_>>>()?;

        let mut modules = BTreeMap::new();
        for entry in &entries {
            if !modules.contains_key(&entry.file) {
                modules.insert(&entry.file, read_module(&manifest.path_of(&entry.file))?);
            }
        }
        let session = Session::new(gpu, &resources)?;
        let mut graphics = Vec::new();
        for entry in &entries {
            let shader = Shader { code: &modules[&entry.file], entry_point: &entry.name, stage: stage_of(entry)? };
            let context = || format!("cannot run `{}`", entry.name);
            if shader.stage != ShaderStageFlags::COMPUTE {
                graphics.push(shader);
            } else if let Mode::Time(repeats) = *mode {
                let times = session.time(&shader, self.workgroups, repeats).with_context(context)?;
                report(&format!("{}: {:?}, the median of {repeats} dispatches", entry.name, gpu::median(times)));
            } else {
                session.dispatch(&shader, self.workgroups).with_context(context)?;
            }
        }
        if let Mode::Time(_) = mode {
            return Ok(Vec::new());
        }
        let mut rendered = None;
        if !graphics.is_empty() {
            check_pipeline(&graphics)?;
            let Self { image_size: size, vertex_count, workgroups, .. } = *self;
            rendered = Some(session.draw(&graphics, &Draw { size, vertex_count, attributes, workgroups })?);
        }

        let printed = gpu.take_printed().join("\n");
        if !printed.is_empty() {
            report(&printed);
        }
        let missing = self.expected_log.iter().filter(|text| !printed.contains(*text));
        let mut failures: Vec<_> = missing.map(|text| format!("the shader did not print {text:?}")).collect();
        for ((key, expected), place) in self.expected.iter().zip(places) {
            let actual = match (place, &rendered) {
                (Place::Descriptor(slot), _) => session.read(slot)?,
                (Place::Target, Some(picture)) => Contents::Image(picture.clone()),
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
        let entries = self.select(&manifest)?;
        let mut extensions = entries.iter().flat_map(|entry| &entry.extensions);
        Ok(!self.expected_log.is_empty() || extensions.any(|extension| extension == "SPV_KHR_non_semantic_info"))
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

fn stage_of(entry: &EntryPoint) -> Result<ShaderStageFlags> {
    Ok(match entry.stage.as_str() {
        "compute" => ShaderStageFlags::COMPUTE,
        "vertex" => ShaderStageFlags::VERTEX,
        "tessellation_control" => ShaderStageFlags::TESSELLATION_CONTROL,
        "tessellation_evaluation" => ShaderStageFlags::TESSELLATION_EVALUATION,
        "geometry" => ShaderStageFlags::GEOMETRY,
        "task" | "task_ext" => ShaderStageFlags::TASK_EXT,
        "mesh" | "mesh_ext" => ShaderStageFlags::MESH_EXT,
        "fragment" => ShaderStageFlags::FRAGMENT,
        stage => bail!("`{}` is a {stage} shader, which cannot be run here", entry.name),
    })
}

fn check_pipeline(shaders: &[Shader]) -> Result<()> {
    use ShaderStageFlags as Stage;
    let mut stages = Stage::empty();
    for shader in shaders {
        ensure!(!stages.contains(shader.stage), "`{}` is the second shader of its stage", shader.entry_point);
        stages |= shader.stage;
    }
    let tessellation = Stage::TESSELLATION_CONTROL | Stage::TESSELLATION_EVALUATION;
    let rest = stages & !Stage::FRAGMENT;
    let complete = [Stage::VERTEX, Stage::VERTEX | tessellation].contains(&(rest & !Stage::GEOMETRY))
        || rest & !Stage::TASK_EXT == Stage::MESH_EXT;
    ensure!(
        complete && stages.contains(Stage::FRAGMENT),
        "{stages:?} is no pipeline: drawing needs a vertex or a mesh shader, and a fragment shader"
    );
    Ok(())
}

fn list(names: impl Iterator<Item = impl std::fmt::Display>) -> String {
    names.map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual.eq_ignore_ascii_case(extension))
}
