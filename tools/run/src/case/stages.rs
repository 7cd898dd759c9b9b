//! Runs the chosen entry points: each compute stage in turn, then the others as one pipeline.

use std::collections::BTreeMap;

use anyhow::{Context, Result, bail, ensure};
use shader_manifest::{EntryPoint, Manifest, read_module};

use super::interface::Bound;
use crate::gpu::{self, Frame, Session, Shader, ShaderStageFlags};

pub(super) struct Stages<'a> {
    entries: &'a [&'a EntryPoint],
    modules: BTreeMap<&'a str, Vec<u32>>,
}

impl<'a> Stages<'a> {
    pub(super) fn read(manifest: &Manifest, entries: &'a [&'a EntryPoint]) -> Result<Self> {
        let mut modules = BTreeMap::new();
        for entry in entries {
            if !modules.contains_key(&*entry.file) {
                modules.insert(&*entry.file, read_module(&manifest.path_of(&entry.file))?);
            }
        }
        Ok(Self { entries, modules })
    }

    /// Returns what was drawn, if anything was.
    pub(super) fn run(&self, session: &Session, bound: &Bound) -> Result<Option<Frame>> {
        let (compute, graphics) = self.shaders()?;
        for shader in &compute {
            session.dispatch(shader, bound.draw.workgroups).with_context(|| cannot_run(shader))?;
        }
        if graphics.is_empty() {
            let merges = bound.merge.depth_test.is_some() || bound.merge.blend.is_some();
            ensure!(!merges, "`depth_test` and `blend` apply to a draw, and these are all compute entry points");
            return Ok(None);
        }
        check_pipeline(&graphics)?;
        session.draw_merged(&graphics, &bound.draw, &bound.merge).map(Some)
    }

    pub(super) fn time(
        &self,
        session: &Session,
        workgroups: [u32; 3],
        repeats: usize,
        report: &mut dyn FnMut(&str),
    ) -> Result<()> {
        for shader in &self.shaders()?.0 {
            let times = session.time(shader, workgroups, repeats).with_context(|| cannot_run(shader))?;
            report(&format!("{}: {:?}, the median of {repeats} dispatches", shader.entry_point, gpu::median(times)));
        }
        Ok(())
    }

    /// The compute stages, and the others.
    fn shaders(&self) -> Result<(Vec<Shader<'_>>, Vec<Shader<'_>>)> {
        let shaders = self.entries.iter().map(|entry| {
            Ok(Shader { code: &self.modules[&*entry.file], entry_point: &entry.name, stage: stage_of(entry)? })
        });
        Ok(shaders
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .partition(|shader| shader.stage == ShaderStageFlags::COMPUTE))
    }
}

fn cannot_run(shader: &Shader) -> String {
    format!("cannot run `{}`", shader.entry_point)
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
