//! Threads number the linker's types, constants and locations in any order. No output may show it.

use std::path::{Path, PathBuf};
use std::process::Command;
use support::{path_from_env, read, run};

const ROOT: &str = "nexus_rbd_shaders3d";

fn linker(threads: usize, command: &str) -> Command {
    let mut linker = Command::new(path_from_env("SPIRV_LD"));
    linker.args([command, &format!("--threads={threads}")]);
    linker
}

/// Every object, and the manifest of a link in each mode, which has the hashes of its modules.
fn outputs(threads: usize) -> Vec<PathBuf> {
    let directory = path_from_env("TEST_TMPDIR").join(threads.to_string());
    std::fs::create_dir(&directory).unwrap();
    let (mut outputs, mut inputs) = (Vec::new(), Vec::new());
    for raw in std::env::var("RAW_MODULES").unwrap().split(' ') {
        let object = directory.join(Path::new(raw).file_name().unwrap()).with_extension("spvo");
        run(linker(threads, "object").arg(raw).arg("--output").arg(&object));
        let flag = if raw.rsplit('/').next().unwrap().starts_with(ROOT) { "" } else { "--library=" };
        inputs.push(format!("{flag}{}", object.display()));
        outputs.push(object);
    }
    for flag in ["--optimize=none", "--optimize=performance", "--spirv-metadata=debug-info"] {
        let manifest = directory.join(format!("{}.json", &flag[2..]));
        let mut link = linker(threads, "link");
        link.args(&inputs).args([flag, "--module-output=multiple", "--no-spirv-val"]);
        run(link.arg("--output").arg(directory.join("modules")).arg("--manifest").arg(&manifest));
        assert_eq!(support::list(directory.join("modules")).len(), 86);
        outputs.push(manifest);
    }
    outputs
}

#[test]
fn nexus_and_its_dependencies_have_the_same_bytes_on_any_number_of_threads() {
    let alone = outputs(1);
    for threads in [2, 8] {
        for (output, expected) in outputs(threads).iter().zip(&alone) {
            assert!(read(output) == read(expected), "{} differs", output.display());
        }
    }
}
