//! `prepare MODULE... LIB.rs OUT.rs`: joins some modules of `core`'s tests into the one file of a shader crate.
//!
//! A module is a path such as `iter::range`, and includes those below it. `*` is all, and `-num` leaves one out.

use std::error::Error;
use std::fs;
use std::path::Path;

const HEADER: &str = "#![no_std]\n#![feature(macro_attr, prelude_import)]\n";
const PRELUDE: &str = "extern crate stand_in as std;\n#[prelude_import]\nuse std::prelude::*;\n";
const FEATURE_OF_STD: &str = "#![feature(float_gamma)]";

/// The starts of the items that cannot be compiled here.
const LEFT_OUT: &[&str] = &[
    // They need the crate `rand`, or parts of `std` that have no stand-in.
    "mod random;",
    "pub(crate) fn test_rng(",
    "fn select_nth_unstable(",
    "fn chunks_mut_are_send_and_sync(",
    "fn write_unaligned_drop(",
    "float_test! {\n    name: asinh,",
    "float_test! {\n    name: acosh,",
    "float_test! {\n    name: atanh,",
    "float_test! {\n    name: gamma,",
    "float_test! {\n    name: ln_gamma,",
    // They test the names of their own files, or run only in the compiler.
    "mod location;",
    "mod const_ {",
];

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [modules @ .., root, output] = &arguments[..] else { return Err("expected a root and an output".into()) };
    let (root, mut text) = (Path::new(root), HEADER.to_owned());
    join(root, root.parent().ok_or("the root is no file")?, "", modules, &mut text)?;
    Ok(fs::write(output, text + PRELUDE)?)
}

/// `path` ends in `::`.
fn is_chosen(path: &str, modules: &[String]) -> bool {
    let is_within = |module: &str| path.starts_with(&format!("{module}::"));
    modules.iter().any(|module| module == "*" || is_within(module) || module.starts_with(path))
        && !modules.iter().filter_map(|module| module.strip_prefix('-')).any(is_within)
}

/// The sources are formatted, so a declaration is a line.
fn join(file: &Path, below: &Path, path: &str, modules: &[String], text: &mut String) -> Result<(), Box<dyn Error>> {
    let source = fs::read_to_string(file).map_err(|error| format!("{}: {error}", file.display()))?;
    let (mut rest, mut enclosing) = (source.as_str(), "");
    while let Some((line, after)) = rest.split_once('\n') {
        let is_left_out = LEFT_OUT.iter().any(|start| rest.trim_start_matches(' ').starts_with(start));
        rest = after;
        if line == FEATURE_OF_STD {
            continue;
        }
        let module = line.trim_start().trim_start_matches("pub ").strip_prefix("mod ");
        let Some(name) = module.and_then(|rest| rest.strip_suffix(';')) else {
            enclosing = module.and_then(|rest| rest.strip_suffix(" {")).unwrap_or(enclosing);
            text.extend([if is_left_out { "#[cfg(false)] " } else { "" }, line, "\n"]);
            continue;
        };
        let directory = below.join(if line.starts_with(' ') { enclosing } else { "" }).join(name);
        let inner = format!("{path}{name}::");
        text.extend([line.trim_end_matches(';'), " {\n"]);
        if !is_left_out && is_chosen(&inner, modules) {
            let flat = directory.with_extension("rs");
            join(&if flat.exists() { flat } else { directory.join("mod.rs") }, &directory, &inner, modules, text)?;
        }
        text.push_str("}\n");
    }
    Ok(())
}
