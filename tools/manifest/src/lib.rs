//! Reads the `NAME.json` that `spirv-ld` writes beside its modules.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

const SPIRV_MAGIC: u32 = 0x0723_0203;

#[derive(Deserialize)]
pub struct Manifest {
    format: u32,
    pub entry_points: Vec<EntryPoint>,
    #[serde(skip)]
    directory: PathBuf,
}

#[derive(Deserialize)]
pub struct EntryPoint {
    pub name: String,
    pub stage: String,
    /// The module, relative to the manifest.
    pub file: String,
    pub workgroup_size: Option<[u32; 3]>,
    pub extensions: Vec<String>,
    pub bindings: Vec<Binding>,
    pub push_constants: Option<PushConstants>,
    pub spec_constants: Vec<SpecConstant>,
    pub inputs: Vec<StageVariable>,
    pub outputs: Vec<StageVariable>,
    pub wgsl: Option<Wgsl>,
}

#[derive(Deserialize)]
pub struct Wgsl {
    pub name: String,
    pub file: String,
}

#[derive(Deserialize)]
pub struct Binding {
    pub set: u32,
    pub binding: u32,
    pub name: Option<String>,
    pub kind: String,
    pub count: Option<u32>,
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Deserialize)]
pub struct PushConstants {
    pub name: Option<String>,
    pub size: Option<u32>,
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Deserialize)]
pub struct SpecConstant {
    pub id: u32,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub ty: Type,
}

#[derive(Deserialize)]
pub struct StageVariable {
    pub name: Option<String>,
    pub location: Option<u32>,
    #[serde(rename = "type")]
    pub ty: Type,
}

/// Each `kind` has some of these fields.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Type {
    pub kind: String,
    pub scalar: Option<String>,
    pub length: Option<u32>,
    element: Option<Box<Type>>,
    fields: Vec<Field>,
    dimension: String,
    format: String,
    arrayed: bool,
    multisampled: bool,
}

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "type")]
    ty: Type,
}

impl Type {
    /// The scalar type of all its parts, if they agree.
    pub fn only_scalar(&self) -> Option<&str> {
        let mut parts = self.element.as_deref().into_iter().chain(self.fields.iter().map(|field| &field.ty));
        let Some(first) = parts.next() else { return self.scalar.as_deref() };
        first.only_scalar().filter(|&scalar| parts.all(|part| part.only_scalar() == Some(scalar)))
    }

    /// Whether it is an image that a PNG file can stand for.
    pub fn is_rgba8_picture(&self) -> bool {
        self.dimension == "2D"
            && self.scalar.as_deref() == Some("f32")
            && matches!(self.format.as_str(), "Unknown" | "Rgba8")
            && !(self.arrayed || self.multisampled)
    }
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let mut manifest: Self = read_json(path)?;
        ensure!(
            manifest.format == 1,
            "{} has format {}, and this tool reads format 1",
            path.display(),
            manifest.format
        );
        manifest.directory = path.parent().unwrap_or(Path::new("")).to_owned();
        Ok(manifest)
    }

    /// Where a file that the manifest names is.
    pub fn path_of(&self, file: &str) -> PathBuf {
        self.directory.join(file)
    }

    /// The entry points' modules, each once, in order of first use.
    pub fn files(&self) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.entry_points.iter().map(|entry| entry.file.as_str()).filter(|file| seen.insert(*file)).collect()
    }
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A text file, without the byte-order mark that some editors add.
pub fn read_text(path: &Path) -> Result<String> {
    let text = String::from_utf8(read_bytes(path)?).with_context(|| format!("{} is not UTF-8", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn read_json<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&read_text(path)?).with_context(|| format!("cannot understand {}", path.display()))
}

pub fn read_module(path: &Path) -> Result<Vec<u32>> {
    let bytes = read_bytes(path)?;
    let (words, rest) = bytes.as_chunks();
    let words: Vec<u32> = words.iter().copied().map(u32::from_le_bytes).collect();
    ensure!(rest.is_empty() && words.first() == Some(&SPIRV_MAGIC), "{} is not a SPIR-V module", path.display());
    Ok(words)
}

/// Writes a file, and the directories above it.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}
