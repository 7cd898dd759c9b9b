//! `NAME.json`: what a host program needs to know of each entry point.

use super::Draft;
use crate::diagnostic::Diagnostic;
use crate::emit::{Detail, Emitter, Reach};
use crate::ir::EntryPoint;
use crate::reflect::{Reflection, reflect};
use crate::target::Target;
use serde::Serialize;
use sha2::{Digest, Sha256};
use std::path::Path;

const FORMAT: u32 = 1;

/// A finished module.
pub struct Module {
    /// Given if there is a module for each entry point.
    pub file_name: Option<String>,
    pub words: Vec<u32>,
    pub entry_points: Vec<Entry>,
}

#[derive(Serialize)]
struct Manifest {
    format: u32,
    target_env: &'static str,
    entry_points: Vec<Entry>,
}

#[derive(Serialize)]
pub struct Entry {
    name: String,
    stage: &'static str,
    file: String,
    sha256: String,
    #[serde(flatten)]
    reflection: Reflection,
}

pub fn sha256(words: &[u32]) -> String {
    format!("{:x}", Sha256::digest(bytemuck::cast_slice(words)))
}

/// Reflection reads a module of declarations that keeps its names, so stripping the output loses nothing.
pub fn describe(draft: &Draft, sha256: &str) -> Result<Vec<Entry>, Diagnostic> {
    let describe = |entry: &EntryPoint| {
        let is_shared = draft.reach.entry_points.len() > 1;
        let own_reach = is_shared.then(|| Reach::new(draft.program, std::slice::from_ref(entry), &[], |_| true));
        let mut emitter = Emitter::new(draft.program, own_reach.as_ref().unwrap_or(&draft.reach), Detail::Names);
        emitter.declarations_only = true;
        let reflection = reflect(&emitter.write(draft.header.memory_model)?.join(&draft.header), 0)?;
        Ok(Entry {
            name: entry.name.clone(),
            stage: entry.stage(),
            file: String::new(),
            sha256: sha256.into(),
            reflection,
        })
    };
    let described: Result<_, String> = draft.reach.entry_points.iter().map(describe).collect();
    described.map_err(|cause| Diagnostic::new(format!("cannot describe the module's interface: {cause}")))
}

/// `output` is the module, or the directory of modules, as seen from the manifest's directory.
pub fn to_json(modules: Vec<Module>, target: Target, output: &Path) -> String {
    let entries = |module: Module| {
        let file = module.file_name.map_or_else(|| output.into(), |name| output.join(name));
        module.entry_points.into_iter().map(move |entry| Entry { file: file.to_string_lossy().into(), ..entry })
    };
    let manifest = Manifest {
        format: FORMAT,
        target_env: target.name,
        entry_points: modules.into_iter().flat_map(entries).collect(),
    };
    serde_json::to_string_pretty(&manifest).expect("every key is a string") + "\n"
}
