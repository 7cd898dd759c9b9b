//! The linker's layers, and the test that imports only point down.

use std::path::Path;

/// Lowest first. A module may import those in earlier rows, and not the others in its own row.
/// A folder is one module, but for its parts that are listed apart.
const LAYERS: &[&[&str]] = &[
    &["binary", "limits", "reflect", "target"],
    &["workers"],
    &["ir"],
    &["diagnostic", "emit"],
    &["files", "object", "options", "progress"],
    &["allowed", "repro", "through_spirt"],
    &["load"],
    &["passes"],
    &["passes::check", "passes::simplify"],
    &["passes::lower", "passes::memory", "passes::tune"],
    &["passes::legalize"],
    &["passes::structurize"],
    &["output", "report"],
    &["dump"],
    &["link", "make_object"],
    &["command"],
    &["in_memory"],
];

/// These may import anything, as may the tests at the end of a file.
const EXEMPT_FILES: &[&str] = &["layers.rs", "lib.rs", "main.rs", "properties.rs", "tests.rs"];
const TESTS_START: &[&str] = &["#[cfg(test)]\n#[test]", "#[cfg(test)]\nmod tests {"];

/// The row and the entry that hold a path.
fn layer_of(path: &str) -> Option<(usize, &'static str)> {
    let entries = LAYERS.iter().enumerate().flat_map(|(row, names)| names.iter().map(move |&name| (row, name)));
    let holds = |name: &str| path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with("::"));
    entries.filter(|(_, name)| holds(name)).max_by_key(|(_, name)| name.len())
}

/// Each path in the path or tree of paths that `text` starts with, resolved from `module`.
fn paths_at(text: &str, module: &str) -> Vec<String> {
    let mut path: Vec<_> = module.split("::").collect();
    let (mut paths, mut groups) = (Vec::new(), Vec::new());
    for piece in text.split_inclusive(|character: char| !character.is_alphanumeric() && character != '_') {
        let name = piece.trim_end_matches(|character: char| !character.is_alphanumeric() && character != '_');
        match name {
            "crate" => path.clear(),
            "super" => _ = path.pop(),
            "" | "self" => {}
            _ => path.push(name),
        }
        let end = &piece[name.len()..];
        if !name.is_empty() && end != ":" {
            paths.push(path.join("::"));
        }
        match (end, groups.last()) {
            ("{", _) => groups.push(path.clone()),
            (",", Some(prefix)) => path.clone_from(prefix),
            ("}", Some(_)) => _ = groups.pop(),
            (":", _) | (_, Some(_)) => {}
            ("*", None) => return vec![path.join("::")],
            (_, None) => break,
        }
    }
    paths
}

/// What is wrong with one module's imports.
fn faults(module: &str, source: &str) -> Vec<String> {
    let Some((row, layer)) = layer_of(module) else { return vec![format!("`{module}` is in no layer")] };
    let tests = TESTS_START.iter().filter_map(|start| source.find(start)).min().unwrap_or(source.len());
    let code: Vec<_> = source[..tests].lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let code = code.join("\n");
    let starts = code.match_indices("crate::").chain(code.match_indices("super::"));
    let paths = starts.filter(|&(at, _)| !code[..at].ends_with("::")).flat_map(|(at, _)| paths_at(&code[at..], module));
    let is_allowed = |path: &str| layer_of(path).is_some_and(|(other_row, other)| other_row < row || other == layer);
    paths
        .filter(|path| !is_allowed(path))
        .map(|path| format!("`{module}` imports `{path}`, which is not below it"))
        .collect()
}

#[test]
fn no_layer_imports_a_higher_one() {
    let root = Path::new(&std::env::var("CARGO_MANIFEST_DIR").unwrap()).join("src");
    let (mut pending, mut found, mut seen) = (vec![root.clone()], Vec::new(), Vec::new());
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if let Some(stem) = path.strip_prefix(&root).unwrap().to_str().unwrap().strip_suffix(".rs")
            && !EXEMPT_FILES.iter().any(|name| path.ends_with(name))
        {
            let module = stem.trim_end_matches("/mod").replace('/', "::");
            found.extend(faults(&module, &std::fs::read_to_string(&path).unwrap()));
            seen.push(module);
        }
    }
    let missing = LAYERS.concat().into_iter().filter(|name| !seen.iter().any(|module| module == name));
    found.extend(missing.map(|name| format!("`{name}` is in a layer, but does not exist")));
    assert!(found.is_empty(), "see `LAYERS` in src/layers.rs:\n{}", found.join("\n"));
}

#[test]
fn every_form_of_import_is_seen() {
    let module = "passes::simplify::fold";
    for upwards in [
        "use crate::link::Link;",
        "use crate::{ir::{Op, Pool}, link};",
        "use crate::passes::{\n    Growth,\n    legalize::{self},\n};",
        "use super::super::legalize::*;",
        "use crate::passes::check as sideways;",
        "fn run() { crate::output::declare(program); }",
    ] {
        assert_eq!(faults(module, upwards).len(), 1, "{upwards}");
    }
    assert!(faults(module, "use super::facts::Facts;\nuse crate::{ir, passes::Growth};\n// crate::link").is_empty());
    assert_eq!(faults("unlisted", "").len(), 1);
}
