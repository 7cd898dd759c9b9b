//! Looks at linked modules with SPIRV-Tools' own programs.

use crate::{path_from_env, read, run};
use std::path::{Path, PathBuf};
use std::process::Command;

pub fn disassemble(module: impl AsRef<Path>) -> String {
    run(Command::new(path_from_env("SPIRV_DIS")).args(["--raw-id", "--no-indent"]).arg(module.as_ref()))
}

/// What `spirv-val` has against a module, if anything.
pub fn validate(module: impl AsRef<Path>, target_env: &str) -> Result<(), String> {
    let mut command = Command::new(path_from_env("SPIRV_VAL"));
    let output = command.args(["--target-env", target_env]).arg(module.as_ref()).output().unwrap();
    match output.status.success() {
        true => Ok(()),
        false => Err(format!("{}: {}", module.as_ref().display(), String::from_utf8_lossy(&output.stderr))),
    }
}

pub fn spirv_ld() -> Command {
    Command::new(path_from_env("SPIRV_LD"))
}

pub struct EntryPoint {
    pub name: String,
    pub module: PathBuf,
}

/// The entry points in a manifest, sorted by name.
pub fn entry_points(manifest: impl AsRef<Path>) -> Vec<EntryPoint> {
    let json: serde_json::Value = serde_json::from_slice(&read(&manifest)).unwrap();
    let entry_point = |entry: &serde_json::Value| EntryPoint {
        name: entry["name"].as_str().unwrap().to_owned(),
        module: manifest.as_ref().with_file_name(entry["file"].as_str().unwrap()),
    };
    let mut found: Vec<_> = json["entry_points"].as_array().unwrap().iter().map(entry_point).collect();
    found.sort_by(|a, b| a.name.cmp(&b.name));
    found
}

pub fn entry_point_names(manifest: impl AsRef<Path>) -> Vec<String> {
    entry_points(manifest).into_iter().map(|entry| entry.name).collect()
}

/// A module's instructions, each with its first word.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = &[u32]> {
    let mut rest = &module[5..];
    std::iter::from_fn(move || rest.split_off(..(rest.first()? >> 16) as usize))
}

/// The string that starts at the first of these words.
pub fn string(words: &[u32]) -> String {
    String::from_utf8(words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect()).unwrap()
}

/// The module without the instructions of `NonSemantic.Shader.DebugInfo.100`, which `rspirv` cannot load.
pub fn without_debug_info(module: &[u32]) -> Vec<u32> {
    const IMPORT: u16 = 11;
    const EXTENDED: u16 = 12;
    let is_set = |inst: &&[u32]| inst[0] as u16 == IMPORT && string(&inst[2..]) == "NonSemantic.Shader.DebugInfo.100";
    let set = instructions(module).find(is_set).map(|import| import[1]);
    let kept = instructions(module).filter(|inst| inst[0] as u16 != EXTENDED || Some(inst[3]) != set);
    module[..5].iter().chain(kept.flatten()).copied().collect()
}
