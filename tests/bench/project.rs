//! The shaders that are measured, as one tree that both Bazel and cargo build. It stays in the user's cache, so
//! that a second run finds its dependencies built.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use support::bazel::Workspace;
use support::serde_json::{self, Value};
use support::{path_from_env, read, read_text, run};

/// A crate whose entry points are linked.
#[derive(Clone, Copy)]
pub struct Shaders {
    /// A cargo workspace, and a Bazel package.
    pub directory: &'static str,
    /// A cargo package, and a `shader_binary`.
    pub name: &'static str,
}

pub const SMALL: Shaders = Shaders { directory: "own", name: "small" };
pub const KERNELS: Shaders = Shaders { directory: "own", name: "kernels" };
pub const INFERI: Shaders = Shaders { directory: "inferi", name: "inferi-shaders" };
pub const NEXUS: Shaders = Shaders { directory: "nexus", name: "nexus_rbd_shaders3d" };

pub const SMALL_SOURCE: &str = include_str!("shaders/small.rs");

impl Shaders {
    pub fn label(self) -> String {
        format!("//{}:{}", self.directory, self.name)
    }
}

/// The names of the copies of `small` that make up the row `many`.
pub fn many() -> impl Iterator<Item = String> {
    (0..100).map(|index| format!("many{index}"))
}

pub struct Project {
    pub workspace: Workspace,
    _lock: File,
}

/// Installs a part of the toolchain if need be, and returns its directory.
pub fn component(name: &str) -> PathBuf {
    run(Command::new(checkout().join("toolchain/setup/install")).arg(name).stderr(Stdio::inherit())).trim().into()
}

fn checkout() -> PathBuf {
    path_from_env("BUILD_WORKSPACE_DIRECTORY")
}

impl Project {
    pub fn lay_out() -> Self {
        let directory = component("host").with_file_name("bench");
        let lock = File::create(directory.with_extension("lock")).unwrap();
        lock.try_lock().expect("another run of the benchmark is under way");
        fs::remove_dir_all(directory.join("rules_rust_gpu")).ok();
        let mut workspace = Workspace::create(&directory, "workspace");
        // With Bazel's default JIT, and for long enough to outlast the reference's turn.
        workspace.server_options = &["--max_idle_secs=1800"];
        let project = Self { workspace, _lock: lock };
        project.add_own_shaders();
        let sets = [INFERI, NEXUS].map(|shaders| project.add_published(shaders));
        project.workspace.set_module(&sets.concat());
        project.make_editable(NEXUS);
        project
    }

    /// A Bazel command under `-c opt`.
    pub fn bazel(&self, command: &str) -> Command {
        let mut bazel = self.workspace.bazelw();
        bazel.args([command, "--compilation_mode=opt"]);
        bazel
    }

    /// An empty directory.
    pub fn scratch(&self, name: &str) -> PathBuf {
        let directory = self.workspace.directory.join("scratch").join(name);
        fs::remove_dir_all(&directory).ok();
        fs::create_dir_all(&directory).unwrap();
        directory
    }

    fn add_own_shaders(&self) {
        let defaults = checkout().join("toolchain/default_crates");
        let manifest = read_text(defaults.join("Cargo.toml"));
        let dependencies = &manifest[manifest.find("[dependencies]").unwrap()..manifest.find("[workspace]").unwrap()];
        let mut crates: Vec<_> = many().map(|name| (name, SMALL_SOURCE)).collect();
        crates.extend([(SMALL.name.into(), SMALL_SOURCE), (KERNELS.name.into(), include_str!("shaders/kernels.rs"))]);
        let mut targets = String::from("DEPS = STD + ['@rules_rust_gpu//toolchain:glam']\n");
        for (name, source) in &crates {
            let package = format!("[package]\nname = '{name}'\nedition = '2024'\n");
            let library = "[lib]\npath = 'lib.rs'\ncrate-type = ['dylib']\n";
            self.workspace.write(&format!("own/{name}/Cargo.toml"), [&package, library, dependencies].concat());
            self.workspace.write(&format!("own/{name}/lib.rs"), source);
            targets += &format!("shader_binary(name = '{name}', srcs = ['{name}/lib.rs'], deps = DEPS)\n");
        }
        self.workspace.set_package("own", &targets);
        self.workspace.write("own/Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['*']\n");
        // Cargo adds the members to the lock file, and keeps its versions.
        self.workspace.write("own/Cargo.lock", read(defaults.join("Cargo.lock")));
    }

    /// Returns its lines of `MODULE.bazel`.
    fn add_published(&self, Shaders { directory, name }: Shaders) -> String {
        for file in ["Cargo.toml", "Cargo.lock", "lib.rs"] {
            let path = format!("{directory}/{file}");
            self.workspace.write(&path, read(checkout().join("tests/crates").join(&path)));
        }
        let target = format!("shader_binary(name = '{name}', multimodule = True, deps = ['@{directory}//:{name}'])\n");
        self.workspace.set_package(directory, &target);
        let files = format!("manifest = '//{directory}:Cargo.toml', lockfile = '//{directory}:Cargo.lock'");
        format!("crates.from_cargo(name = '{directory}', {files})\nuse_repo(crates, '{directory}')\n")
    }

    /// Replaces a published crate with a copy of it, in `DIRECTORY/source`.
    fn make_editable(&self, Shaders { directory, name }: Shaders) {
        let metadata = run(self.workspace.cargo(directory).args(["metadata", "--format-version=1", "--locked"]));
        let key = format!("{{\"name\":\"{name}\",\"version\":");
        // The whole is megabytes, and parsing it would raise the floor of `Cost::peak_bytes`.
        let mut rest = serde_json::Deserializer::from_str(&metadata[metadata.find(&key).unwrap()..]).into_iter();
        let package: Value = rest.next().unwrap().unwrap();
        let published = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
        for file in run(Command::new("find").arg(published).args(["-type", "f", "-printf", "%P\n"])).lines() {
            self.workspace.write(&format!("{directory}/source/{file}"), read(published.join(file)));
        }

        let patch = format!("[patch.crates-io]\n{name}.path = 'source'\n[workspace]\nexclude = ['source']");
        self.workspace.replace(&format!("{directory}/Cargo.toml"), "[workspace]", &patch);
        let lock = format!("{directory}/Cargo.lock");
        let text = read_text(self.workspace.root.join(&lock));
        let entry = &text[text.find(&format!("name = \"{name}\"")).unwrap()..];
        let lines: Vec<_> = entry.lines().take(4).collect();
        self.workspace.replace(&lock, &lines.join("\n"), &lines[..2].join("\n"));
    }
}
