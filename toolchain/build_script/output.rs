//! From what a script prints to the file that other actions read.

use crate::Result;
use crate::directives::{Directives, OUT_DIR};
use crate::invocation::STABLE_ROOT;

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
