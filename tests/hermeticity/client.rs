//! A Mac with Linux workers, as far as Linux can play one. Bazel's Java and the client's rustc both say that they
//! run on macOS, and fetching finds only programs that a Mac with Rust has.

use crate::checkouts::{BINARIES, isolated, plain};
use crate::remote::{REMOTE, assert_all_ran_as, executor_flag};
use support::bazel::Workspace;
use support::spirv::validate;
use support::{assert_lacks, assert_mentions, read, run};

const WORKER: &str = "platform(name = 'linux', constraint_values = ['@platforms//os:linux', '@platforms//cpu:x86_64'])";

const RUSTC: &str = r#"case "$*" in
  -vV) "$HOST/bin/rustc" -vV | sed s/unknown-linux-gnu/apple-darwin/ ;;
  *--target*) "$HOST/bin/rustc" "$@" ;;
  *) "$HOST/bin/rustc" "$@" --target=x86_64-apple-darwin ;;
esac"#;

fn pose_as_a_mac(checkout: &Workspace) {
    let programs = [
        ("cargo", r#""$HOST/bin/cargo" "$@""#),
        ("cp", r#"cp "$@""#),
        ("find", r#"find "$@""#),
        ("rustc", RUSTC),
        ("shasum", r#"[ "$1 $2" = "-a 256" ] && shift 2 && sha256sum "$@""#),
    ];
    let (host, directory) = (checkout.component("host"), checkout.directory.display());
    for (name, body) in programs {
        checkout.write_script(&format!("../bin/{name}"), &format!("PATH=/usr/bin:/bin HOST={host:?}\n{body}"));
    }
    checkout.write("workers/BUILD.bazel", WORKER);
    checkout.append(
        "user.bazelrc",
        &format!(
            "startup '--host_jvm_args=-Dos.name=Mac OS X' --host_jvm_args=-Dblaze.os=Linux
common --repo_env=PATH={directory}/bin --repo_env=RULES_RUST_GPU_CACHE={directory}/cache
common --extra_execution_platforms=//workers:linux --experimental_override_name_platform_in_output_dir=//workers:linux=k8
common {} --spawn_strategy=remote
",
            executor_flag()
        ),
    );
}

/// A crate whose build script has a dependency for each operating system.
fn add_crate_set(checkout: &Workspace) {
    let dependency = |os| format!("[target.'cfg(target_os = \"{os}\")'.build-dependencies]\nfor_{os}.path = '{os}'\n");
    let dependencies = dependency("linux") + &dependency("macos") + "[workspace]";
    for (directory, name, rest) in
        [(".", "top", &*dependencies), ("linux", "for_linux", ""), ("macos", "for_macos", "")]
    {
        checkout.write(&format!("set/{directory}/Cargo.toml"), format!("[package]\nname = '{name}'\n{rest}"));
        checkout.write(&format!("set/{directory}/src/lib.rs"), "#![no_std]");
    }
    checkout.write("set/build.rs", "extern crate for_linux;\nfn main() {}");
    checkout.write("set/BUILD.bazel", "");
    run(checkout.cargo("set").args(["generate-lockfile", "--offline"]));
    let files = "manifest = '//set:Cargo.toml', lockfile = '//set:Cargo.lock'";
    checkout.append("MODULE.bazel", &format!("crates.from_cargo(name = 'set', {files})\nuse_repo(crates, 'set')\n"));
}

#[test]
fn a_mac_builds_on_linux_workers() {
    let built_from_linux = &REMOTE.outputs;
    let checkout = isolated(plain("mac"));
    add_crate_set(&checkout);
    pose_as_a_mac(&checkout);

    assert_all_ran_as(&checkout.build(&BINARIES), "remote cache hit");
    let is_a_mac = "filter(osx, labels(constraint_values, @platforms//host))";
    assert_mentions(&run(checkout.bazelw().args(["query", is_a_mac])), &["@platforms//os:osx"]);
    let module = "bazel-out/k8-fastbuild/bin/examples/shaders/sunset.spv";
    assert!(read(checkout.root.join(module)) == built_from_linux[module]);

    checkout.append("examples/shaders/sunset.rs", "#[spirv(compute(threads(1)))]\npub fn added() {}\n");
    let edited = checkout.build(&[BINARIES[0], "@set//:top"]);
    assert_all_ran_as(&edited, "remote");
    assert_mentions(&edited.actions().join("\n"), &["ShaderLink //examples/shaders:sunset", "for_linux"]);
    assert_lacks(&edited.actions().join("\n"), "for_macos");
    validate(checkout.root.join(module), "vulkan1.2").unwrap();
    assert!(!checkout.directory.join("cache").exists(), "set-up ran on the client");

    let messages = checkout.build_error(&["@rust_gpu_vulkan//:lavapipe"]);
    assert_mentions(&messages, &["only Linux on x86-64 can install the component `vulkan`"]);
}
