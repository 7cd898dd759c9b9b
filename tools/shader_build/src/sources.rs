//! Finds the files that a user could edit to change some targets.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::bazel::{Bazel, PLAIN, capture};
use crate::{Result, messages};

pub struct Sources {
    /// With links followed. A source that a BUILD file names is here even if it does not exist.
    pub files: BTreeSet<PathBuf>,
    /// Why some may be missing. The files that Bazel blames are then among those listed.
    pub trouble: Option<String>,
}

impl Bazel {
    /// The sources of the targets and their dependencies, their BUILD and `.bzl` files, and the workspace's settings.
    pub fn sources(&self, targets: &[&str]) -> Result<Sources> {
        let mut query = self.command();
        query.arg("query").args(PLAIN).args([
            "--keep_going",
            "--noimplicit_deps",
            "--consistent_labels",
            "--output=label",
        ]);
        let output = capture(query.arg(expression(targets)?))?;
        let (labels, messages) = (String::from_utf8(output.stdout)?, String::from_utf8_lossy(&output.stderr));

        let mut files: Vec<_> = labels.lines().filter_map(|label| self.path_of(label)).collect();
        files.extend(messages::blamed_files(&messages).map(|file| self.root.join(file)));
        let trouble = (!output.status.success()).then(|| messages::errors(&messages, output.status));
        if files.is_empty() {
            return Err(trouble.unwrap_or_else(|| format!("`{}` names no target", targets.join(" "))).into());
        }
        files.extend(self.settings());
        let files = files.iter().map(|file| follow_links(file));
        let is_editable = |file: &PathBuf| !self.own_directories.iter().any(|directory| file.starts_with(directory));
        Ok(Sources { files: files.filter(is_editable).collect(), trouble })
    }

    /// For `@@REPOSITORY//PACKAGE:NAME`, or a label of the main repository.
    fn path_of(&self, label: &str) -> Option<PathBuf> {
        let (repository, rest) = label.split_once("//").or_else(|| label.starts_with(':').then_some(("", label)))?;
        let (package, name) = rest.split_once(':')?;
        let root = match repository.trim_start_matches('@') {
            "" => self.root.clone(),
            repository => self.output_base.join("external").join(repository),
        };
        Some(root.join(package).join(name))
    }

    /// `MODULE.bazel`, `.bazelrc` and the files that they name, such as a `Cargo.lock`. No query lists these.
    fn settings(&self) -> BTreeSet<PathBuf> {
        let mut found = BTreeSet::new();
        let mut pending = ["MODULE.bazel", ".bazelrc", ".bazelversion"].map(|name| self.root.join(name)).to_vec();
        while let Some(file) = pending.pop() {
            if !file.is_file() || !found.insert(follow_links(&file)) {
                continue;
            }
            let (name, text) = (file.to_string_lossy(), fs::read_to_string(&file).unwrap_or_default());
            if name.ends_with("MODULE.bazel") {
                pending.extend(text.split(['"', '\'']).filter_map(|string| self.path_of(string)));
            } else if name.ends_with("Cargo.lock") {
                pending.extend(["Cargo.toml", ".cargo/config.toml"].map(|name| file.with_file_name(name)));
            } else if name.ends_with("rc") {
                let imports = text.lines().filter_map(|line| line.split_once("%workspace%/"));
                pending.extend(imports.map(|(_, path)| self.root.join(path.trim_end_matches([' ', '"', '\'']))));
            }
        }
        found
    }
}

/// A label as one word of the query language, which has no escapes.
pub(crate) fn quote(label: &str) -> Result<String> {
    match ['"', '\''].into_iter().find(|&quote| !label.contains(quote)) {
        Some(quote) => Ok(format!("{quote}{label}{quote}")),
        None => Err(format!("Bazel cannot query `{label}`, which has both kinds of quote").into()),
    }
}

fn expression(targets: &[&str]) -> Result<String> {
    let set = targets.iter().map(|target| quote(target)).collect::<Result<Vec<_>>>()?.join(" ");
    Ok(format!(
        "let named = set({set}) in let all = deps($named + tests($named)) in kind('source file', $all) + buildfiles($all)"
    ))
}

/// Like `canonicalize`, but the end of the path need not exist.
fn follow_links(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => follow_links(parent).join(name),
        _ => path.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_stays_one_word_of_the_query() {
        assert!(expression(&["//a:b) + (c", "//a:\"b\""]).unwrap().contains(r#"set("//a:b) + (c" '//a:"b"')"#));
        assert!(expression(&["//a:'\""]).unwrap_err().to_string().contains("both kinds of quote"));
    }
}
