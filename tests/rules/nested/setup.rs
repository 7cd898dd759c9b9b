//! `toolchain/setup/install`, on recipes made for the purpose and a cache of their own.

use std::collections::BTreeSet;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use support::bazel::Workspace;
use support::{assert_mentions, list, read_text, run};

/// Installs a recipe's file, and returns a way to make the command that runs it.
fn recipe<'a>(workspace: &'a Workspace, name: &'a str, body: &str) -> impl Fn() -> Command + use<'a> {
    let text = format!("build() {{\n  mkdir -p \"$1\"\n  {body}\n}}\n");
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
    assert_eq!(list(&directory), ["finished", "runs"]);
    assert_eq!(read_text(directory.join("runs")), "run\n");
}

#[test]
fn a_missing_prerequisite_is_named_with_its_remedy() {
    let workspace = Workspace::shared();
    let output =
        recipe(&workspace, "needy", "PATH=/nowhere HOME=/nowhere conda_install \"$1\" anything")().output().unwrap();
    assert!(!output.status.success());
    assert_mentions(&String::from_utf8_lossy(&output.stderr), &["`micromamba` is not on PATH. Install it"]);
}

#[test]
fn the_registrys_presubmit_installs_micromamba_where_set_up_finds_it() {
    let workspace = Workspace::shared();
    workspace.write_script("../presubmit/curl", r#"until [ "$1" = --output ]; do shift; done; echo 'echo ours' >"$2""#);
    let home = workspace.directory.join("presubmit");
    let machine = format!("export HOME={home:?} PATH={home:?}:/usr/bin:/bin");
    let presubmit = read_text(workspace.rules.join(".bcr/presubmit.yml"));
    let commands: Vec<_> = presubmit.lines().filter_map(|line| line.trim().strip_prefix("- ")).collect();
    run(workspace.command("bash").args(["-ec", &format!("{machine}\n{}", commands.join("\n"))]));
    let directory = run(&mut recipe(&workspace, "presubmit", &format!("{machine}; PATH=$HOME mamba >\"$1/found\""))());
    assert_eq!(read_text(PathBuf::from(directory.trim()).join("found")), "ours\n");
}

#[test]
fn a_components_identity_follows_its_code_its_pins_its_lock_and_what_it_needs() {
    let workspace = Workspace::shared();
    let setup = workspace.directory.join("identity/toolchain/setup");
    fs::create_dir_all(workspace.directory.join("identity")).unwrap();
    run(workspace.command("cp").arg("-R").arg(workspace.rules.join("toolchain")).arg("../identity"));
    fs::write(setup.join("recipes/lower.sh"), "build() { pin GLSLANG; }\n").unwrap();
    fs::write(setup.join("recipes/upper.sh"), "build() { component lower; }\n").unwrap();
    let directory_after = |file: &str, line: &str| {
        let mut file = fs::OpenOptions::new().create(true).append(true).open(setup.join(file)).unwrap();
        writeln!(file, "{line}").unwrap();
        let mut install = workspace.command(setup.join("install"));
        run(install.arg("upper").env("RULES_RUST_GPU_CACHE", workspace.directory.join("cache")))
    };
    let mut last = directory_after("recipes/upper.sh", "");
    for (file, line, counts) in [
        ("recipes/lower.sh", "# A comment.", false),
        ("../pins.bzl", "BAZEL = \"0\"", false),
        ("../pins.bzl", "GLSLANG = \"0\"", true),
        ("locks/lower.txt", "a=1=0", true),
        ("recipes/lower.sh", "umask 022", true),
        ("recipes/upper.sh", "umask 022", true),
    ] {
        let directory = directory_after(file, line);
        assert_eq!(directory != last, counts, "{file}: {line}");
        last = directory;
    }
}

#[test]
fn conda_installs_what_the_lock_holds_and_nothing_else() {
    let workspace = Workspace::shared();
    for name in ["bazel", "host", "spirv-tools"] {
        let lock = read_text(workspace.rules.join(format!("toolchain/setup/locks/{name}.txt")));
        let packages = list(workspace.component(name).join("conda-meta"));
        let installed: BTreeSet<_> = packages.iter().filter_map(|file| file.strip_suffix(".json")).collect();
        let locked: Vec<_> =
            lock.lines().map(|line| line.split_once("[sha256=").unwrap().0.replace('=', "-")).collect();
        assert_eq!(installed, locked.iter().map(String::as_str).collect());
    }
    fs::write(workspace.rules.join("toolchain/setup/locks/outdated.txt"), "shellcheck=0.1.0=0\n").unwrap();
    let output = recipe(&workspace, "outdated", "conda_install \"$1\" shellcheck=0.2.0")().output().unwrap();
    let messages = String::from_utf8_lossy(&output.stderr);
    assert_mentions(&messages, &["lacks shellcheck=0.2.0. Run `toolchain/setup/lock outdated`"]);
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
