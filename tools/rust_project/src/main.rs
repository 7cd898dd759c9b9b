//! Writes `rust-project.json`, from a template whose paths are relative to this program's runfiles.
//!
//! An editor has to see the files themselves, so each path is followed through Bazel's links.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use shader_manifest::{read_json, read_text, write_file};

fn main() -> Result<()> {
    let template = env::var_os("RUST_PROJECT_TEMPLATE").context("run this through a shader_rust_project target")?;
    let workspace = env::var_os("BUILD_WORKSPACE_DIRECTORY").context("run this with `bazel run`")?;
    let mut project: Value = read_json(Path::new(&template))?;
    resolve(&mut project)?;
    for krate in project["crates"].as_array_mut().context("the template has no crates")? {
        if let Some(directives) = krate.as_object_mut().and_then(|krate| krate.remove("directives")) {
            apply_directives(krate, &read_text(Path::new(directives.as_str().unwrap_or_default()))?);
        }
    }
    let output = PathBuf::from(workspace).join("rust-project.json");
    write_file(&output, format!("{project:#}\n"))?;
    println!("wrote {}", output.display());
    Ok(())
}

/// Replaces each `{"runfile": PATH, "up": N}` with the real path of that file's Nth ancestor.
fn resolve(value: &mut Value) -> Result<()> {
    if let Some(runfile) = value.get("runfile").and_then(Value::as_str) {
        let real = Path::new(runfile).canonicalize().with_context(|| format!("cannot find {runfile}"))?;
        *value = json!(real.ancestors().nth(value["up"].as_u64().unwrap_or(0) as usize).and_then(Path::to_str));
        return Ok(());
    }
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(resolve),
        Value::Object(fields) => fields.values_mut().try_for_each(resolve),
        _ => Ok(()),
    }
}

/// Adds the cfgs and variables that the crate's build script printed.
fn apply_directives(krate: &mut Value, directives: &str) {
    for (directive, argument) in directives.lines().filter_map(|line| line.split_once('=')) {
        match (directive.rsplit(':').next(), krate["cfg"].as_array_mut(), argument.split_once('=')) {
            (Some("rustc-cfg"), Some(cfg), _) => cfg.push(json!(argument)),
            (Some("rustc-env"), _, Some((name, value))) => krate["env"][name] = json!(value),
            _ => {}
        }
    }
}
