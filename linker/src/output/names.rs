//! A file for each entry point, whatever the entry point is called.

use crate::ir::EntryPoint;
use rustc_hash::{FxHashMap, FxHashSet};

/// Leaves room for a stage, a number and an extension within the usual 255 bytes.
const MAX_STEM_BYTES: usize = 200;

/// Names that differ on every file system. Where two would clash, both get their stage, and then a number.
pub fn file_stems(entries: &[EntryPoint]) -> Vec<String> {
    let mut stems: Vec<_> = entries.iter().map(|entry| safe_stem(&entry.name)).collect();
    let mut counts = FxHashMap::<_, usize>::default();
    stems.iter().for_each(|stem| *counts.entry(stem.to_lowercase()).or_default() += 1);
    let mut taken: FxHashSet<_> =
        counts.iter().filter(|&(_, &count)| count == 1).map(|(stem, _)| stem.clone()).collect();
    for (stem, entry) in stems.iter_mut().zip(entries).filter(|(stem, _)| counts[&stem.to_lowercase()] > 1) {
        let staged = format!("{stem}.{:?}", entry.model);
        let mut candidates = std::iter::once(staged.clone()).chain((2..).map(|number| format!("{staged}.{number}")));
        *stem = candidates.find(|candidate| taken.insert(candidate.to_lowercase())).unwrap_or_default();
    }
    stems
}

/// Each run of characters that some file system or shell treats specially becomes one hyphen. The result is
/// ASCII, since Bazel 9.0 garbles any other name in a directory that it restores from a cache.
pub fn safe_stem(name: &str) -> String {
    let is_safe = |character: char| character.is_alphanumeric() || "_-.".contains(character);
    let mut stem = String::new();
    let mut in_run = false;
    for character in name.chars().skip_while(|&character| character == '.') {
        match (is_safe(character), character.is_ascii()) {
            (true, true) => stem.push(character),
            (true, false) => stem += &format!("u{:04x}", u32::from(character)),
            (false, _) if !in_run => stem.push('-'),
            (false, _) => {}
        }
        in_run = !is_safe(character);
    }
    stem.truncate(MAX_STEM_BYTES);
    let is_windows_device = matches!(
        stem.split('.').next().unwrap_or_default().to_uppercase().as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    );
    if stem.is_empty() || stem.starts_with('-') || is_windows_device { format!("_{stem}") } else { stem }
}
