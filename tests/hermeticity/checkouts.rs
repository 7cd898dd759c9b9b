//! Checkouts of this repository, as two different people would have them.

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use support::bazel::Workspace;
use support::{list, path_from_env, read, read_text, run};

pub const BINARIES: [&str; 2] = ["//examples/shaders:sunset", "//examples/shaders:terrain"];
pub const EVERY_OUTPUT: &str = "--output_groups=+dumps,+objects";

pub fn scratch(name: &str) -> PathBuf {
    path_from_env("TEST_TMPDIR").join(name)
}

pub static UNPACKED_ARCHIVE: LazyLock<PathBuf> = LazyLock::new(|| {
    let directory = scratch("archive");
    std::fs::create_dir_all(&directory).unwrap();
    run(Command::new("tar").arg("-xzf").arg(path_from_env("TOOLCHAIN_ARCHIVE")).arg("-C").arg(&directory));
    directory
});

pub fn archive_sha256() -> String {
    read_text(path_from_env("TOOLCHAIN_ARCHIVE").with_added_extension("sha256")).trim().to_owned()
}

/// For a `MODULE.bazel` where `components` is the extension.
pub fn use_archive(sha256: &str) -> String {
    let archive = path_from_env("TOOLCHAIN_ARCHIVE");
    format!("components.archive(urls = ['file://{}'], sha256 = '{sha256}')\n", archive.display())
}

/// Takes the linker from the archive, and nothing from the disk cache.
pub fn isolated(checkout: Workspace) -> Workspace {
    checkout.append("MODULE.bazel", &use_archive(&archive_sha256()));
    checkout.write("user.bazelrc", "common --disk_cache= --jobs=4\n");
    checkout
}

pub fn plain(name: &str) -> Workspace {
    Workspace::unpack(&scratch(name), "checkout", "checkout")
}

/// Another path, home, user, time zone, locale and umask, and an environment full of things that must not leak in.
pub fn stranger(name: &str) -> Workspace {
    let mut checkout = Workspace::unpack(&scratch(name), "home/mes projéts", "home/mes projéts");
    let (home, real_home) = (scratch(name).join("home"), path_from_env("HOME"));
    let real = |variable, default: PathBuf| env::var_os(variable).unwrap_or(default.into());
    let cache = PathBuf::from(real("XDG_CACHE_HOME", real_home.join(".cache"))).join("rules_rust_gpu");

    // Cargo reads this as the configuration of a parent directory. Its home, with the downloads, stays shared.
    let poison = "[build]\nrustflags = ['--cfg=leak', '-Copt-level=0']\nrustc = 'false'\nrustc-wrapper = 'false'\n\
        target = 'wasm32-unknown-unknown'\n[profile.release]\noverflow-checks = true\n[env]\nCARGO_PKG_NAME = 'leak'\n";
    checkout.write("../.cargo/config.toml", poison);
    for program in ["cargo", "cc", "gcc", "ld", "rustc", "spirv-opt", "spirv-val"] {
        checkout.write_script(&format!("../bin/{program}"), "echo \"$0 leaked in\" >&2\nexit 1");
    }
    checkout.env = vec![
        ("CARGO_HOME", real("CARGO_HOME", real_home.join(".cargo"))),
        ("RULES_RUST_GPU_CACHE", real("RULES_RUST_GPU_CACHE", cache)),
        ("PATH", format!("{}/bin:{}", home.display(), env::var("PATH").unwrap()).into()),
        ("HOME", home.into()),
    ];
    let settings = "USER=someone LOGNAME=someone TZ=Pacific/Chatham LC_ALL=tr_TR.UTF-8 RUSTFLAGS=-Copt-level=0 \
        RUSTGPU_RUSTFLAGS=-Coverflow-checks=on RUSTGPU_CODEGEN_ARGS=--no-dce RUSTGPU_LOG=trace";
    let settings = settings.split(' ').filter_map(|setting| setting.split_once('='));
    checkout.env.extend(settings.map(|(name, value)| (name, value.into())));
    checkout.launcher = ["sh", "-c", "umask 077 && exec \"$@\"", "sh"].map(Into::into).into();
    checkout
}

pub type Files = BTreeMap<String, Vec<u8>>;

/// Builds the example binaries in every mode, and reads their objects, modules, manifests and dumps.
pub fn outputs(checkout: &Workspace, flags: &[&str]) -> Files {
    let mut files = Files::new();
    for mode in ["opt", "dbg", "fastbuild"] {
        let flags = [&[EVERY_OUTPUT, "-c", mode], flags].concat();
        checkout.build(&[&BINARIES[..], &flags].concat());
        let listing = checkout.succeed("cquery", &[&[&BINARIES.join(" + "), "--output=files"], &flags[..]].concat());
        for path in listing.stdout.lines() {
            collect(&checkout.root, path, &mut files);
        }
    }
    files.retain(|path, _| !path.contains("/timings/"));
    files
}

fn collect(root: &Path, path: &str, files: &mut Files) {
    if root.join(path).is_dir() {
        list(root.join(path)).iter().for_each(|name| collect(root, &format!("{path}/{name}"), files));
    } else {
        files.insert(path.to_owned(), read(root.join(path)));
    }
}
