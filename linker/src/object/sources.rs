//! The source text that lies beside an object, and is read only for errors and debug information.
//!
//! The file is a signature, then for each source its name and its text, each after a 32-bit length.

use super::Input;
use crate::ir::Op;
use memmap2::Mmap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

const SIGNATURE: &[u8] = b"spirv-ld sources 1\n";

pub fn path_beside(object: &Path) -> PathBuf {
    object.with_extension("spvsrc")
}

pub fn encode<'a>(sources: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut bytes = SIGNATURE.to_vec();
    for field in sources.into_iter().flat_map(|(name, text)| [name.as_bytes(), text]) {
        bytes.extend((field.len() as u32).to_le_bytes());
        bytes.extend(field);
    }
    bytes
}

/// The text of every input. A missing or damaged file only means that less can be shown.
pub struct Sources<'a> {
    inputs: &'a [Input],
    /// Each with the position of its input.
    maps: OnceLock<Vec<(usize, Mmap)>>,
}

impl<'a> Sources<'a> {
    pub fn new(inputs: &'a [Input]) -> Self {
        Self { inputs, maps: OnceLock::new() }
    }

    pub fn text(&self, wanted: &str) -> Option<&str> {
        Some(self.find(wanted)?.1)
    }

    /// Whether the file is of a crate in the main repository, or of one that has entry points.
    pub fn is_users(&self, file: &str) -> bool {
        self.find(file).is_some_and(|(input, _)| {
            let label = input.metadata.identity.label.as_ref();
            label.is_none_or(|label| label.starts_with("//")) || input.front(Op::EntryPoint).next().is_some()
        })
    }

    fn find(&self, wanted: &str) -> Option<(&Input, &str)> {
        // SAFETY: as for the objects themselves.
        let map = |input: &Input| unsafe { Mmap::map(&std::fs::File::open(path_beside(&input.path)).ok()?) }.ok();
        let maps = self
            .maps
            .get_or_init(|| (0..self.inputs.len()).filter_map(|at| Some((at, map(&self.inputs[at])?))).collect());
        maps.iter().find_map(|&(at, ref map)| {
            let mut rest = map.strip_prefix(SIGNATURE)?;
            loop {
                let (name, text) = (field(&mut rest)?, field(&mut rest)?);
                if name == wanted.as_bytes() {
                    return Some((&self.inputs[at], std::str::from_utf8(text).ok()?));
                }
            }
        })
    }
}

fn field<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(rest.split_off(..4)?.try_into().ok()?);
    rest.split_off(..length as usize)
}
