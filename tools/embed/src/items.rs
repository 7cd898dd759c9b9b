//! What is embedded, whatever the language.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use shader_manifest::{EntryPoint, Manifest, read_module, read_text};

const WORDS_PER_LINE: usize = 8;

pub const HEADING: &str = "Written by shader_embed. Do not edit.";

pub struct Items {
    /// Modules, which several entry points may share.
    pub blobs: Vec<Blob>,
    pub entry_points: Vec<Group>,
}

pub enum Blob {
    Words(Vec<u32>),
    Text(String),
}

/// An entry point's constants. Identifiers are lower case, and unique.
pub struct Group {
    pub identifier: String,
    pub constants: Vec<(String, Value)>,
}

pub enum Value {
    Number(u32),
    Text(String),
    /// An index into [`Items::blobs`].
    Blob(usize),
}

pub fn collect(manifest: &Manifest) -> Result<Items> {
    let mut items = Items { blobs: Vec::new(), entry_points: Vec::new() };
    let mut indices = BTreeMap::new();
    let mut identifiers = Identifiers::default();
    for entry in &manifest.entry_points {
        let mut blob = |file: &String, is_text| -> Result<Value> {
            if !indices.contains_key(file) {
                let path = manifest.path_of(file);
                indices.insert(file.clone(), items.blobs.len());
                items.blobs.push(if is_text {
                    Blob::Text(read_text(&path)?)
                } else {
                    Blob::Words(read_module(&path)?)
                });
            }
            Ok(Value::Blob(indices[file]))
        };
        let mut constants = vec![
            ("name".to_owned(), Value::Text(entry.name.clone())),
            ("stage".to_owned(), Value::Text(entry.stage.clone())),
            ("words".to_owned(), blob(&entry.file, false)?),
        ];
        if let Some(wgsl) = &entry.wgsl {
            constants.push(("wgsl".to_owned(), blob(&wgsl.file, true)?));
            constants.push(("wgsl_name".to_owned(), Value::Text(wgsl.name.clone())));
        }
        let mut names = Identifiers::default();
        constants.extend(numbers(entry).into_iter().map(|(name, number)| (names.claim(&name), Value::Number(number))));

        let shares_name = manifest.entry_points.iter().filter(|other| other.name == entry.name).count() > 1;
        let name = if shares_name { format!("{}_{}", entry.name, entry.stage) } else { entry.name.clone() };
        items.entry_points.push(Group { identifier: identifiers.claim(&name), constants });
    }
    Ok(items)
}

fn numbers(entry: &EntryPoint) -> Vec<(String, u32)> {
    let mut numbers = Vec::new();
    let mut add =
        |name: Option<&str>, suffix, number| numbers.extend(name.map(|name| (format!("{name}_{suffix}"), number)));
    for (axis, size) in ["x", "y", "z"].into_iter().zip(entry.workgroup_size.into_iter().flatten()) {
        add(Some("workgroup_size"), axis, size);
    }
    if let Some(size) = entry.push_constants.as_ref().and_then(|block| block.size) {
        add(Some("push_constants"), "size", size);
    }
    for binding in &entry.bindings {
        add(binding.name.as_deref(), "set", binding.set);
        add(binding.name.as_deref(), "binding", binding.binding);
    }
    for constant in &entry.spec_constants {
        add(constant.name.as_deref(), "spec_id", constant.id);
    }
    for variable in entry.inputs.iter().chain(&entry.outputs) {
        if let Some(location) = variable.location {
            add(variable.name.as_deref(), "location", location);
        }
    }
    numbers
}

/// Turns any text into an identifier that has not been given out before.
#[derive(Default)]
pub struct Identifiers(HashSet<String>);

impl Identifiers {
    pub fn claim(&mut self, text: &str) -> String {
        let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut base = words.collect::<Vec<_>>().join("_").to_ascii_lowercase();
        if !base.starts_with(|c: char| c.is_ascii_alphabetic()) {
            base.insert(0, 'x');
        }
        let mut identifier = base.clone();
        let mut count = 1;
        while !self.0.insert(identifier.clone()) {
            count += 1;
            identifier = format!("{base}_{count}");
        }
        identifier
    }
}

/// The lines of an array's initialiser, which are the same in both languages.
pub fn word_lines(words: &[u32]) -> String {
    let line = |words: &[u32]| words.iter().map(|word| format!(" {word:#010x},")).collect::<String>();
    words.chunks(WORDS_PER_LINE).map(|words| format!("   {}\n", line(words))).collect()
}
