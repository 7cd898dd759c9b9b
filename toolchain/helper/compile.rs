//! Runs rustc with what only execution knows: the working directory, and a build script's output.

use crate::directives::Directives;
use crate::invocation::{Invocation, STABLE_ROOT, capture, messages, real_root};
use crate::worker::end_with_this_process;
use crate::{Result, dump, remedies, rust_gpu};
use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, ExitCode, Output};

pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let scratch = invocation.required("scratch")?;
    fs::create_dir_all(scratch)?;
    let output = match invocation.optional("check-entry-points") {
        Some(object) => rust_gpu::compile_every_entry_point(invocation, object)?,
        None => compile(invocation, &[])?,
    };
    fs::remove_dir_all(scratch)?;

    if invocation.optional("dump-directory").is_some() {
        return dump::survive(invocation, &output);
    }
    eprint!("{}", report(invocation, &output)?);
    Ok(if output.status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// What rustc printed, and after a failure, what to do about it.
pub fn report(invocation: &Invocation, output: &Output) -> Result<String> {
    let mut messages = messages(output).replace(&format!("{}/", real_root()?), "");
    if !output.status.success() {
        for remedy in remedies::for_failure(invocation, &messages) {
            messages += &format!("help: {remedy}\n");
        }
    }
    Ok(messages)
}

pub fn rustc(invocation: &Invocation) -> Result<Command> {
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

pub fn compile(invocation: &Invocation, flags: &[&str]) -> Result<Output> {
    compile_with(invocation, flags, capture)
}

pub fn compile_with(
    invocation: &Invocation,
    flags: &[&str],
    capture: impl FnOnce(&mut Command) -> Result<Output>,
) -> Result<Output> {
    let scratch = invocation.required("scratch")?;
    let dep_info = dep_info_path(invocation)?;
    let loaded_crates = invocation.optional("loaded-crates");
    let mut rustc = rustc(invocation)?;
    rustc.args(["--out-dir", scratch]).args(flags).args(invocation.all("emit").map(|kind| format!("--emit={kind}")));
    if loaded_crates.is_some() {
        rustc.args(["-Zbinary-dep-depinfo", &format!("--emit=dep-info={dep_info}")]);
    }
    let output = capture(end_with_this_process(&mut rustc))?;
    if let Some(path) = loaded_crates.filter(|_| output.status.success()) {
        fs::write(path, crate_ids(&fs::read_to_string(dep_info)?))?;
    }
    Ok(output)
}

pub fn dep_info_path(invocation: &Invocation) -> Result<String> {
    Ok(format!("{}/loaded.d", invocation.required("scratch")?))
}

/// rustc writes an empty rule of Make for each file.
pub fn files_read(dep_info: &str) -> impl Iterator<Item = String> {
    let rules = dep_info.lines().filter(|line| !line.starts_with("# "));
    rules.filter_map(|line| Some(line.strip_suffix(':')?.replace("\\ ", " ")))
}

/// A crate's id is the middle of its metadata file's name, `libID.rmeta`.
fn crate_ids(dep_info: &str) -> String {
    let id = |file: String| Some(file.strip_suffix(".rmeta")?.rsplit('/').next()?.strip_prefix("lib")?.to_owned());
    let ids: BTreeSet<_> = files_read(dep_info).filter_map(id).collect();
    ids.into_iter().map(|id| format!("{id}\n")).collect()
}

#[test]
fn lists_each_loaded_crate_once() {
    let dep_info =
        "x.rmeta: a.rs /o\\ p/liblibm-1f.rmeta\n\na.rs:\n/o\\ p/liblibm-1f.rmeta:\nq/libcore-2.rmeta:\nlibm.so:\n";
    assert_eq!(crate_ids(dep_info), "core-2\nlibm-1f\n");
}
