//! Builds shaders as rust-gpu's `spirv-builder` does: cargo, with `rustc_codegen_spirv` as it ships.

use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use support::read;
use support::serde_json::{self, Value};

use crate::measure::{Cost, measure};
use crate::project::{Project, Shaders, component};

const TARGET: &str = "spirv-unknown-vulkan1.2";

const RUSTFLAGS: &str = "-Csymbol-mangling-version=v0 -Zcrate-attr=feature(register_tool) \
    -Zcrate-attr=register_tool(rust_gpu) -Coverflow-checks=off -Cdebug-assertions=off -Zinline-mir=off \
    -Zmir-enable-passes=-GVN -Zshare-generics=off";

pub struct Reference<'a> {
    project: &'a Project,
    target_directory: PathBuf,
    target_spec: PathBuf,
    variables: Vec<(&'static str, PathBuf)>,
    links: Cell<u32>,
}

pub struct Linked {
    /// The time is that of rustc's `link_crate` pass. The memory is rustc's.
    pub cost: Cost,
    pub spirv_opt_seconds: f64,
}

impl<'a> Reference<'a> {
    pub fn install(project: &'a Project) -> Self {
        let directory = &project.workspace.directory;
        // Cargo rebuilds all if rustc's path changes, and the runfiles' path depends on the checkout.
        fs::remove_file(directory.join("rustc")).ok();
        fs::copy("tests/bench/rustc", directory.join("rustc")).unwrap();
        let variables = vec![
            ("RUSTC", directory.join("rustc")),
            ("BENCH_REFERENCE", component("reference")),
            ("BENCH_FRONT_END", component("front-end")),
            ("BENCH_HOST_RUSTC", project.workspace.rules.join("toolchain/setup/rustc")),
            ("SETUP_HOST", component("host")),
            ("SETUP_WORK", directory.clone()),
            ("SETUP_TRIPLE", "x86_64-unknown-linux-gnu".into()),
        ];
        let target_spec = write_target_spec(project);
        Self { project, target_directory: directory.join("target"), target_spec, variables, links: Cell::new(0) }
    }

    /// A cargo command for SPIR-V, in a directory of the project.
    pub fn cargo(&self, directory: &str, command: &str) -> Command {
        let mut cargo = self.project.workspace.cargo(directory);
        cargo.args([command, "--release", "--lib", "--target"]).arg(&self.target_spec);
        cargo.args(["-Zbuild-std=core", "-Zbuild-std-features=compiler-builtins-mem", "-Zjson-target-spec"]);
        cargo.arg("--target-dir").arg(&self.target_directory).envs(self.variables.iter().cloned());
        cargo.env("RUSTFLAGS", RUSTFLAGS).env("RUST_MIN_STACK", (64 << 20).to_string());
        cargo.env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1");
        cargo
    }

    /// Compiles and links a crate, if it has changed. Flags for rustc may follow.
    pub fn build(&self, shaders: Shaders, flags: &[&str]) -> Command {
        let mut cargo = self.cargo(shaders.directory, "rustc");
        cargo.args(["--package", shaders.name, "--crate-type=dylib", "--", "-Awarnings"]);
        cargo.args(flags.iter().map(|flag| format!("-Cllvm-args={flag}")));
        cargo
    }

    pub fn link(&self, shaders: Shaders, flags: &[&str]) -> Linked {
        // A flag that cargo has not seen makes it run rustc again.
        let fresh = format!("--cfg=link_{}_{}", std::process::id(), self.links.replace(self.links.get() + 1));
        let (cost, log) =
            measure(self.build(shaders, flags).args(["-Ztime-passes", "-Ztime-passes-format=json", &fresh]));
        let passes = log.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("time: ")?).ok());
        let passes: Vec<_> = passes.collect();
        let seconds = |name: &'static str| {
            passes.iter().filter(move |pass| pass["pass"] == name).map(|pass| pass["time"].as_f64().unwrap())
        };
        // The backend's pass of this name ends first, within rustc's.
        let link = seconds("link_crate").next().unwrap();
        Linked { cost: Cost { seconds: link, ..cost }, spirv_opt_seconds: seconds("link_spirv_opt").sum() }
    }

    /// The size of the SPIR-V in the rlibs that a crate depends on, which holds their source text.
    pub fn dependency_bytes(&self, shaders: Shaders) -> f64 {
        let mut cargo = self.cargo(shaders.directory, "build");
        let messages = support::run(cargo.args(["--package", shaders.name, "--message-format=json"]));
        let messages = messages.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        let files = messages.filter_map(|message| Some(PathBuf::from(message["filenames"][0].as_str()?)));
        let is_library = |file: &PathBuf| {
            file.starts_with(self.target_directory.join(TARGET)) && file.extension() == Some("rlib".as_ref())
        };
        files.filter(is_library).map(|file| spirv_bytes(&read(file)) as f64).sum()
    }

    /// Copies a crate's last modules to `DIRECTORY/modules`, named as `spirv-ld` names them.
    pub fn save_modules(&self, shaders: Shaders, directory: &Path) {
        let name = shaders.name.replace('-', "_") + ".spv.json";
        let result = read(self.target_directory.join(TARGET).join("release").join(name));
        let modules = directory.join("modules");
        match &serde_json::from_slice::<Value>(&result).unwrap()["module"] {
            Value::Object(files) => {
                fs::create_dir(&modules).unwrap();
                for (entry_point, file) in files {
                    fs::copy(file.as_str().unwrap(), modules.join(entry_point.replace("::", "-") + ".spv")).unwrap();
                }
            }
            file => _ = fs::copy(file.as_str().unwrap(), modules).unwrap(),
        }
    }
}

/// The size of the modules in an `ar` archive.
fn spirv_bytes(archive: &[u8]) -> usize {
    const SPIRV_MAGIC: [u8; 4] = 0x0723_0203_u32.to_le_bytes();
    let (mut rest, mut total) = (archive.strip_prefix(b"!<arch>\n").unwrap(), 0);
    while let Some((header, body)) = rest.split_at_checked(60) {
        let size: usize = str::from_utf8(&header[48..58]).unwrap().trim().parse().unwrap();
        total += if body.starts_with(&SPIRV_MAGIC) { size } else { 0 };
        rest = &body[size.next_multiple_of(2)..];
    }
    total
}

/// Copies the rules' specification of the target, which is the only one that rust-gpu's front end accepts.
fn write_target_spec(project: &Project) -> PathBuf {
    let query = format!("outputs('.*/{TARGET}.json', deps({}))", crate::project::SMALL.label());
    let flags = ["--@rules_rust_gpu//rules:front_end=rust-gpu", "--output=jsonproto", "--include_file_write_contents"];
    let graph = support::run(project.bazel("aquery").args(flags).arg(query));
    let graph: Value = serde_json::from_str(&graph).unwrap();
    let name = format!("{TARGET}.json");
    project.workspace.write(&name, graph["actions"][0]["fileContents"].as_str().unwrap());
    project.workspace.root.join(name)
}
