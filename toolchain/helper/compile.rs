//! Runs rustc with what only execution knows: the working directory, and a build script's output.

use crate::directives::Directives;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages, real_root};
use crate::{Result, dump, entry_points, metadata, remedies};
use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, ExitCode, Output};

pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let scratch = invocation.required("scratch")?;
    fs::create_dir_all(scratch)?;
    let output = match invocation.optional("check-entry-points") {
        Some(object) => compile_every_entry_point(invocation, object)?,
        None => compile(invocation, &[])?,
    };
    fs::remove_dir_all(scratch)?;

    if invocation.optional("dump-directory").is_some() {
        return dump::survive(invocation, &output);
    }
    let messages = messages(&output).replace(&format!("{}/", real_root()?), "");
    eprint!("{messages}");
    if output.status.success() {
        return Ok(ExitCode::SUCCESS);
    }
    for remedy in remedies::for_failure(invocation, &messages) {
        eprintln!("help: {remedy}");
    }
    Ok(ExitCode::FAILURE)
}

fn rustc(invocation: &Invocation) -> Result<Command> {
    let mut rustc = invocation.command(STABLE_ROOT)?;
    // The last match wins.
    rustc.args([&real_root()?, STABLE_ROOT].map(|prefix| format!("--remap-path-prefix={prefix}=")));
    for mapping in invocation.all("remap") {
        rustc.args([&format!("{STABLE_ROOT}/"), ""].map(|prefix| format!("--remap-path-prefix={prefix}{mapping}")));
    }
    if let Some(out_dir) = invocation.optional("out-dir") {
        rustc.env("OUT_DIR", format!("{STABLE_ROOT}/{out_dir}"));
        Directives::load(invocation.required("directives")?, STABLE_ROOT, out_dir)?.apply_to_rustc(&mut rustc);
    }
    Ok(rustc)
}

fn compile(invocation: &Invocation, flags: &[&str]) -> Result<Output> {
    let scratch = invocation.required("scratch")?;
    let dep_info = format!("{scratch}/loaded.d");
    let loaded_crates = invocation.optional("loaded-crates");
    let mut rustc = rustc(invocation)?;
    rustc.args(["--out-dir", scratch]).args(flags).args(invocation.all("emit").map(|kind| format!("--emit={kind}")));
    if loaded_crates.is_some() {
        rustc.args(["-Zbinary-dep-depinfo", &format!("--emit=dep-info={dep_info}")]);
    }
    let output = capture(&mut rustc)?;
    if let Some(path) = loaded_crates.filter(|_| output.status.success()) {
        fs::write(path, crate_ids(&fs::read_to_string(dep_info)?))?;
    }
    Ok(output)
}

fn compile_every_entry_point(invocation: &Invocation, object: &str) -> Result<Output> {
    let mut output = compile(invocation, &[])?;
    if !output.status.success() {
        return Ok(output);
    }
    let generated = || fs::read(object).map(|module| entry_points::generated(&module));
    let metadata = invocation.all("emit").find_map(|kind| kind.strip_prefix("metadata=")).map(fs::read).transpose()?;
    if metadata.and_then(|metadata| metadata::most_entry_points(&metadata)) == Some(generated()?) {
        return Ok(output);
    }

    let expansion = capture(rustc(invocation)?.arg("-Zunpretty=expanded"))?;
    let declared = entry_points::declared(&String::from_utf8_lossy(&expansion.stdout));
    let missing = || generated().map(|generated| declared.saturating_sub(generated));
    if !expansion.status.success() || missing()? > 0 {
        output = compile(invocation, &["-Clink-dead-code"])?;
        if output.status.success() && missing()? > 0 {
            let warning = format!(
                "warning: rustc generated no code for {} of this crate's {declared} entry points. \
                 An entry point cannot be generic.\n",
                missing()?
            );
            output.stderr.extend(warning.bytes());
        }
    }
    Ok(output)
}

/// A crate's id is the middle of its metadata file's name, `libID.rmeta`.
fn crate_ids(dep_info: &str) -> String {
    let files = dep_info.lines().filter_map(|line| line.strip_suffix(".rmeta:")?.rsplit('/').next());
    let ids: BTreeSet<_> = files.filter_map(|file| file.strip_prefix("lib")).collect();
    ids.into_iter().map(|id| format!("{id}\n")).collect()
}

#[test]
fn lists_each_loaded_crate_once() {
    let dep_info =
        "x.rmeta: a.rs /o\\ p/liblibm-1f.rmeta\n\na.rs:\n/o\\ p/liblibm-1f.rmeta:\nq/libcore-2.rmeta:\nlibm.so:\n";
    assert_eq!(crate_ids(dep_info), "core-2\nlibm-1f\n");
}
