//! Runs a build script as Cargo would, and takes this machine's paths out of what it leaves.

use crate::directives::Directives;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages, real_root};
use crate::stage::{self, SCRIPT_ROOT};
use crate::{Result, unused};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

pub fn run(invocation: &Invocation) -> Result<()> {
    let root = real_root()?;
    let stage = format!("{root}/{}.inputs", invocation.required("directives")?);
    // Without a sandbox, an interrupted run may have left one.
    fs::remove_dir_all(&stage).ok();
    for input in fs::read_to_string(invocation.required("inputs")?)?.lines().map(Path::new) {
        stage::copy(input, &Path::new(&stage).join(input)).map_err(|error| format!("{}: {error}", input.display()))?;
    }
    stage::open_script_root(&stage)?;
    let result = run_in_stage(invocation, &root, &stage);
    fs::remove_dir_all(stage)?;
    result
}

fn run_in_stage(invocation: &Invocation, root: &str, stage: &str) -> Result<()> {
    let out_dir = invocation.required("out-dir")?;
    let rustc = format!("{root}/{}", invocation.required("rustc")?);
    let directory = Path::new(stage).join(invocation.required("directory")?);
    fs::create_dir_all(out_dir)?;
    fs::create_dir_all(&directory)?;

    // The script runs in its package's directory, where the stable root would name the wrong place.
    let mut script = invocation.command(stage)?;
    script.current_dir(&directory).env("OUT_DIR", format!("{root}/{out_dir}")).env("RUSTC", &rustc);
    script.envs(cfg_variables(&rustc, invocation.all("target-flag"))?);
    let dependencies = invocation.all("links").zip(invocation.all("links-directives"));
    for ((links, directives), out_dir) in dependencies.zip(invocation.all("links-out-dir")) {
        fs::create_dir_all(Path::new(stage).join(out_dir))?;
        let directives = Directives::load(directives, stage, out_dir)?;
        for (key, value) in directives.values("metadata").filter_map(|pair| pair.split_once('=')) {
            script.env(variable_name(&format!("DEP_{links}_{key}")), value);
        }
    }

    let output = capture(&mut script)?;
    let unstage = |text: &str| text.replace(stage, root).replace(SCRIPT_ROOT, root);
    let directives = Directives::from_stdout(&unstage(&String::from_utf8_lossy(&output.stdout)));
    if !output.status.success() || directives.values("error").next().is_some() {
        eprint!("{}", unstage(&messages(&output)).replace(&format!("{root}/"), ""));
        return Err(invocation.required("hint")?.into());
    }
    if invocation.optional("show-warnings").is_some() {
        directives.values("warning").for_each(|warning| eprintln!("warning: {warning}"));
    }
    // Cargo's rule: a script that names nothing to watch depends on its whole package.
    let printed = Directives::from_stdout(&String::from_utf8_lossy(&output.stdout));
    let names_nothing = !printed.0.iter().any(|(key, _)| key.starts_with("rerun-if-"));
    let watched = printed.values("rerun-if-changed").chain(names_nothing.then_some(stage));
    unused::list(invocation, Path::new(stage), watched.map(|path| directory.join(path)))?;
    directives.save(invocation.required("directives")?, root, out_dir)?;
    stabilize_paths(Path::new(out_dir), &|text| unstage(text).replace(root, STABLE_ROOT))
}

fn variable_name(name: &str) -> String {
    name.to_uppercase().replace('-', "_")
}

/// The `CARGO_CFG_*` variables of the target that `flags` select.
fn cfg_variables<'a>(rustc: &str, flags: impl Iterator<Item = &'a str>) -> Result<BTreeMap<String, String>> {
    let output = capture(Command::new(rustc).arg("--print=cfg").args(flags).env_clear().env("RUSTC_BOOTSTRAP", "1"))?;
    if !output.status.success() {
        return Err(format!("rustc cannot describe the target:\n{}", messages(&output)).into());
    }
    let mut variables = BTreeMap::<_, String>::new();
    for line in String::from_utf8(output.stdout)?.lines() {
        let (name, value) = line.split_once('=').unwrap_or((line, ""));
        let values = variables.entry(variable_name(&format!("CARGO_CFG_{name}"))).or_default();
        if !values.is_empty() {
            values.push(',');
        }
        values.push_str(value.trim_matches('"'));
    }
    Ok(variables)
}

/// Generated code may name files by absolute path, as in `include_bytes!`, and a link always does.
fn stabilize_paths(directory: &Path, stabilize: &dyn Fn(&str) -> String) -> Result<()> {
    for entry in fs::read_dir(directory)? {
        let path = entry?.path();
        if let (true, Ok(target)) = (path.is_symlink(), path.canonicalize()) {
            fs::remove_file(&path)?;
            stage::copy(&target, &path)?;
        }
        if path.is_dir() {
            stabilize_paths(&path, stabilize)?;
        } else if let Ok(text) = fs::read_to_string(&path)
            && let stable = stabilize(&text)
            && stable != text
        {
            fs::remove_file(&path)?;
            fs::write(&path, stable)?;
        }
    }
    Ok(())
}
