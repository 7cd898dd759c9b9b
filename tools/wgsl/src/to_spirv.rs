//! Compiles a binary's WGSL as wgpu would, a module for each entry point.

use std::path::Path;

use anyhow::{Context, Result};
use naga::back::{pipeline_constants, spv};
use serde_json::{Value, json};
use shader_manifest::{EntryPoint, Manifest, read_json, read_text, write_file};

use crate::validate;

pub fn compile_binary(path: &Path, directory: &Path) -> Result<()> {
    let manifest = Manifest::read(path)?;
    let mut result: Value = read_json(path)?;
    for (index, entry) in manifest.entry_points.iter().enumerate() {
        let words =
            compile(&manifest, entry).with_context(|| format!("cannot compile the WGSL of `{}`", entry.name))?;
        let file = format!("{index}.spv");
        write_file(&directory.join(&file), words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        result["entry_points"][index]["file"] = json!(file);
        // They are fixed at their defaults, so a test that sets one must fail.
        result["entry_points"][index]["spec_constants"] = json!([]);
    }
    write_file(&directory.join("manifest.json"), result.to_string())
}

fn compile(manifest: &Manifest, entry: &EntryPoint) -> Result<Vec<u32>> {
    let wgsl = entry.wgsl.as_ref().context("its shader_binary does not have `wgsl = True`")?;
    let mut module = naga::front::wgsl::parse_str(&read_text(&manifest.path_of(&wgsl.file))?)?;
    module.entry_points.retain(|candidate| candidate.name == wgsl.name);
    module.entry_points.first_mut().with_context(|| format!("there is no `{}`", wgsl.name))?.name = entry.name.clone();
    let info = validate(&module)?;
    let (module, info) = pipeline_constants::process_overrides(&module, &info, None, &Default::default())?;
    // An invocation that has panicked may run on with an index that is out of range.
    let checked = naga::proc::BoundsCheckPolicy::Restrict;
    let bounds_check_policies =
        naga::proc::BoundsCheckPolicies { index: checked, buffer: checked, image_load: checked, ..Default::default() };
    let options = spv::Options {
        lang_version: (1, 3),
        flags: spv::WriterFlags::empty(),
        bounds_check_policies,
        ..Default::default()
    };
    Ok(spv::write_vec(&module, &info, &options, None)?)
}
