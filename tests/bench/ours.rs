//! Runs `spirv-ld` as Bazel does, but without Bazel, so that its time stands alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::run;
use support::serde_json::{self, Value};

use crate::measure::{Cost, measure};
use crate::project::Project;

/// The actions that follow rustc when a binary's crate has been edited.
pub struct Link {
    execution_root: PathBuf,
    object: Vec<String>,
    link: Vec<String>,
}

/// Builds some binaries, and leaves on disk all that their links read.
pub fn build(project: &Project, pattern: &str) {
    run(project.bazel("build").args(["--remote_download_all", pattern]));
}

/// The value of `--output=`.
fn output_of(action: &[String]) -> &str {
    action.iter().find_map(|word| word.strip_prefix("--output=")).unwrap()
}

impl Link {
    /// The binary must have been through [`build`].
    pub fn of(project: &Project, label: &str) -> Self {
        let query = format!("mnemonic('ShaderObject|ShaderLink', deps({label}))");
        let graph = run(project.bazel("aquery").args(["--output=jsonproto", "--include_artifacts=false", &query]));
        let graph: Value = serde_json::from_str(&graph).unwrap();
        // Without the helper's part, which ends with `--`.
        let words = |action: &Value| {
            let words: Vec<String> = serde_json::from_value(action["arguments"].clone()).unwrap();
            words.rsplit(|word| word == "--").next().unwrap().to_vec()
        };
        let actions: Vec<_> = graph["actions"].as_array().unwrap().iter().map(words).collect();
        let link = actions.iter().find(|action| action[1] == "link").unwrap().clone();
        let object = actions.iter().find(|action| output_of(action) == link[2]).unwrap().clone();
        Self { execution_root: project.workspace.output_base().join("execroot/_main"), object, link }
    }

    /// Makes the object and links it, into `DIRECTORY/modules` and `DIRECTORY/manifest.json`.
    pub fn run(&self, flags: &[&str], directory: &Path) -> Cost {
        fs::remove_dir_all(directory).unwrap();
        fs::create_dir(directory).unwrap();
        let path = |name| directory.join(name).display().to_string();
        let (mut object, mut link) = (self.object.clone(), self.link.clone());
        object.retain(|word| !word.starts_with("--output="));
        object.push(format!("--output={}", path("crate.spvo")));
        link[2] = path("crate.spvo");
        link.extend([format!("--output={}", path("modules")), format!("--manifest={}", path("manifest.json"))]);
        link.extend(flags.iter().map(|flag| flag.to_string()));
        self.execute(&object).followed_by(self.execute(&link))
    }

    fn execute(&self, words: &[String]) -> Cost {
        measure(Command::new(self.execution_root.join(&words[0])).args(&words[1..]).current_dir(&self.execution_root)).0
    }

    /// The objects of all crates but the binary's own.
    pub fn dependencies(&self) -> Vec<PathBuf> {
        let objects = self.link[3..].iter().filter(|word| word.ends_with(".spvo"));
        objects.map(|word| self.execution_root.join(word.trim_start_matches("--library="))).collect()
    }
}
