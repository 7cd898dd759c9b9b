//! Tests that run Bazel in a scratch module. Each has packages of its own there.

mod cargo_builds;
mod cargo_members;
mod cargo_mistakes;
mod cargo_sources;
mod cargo_workspace;
mod errors;
mod failure_dumps;
mod flags;
mod incremental;
mod local_config;
mod official_rust;
mod setup;
mod write_back;

/// A compute shader, `main`, whose body sees `data: &mut [u32]`.
fn shader(items: &str, body: &str) -> String {
    format!(
        "#![no_std]\n{items}\n#[spirv_std::spirv(compute(threads(1)))]\n\
         pub fn main(#[spirv(storage_buffer, descriptor_set = 0, binding = 0)] data: &mut [u32]) {{\n    {body}\n}}\n"
    )
}

fn manifest(name: &str, version: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n\n{rest}\n")
}

/// Makes a crate set of the Cargo workspace in `directory`, under the same name.
fn crate_set(directory: &str, attributes: &str) -> String {
    format!(
        "crates.from_cargo(name = '{directory}', manifest = '//{directory}:Cargo.toml', \
         lockfile = '//{directory}:Cargo.lock', {attributes})\nuse_repo(crates, '{directory}')\n"
    )
}

/// Locks the Cargo workspace in `directory`, and makes it the module's one crate set.
fn adopt(workspace: &support::bazel::Workspace, directory: &str) {
    support::run(workspace.cargo(directory).arg("generate-lockfile"));
    workspace.set_package(directory, "");
    workspace.set_module(&crate_set(directory, ""));
}

/// Writes an empty `no_std` package. `rest` starts within its `[dependencies]`.
fn package(workspace: &support::bazel::Workspace, directory: &str, name: &str, version: &str, rest: &str) {
    workspace.write(&format!("{directory}/Cargo.toml"), manifest(name, version, &format!("[dependencies]\n{rest}")));
    workspace.write(&format!("{directory}/src/lib.rs"), "#![no_std]\n");
}
