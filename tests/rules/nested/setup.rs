//! `toolchain/setup/install`, on recipes made for the purpose and a cache of their own.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use support::bazel::Workspace;
use support::{assert_mentions, read_text, run};

/// Installs a recipe's file, and returns a way to make the command that runs it.
fn recipe<'a>(workspace: &'a Workspace, name: &'a str, body: &str) -> impl Fn() -> Command + use<'a> {
    let text = format!("pins=(RUST)\nbuild() {{\n  mkdir -p \"$1\"\n  {body}\n}}\n");
    fs::write(workspace.rules.join(format!("toolchain/setup/recipes/{name}.sh")), text).unwrap();
    move || {
        let mut install = workspace.command(workspace.rules.join("toolchain/setup/install"));
        install.arg(name).env("RULES_RUST_GPU_CACHE", workspace.directory.join("cache"));
        install.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        install
    }
}

/// Waits until a process has printed some text.
fn wait_for(child: &mut Child, text: &str) {
    let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(text)), "`{text}` never came");
}

/// Builds until its standard input is closed.
const SLOW: &str = "echo run >>\"$1/runs\"; say started; read -r _ || true";

#[test]
fn concurrent_installs_build_once() {
    let workspace = Workspace::shared();
    let install = recipe(&workspace, "concurrent", SLOW);
    let mut first = install().spawn().unwrap();
    wait_for(&mut first, "started");
    let mut second = install().spawn().unwrap();
    wait_for(&mut second, "waiting for another process");

    let [first, second] =
        [first, second].map(|child| String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap());
    assert_eq!(first, second);
    assert_eq!(read_text(PathBuf::from(first.trim()).join("runs")), "run\n");
}

#[test]
fn an_interrupted_install_is_not_taken_for_a_finished_one() {
    let workspace = Workspace::shared();
    let install = recipe(&workspace, "interrupted", &format!("{SLOW}; touch \"$1/finished\""));
    let mut first = install().spawn().unwrap();
    wait_for(&mut first, "started");
    first.kill().unwrap();
    first.wait().unwrap();

    let directory = PathBuf::from(run(&mut install()).trim());
    assert_eq!(support::list(&directory), ["finished", "runs"]);
    assert_eq!(read_text(directory.join("runs")), "run\n");
}

#[test]
fn a_missing_prerequisite_is_named_with_its_remedy() {
    let workspace = Workspace::shared();
    let output = recipe(&workspace, "needy", "PATH=/nowhere conda_install \"$1\" anything")().output().unwrap();
    assert!(!output.status.success());
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["`micromamba` is not on PATH. Install it"]);
}

#[test]
fn bazel_shows_a_recipes_progress() {
    let workspace = Workspace::shared();
    let _ = recipe(&workspace, "chatty", "say 'half way there'; exit 1");
    let rule = "use_repo_rule('@rules_rust_gpu//toolchain/private:components.bzl', 'component_repository')";
    workspace.set_package("chatty", "");
    workspace.set_module(&format!(
        "component = {rule}\ncomponent(name = 'chatty', component = 'chatty', directories = [], build_file = '//chatty:BUILD.bazel')"
    ));
    let mut bazel = workspace.bazelw();
    bazel.args([
        "fetch",
        "--repo=@chatty",
        &format!("--repo_env=RULES_RUST_GPU_CACHE={}/cache", workspace.directory.display()),
    ]);
    let messages = String::from_utf8(bazel.output().unwrap().stderr).unwrap();
    assert_mentions(messages.split("ERROR").next().unwrap(), &["rules_rust_gpu: half way there"]);
    assert_mentions(&messages, &["could not install chatty"]);
}

#[test]
fn a_sysroot_without_rustc_dev_is_refused_with_the_remedy() {
    let workspace = Workspace::shared();
    workspace.set_module(&format!(
        "components = use_extension('@rules_rust_gpu//toolchain:extensions.bzl', 'components')
components.sysroot(path = {:?}, front_end_version = '0.10.0-alpha.1')
use_repo(components, 'rust_gpu_front_end')",
        workspace.component("host")
    ));
    assert_mentions(&workspace.build_error(&["@rust_gpu_front_end//:libraries"]), &["rustup component add rustc-dev"]);
}
