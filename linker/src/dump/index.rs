//! `spirv-ld dump-index`: one page that links a target's dumps, in the order of the stages.

use crate::diagnostic::{Diagnostic, Result};
use crate::files;
use crate::report::html::{escape, link, page};
use std::path::{Path, PathBuf};

const STAGES: [&str; 17] = [
    "mir",
    "module_on_panic",
    "pre_link",
    "dce",
    "zombies",
    "all_zombies",
    "post_merge",
    "pre_inline",
    "specializer_log",
    "specializer_instances",
    "post_inline",
    "post_split",
    "spirt_passes",
    "spirt",
    "post_link",
    "disassembly",
    "timings",
];

/// Longer lists start folded.
const UNFOLDED_FILES: usize = 12;

#[derive(clap::Args)]
pub struct IndexOptions {
    /// The page
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Its heading
    #[arg(long, value_name = "TEXT", default_value = "Dumps")]
    title: String,
    /// A kind of dump, and the directory that holds it
    #[arg(value_name = "KIND=DIR", value_parser = parse_stage)]
    stages: Vec<(String, PathBuf)>,
}

fn parse_stage(pair: &str) -> Result<(String, PathBuf), &'static str> {
    pair.split_once('=').map(|(kind, directory)| (kind.into(), directory.into())).ok_or("expected KIND=DIR")
}

impl IndexOptions {
    pub fn run(mut self) -> Result<String> {
        self.stages.sort_by_key(|(kind, _)| STAGES.iter().position(|stage| stage == kind).unwrap_or(STAGES.len()));
        let mut body = String::new();
        let mut error = None;
        for (kind, directory) in &self.stages {
            let listed = list(directory).map_err(|cause| Diagnostic::unreadable(directory, cause))?;
            error = error.or_else(|| std::fs::read_to_string(directory.join("error.txt")).ok());
            // The timings differ from run to run, and the page must not.
            let size = |bytes: u64| if kind == "timings" { String::new() } else { format!("{bytes} bytes") };
            let row = |(path, bytes): &(PathBuf, u64)| {
                let target = files::relative(path, self.output.parent().unwrap_or(&self.output));
                let name = path.strip_prefix(directory).unwrap_or(path);
                format!(
                    "<tr><td>{}<td class=size>{}\n",
                    link(&target.to_string_lossy(), &name.to_string_lossy()),
                    size(*bytes)
                )
            };
            body += &format!(
                "<details{}><summary><b>{}</b> <span class=size>{}</span></summary>\n<table>\n{}</table></details>\n",
                if listed.len() <= UNFOLDED_FILES { " open" } else { "" },
                escape(kind),
                size(listed.iter().map(|file| file.1).sum()),
                listed.iter().map(row).collect::<String>(),
            );
        }
        let error =
            error.map(|text| format!("<h2>The build failed</h2><pre>{}</pre>\n", escape(&text))).unwrap_or_default();
        let style =
            "table{margin:.3em 0 .8em 1.2em}td{padding-right:2em}.size{opacity:.65;text-align:right}pre{overflow:auto}";
        files::write(&self.output, page(&self.title, style, &(error + &body)).as_bytes())?;
        Ok(String::new())
    }
}

/// Every file below a directory, in order, with its size.
fn list(root: &Path) -> std::io::Result<Vec<(PathBuf, u64)>> {
    // Bazel does not bring an empty directory into a sandbox.
    let mut directories: Vec<_> = root.exists().then(|| root.to_path_buf()).into_iter().collect();
    let mut files = Vec::new();
    while let Some(directory) = directories.pop() {
        for entry in std::fs::read_dir(directory)? {
            let path = entry?.path();
            let found = std::fs::metadata(&path)?;
            if found.is_dir() { directories.push(path) } else { files.push((path, found.len())) }
        }
    }
    files.sort();
    Ok(files)
}
