//! Follows the copies that `shader_write_back` keeps.
//!
//! The manifest is written last and holds each module's hash, so it is the one file to watch.

use std::borrow::Cow;
use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::Result;
use crate::terrain::Shader;

/// A program with a window would look once a frame.
const INTERVAL: Duration = Duration::from_millis(50);

pub struct Reloader<'a> {
    manifest: &'a Path,
    /// Its text when last read, or why it had none.
    seen: Option<std::result::Result<String, String>>,
}

impl<'a> Reloader<'a> {
    pub fn new(manifest: &'a Path) -> Self {
        Self { manifest, seen: None }
    }

    /// Returns the shader as it is now, and from then on each time that it changes.
    pub fn wait(&mut self) -> Result<Shader> {
        loop {
            let text =
                fs::read_to_string(self.manifest).map_err(|error| format!("{}: {error}", self.manifest.display()));
            if self.seen.as_ref() != Some(&text) {
                self.seen = Some(text.clone());
                return self.load(&serde_json::from_str(&text?)?);
            }
            std::thread::sleep(INTERVAL);
        }
    }

    fn load(&self, manifest: &Value) -> Result<Shader> {
        let entry = named(&manifest["entry_points"], "raise")?;
        let path = self.manifest.with_file_name(entry["file"].as_str().ok_or("the manifest names no module")?);
        let module = fs::read(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        // The next build's module may be here already. Its manifest will follow.
        if entry["sha256"] != format!("{:x}", Sha256::digest(&module)) {
            return Err(format!("{} is not the module that the manifest describes", path.display()).into());
        }
        let words = module.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        let (map, heights) = (named(&entry["bindings"], "map")?, named(&entry["bindings"], "heights")?);
        Ok(Shader {
            source: wgpu::ShaderSource::SpirV(Cow::Owned(words)),
            entry_point: "raise".to_owned(),
            workgroup_size: [number(&entry["workgroup_size"][0])?, number(&entry["workgroup_size"][1])?],
            set: number(&map["set"])?,
            map_binding: number(&map["binding"])?,
            heights_binding: number(&heights["binding"])?,
        })
    }
}

fn named<'a>(list: &'a Value, name: &str) -> Result<&'a Value> {
    let found = list.as_array().into_iter().flatten().find(|item| item["name"] == name);
    Ok(found.ok_or(format!("the shader has no `{name}`"))?)
}

fn number(value: &Value) -> Result<u32> {
    Ok(serde_json::from_value(value.clone())?)
}
