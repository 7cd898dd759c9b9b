//! What a build script tells Cargo, kept between actions as lines of `KEY=VALUE`.

use crate::Result;
use crate::invocation::STABLE_ROOT;
use std::process::Command;

/// Stands for the script's output directory, whose path depends on the action that reads it.
pub const OUT_DIR: &str = "${OUT_DIR}";

pub struct Directives(pub Vec<(String, String)>);

impl Directives {
    pub fn load(path: &str, root: &str, out_dir: &str) -> Result<Self> {
        let text = std::fs::read_to_string(path)?;
        let text = text.replace(STABLE_ROOT, root).replace(OUT_DIR, &format!("{root}/{out_dir}"));
        let lines = text.lines().filter_map(|line| line.split_once('='));
        Ok(Self(lines.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()))
    }

    pub fn values(&self, key: &'static str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |directive| directive.0 == key).map(|directive| directive.1.as_str())
    }

    pub fn apply_to_rustc(&self, rustc: &mut Command) {
        rustc.args(self.values("rustc-cfg").map(|cfg| format!("--cfg={cfg}")));
        rustc.args(self.values("rustc-link-lib").map(|library| format!("-l{library}")));
        rustc.args(self.values("rustc-link-search").map(|directory| format!("-L{directory}")));
        rustc.args(self.values("rustc-flags").flat_map(str::split_whitespace));
        rustc.envs(self.values("rustc-env").filter_map(|variable| variable.split_once('=')));
    }
}
