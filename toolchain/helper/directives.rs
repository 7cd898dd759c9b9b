//! What a build script tells Cargo, kept between actions as lines of `KEY=VALUE`.

use crate::Result;
use crate::invocation::STABLE_ROOT;
use std::process::Command;

/// Stands for the script's output directory, whose path depends on the action that reads it.
const OUT_DIR: &str = "${OUT_DIR}";

pub struct Directives(Vec<(String, String)>);

impl Directives {
    /// Reads a script's standard output. In the old one-colon syntax, any unknown key is metadata.
    pub fn from_stdout(stdout: &str) -> Self {
        let parse = |line: &str| {
            let directive = line.trim().strip_prefix("cargo:")?;
            let (key, value) = directive.trim_start_matches(':').split_once('=')?;
            let known = directive.starts_with(':') || key == "warning" || key.starts_with("rustc-");
            Some(match known || key.starts_with("rerun-if-") {
                true => (key.to_owned(), value.to_owned()),
                false => ("metadata".to_owned(), directive.to_owned()),
            })
        };
        Self(stdout.lines().filter_map(parse).collect())
    }

    pub fn save(&self, path: &str, root: &str, out_dir: &str) -> Result<()> {
        let kept = self.0.iter().filter(|(key, _)| key == "metadata" || key.starts_with("rustc-"));
        let text: String = kept.map(|(key, value)| format!("{key}={value}\n")).collect();
        Ok(std::fs::write(path, text.replace(&format!("{root}/{out_dir}"), OUT_DIR).replace(root, STABLE_ROOT))?)
    }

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_both_syntaxes() {
        let directives = Directives::from_stdout(
            "noise\ncargo:rustc-cfg=a\r\ncargo::rustc-cfg=b=\"c\"\ncargo:root=/x\ncargo::metadata=k=v\ncargo:rerun-if-changed=f",
        );
        assert_eq!(directives.values("rustc-cfg").collect::<Vec<_>>(), ["a", "b=\"c\""]);
        assert_eq!(directives.values("metadata").collect::<Vec<_>>(), ["root=/x", "k=v"]);
    }
}
