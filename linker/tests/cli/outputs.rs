//! Outputs are whole or absent, safely named, and the same however they were made.

use crate::support::{LIBRARY, SHADER, Scratch};
use std::os::unix::process::{CommandExt, ExitStatusExt};

const NAMES: [&str; 9] = ["a::b::entry", "../x", "say \\\"hi\\\"", "Main", "main", "CON", "", "x.spv/..", "größe"];

fn many_entry_points(scratch: &Scratch) {
    let entry = |(number, name)| {
        format!(
            "%f{number} = OpFunction %void None %action\n%l{number} = OpLabel\nOpReturn\nOpFunctionEnd\n\
             OpEntryPoint GLCompute %f{number} \"{name}\"\nOpExecutionMode %f{number} LocalSize {} 1 1\n",
            number + 1
        )
    };
    scratch.object("many", &(0..).zip(NAMES).map(entry).collect::<String>());
}

#[test]
fn every_entry_point_gets_a_safe_file_of_its_own() {
    let scratch = Scratch::new();
    many_entry_points(&scratch);
    scratch.succeeds("link many.spvo --module-output=multiple -o out.spvs --manifest=out.json");
    let files =
        ["Main.GLCompute", "_-x", "_", "_CON", "a-b-entry", "gru00f6u00dfe", "main.GLCompute.2", "say-hi-", "x.spv-.."];
    assert_eq!(scratch.list("out.spvs"), files.map(|stem| format!("{stem}.spv")));

    let manifest: serde_json::Value = serde_json::from_str(&scratch.text("out.json")).unwrap();
    for (number, name) in (1..).zip(NAMES) {
        let entry = manifest["entry_points"]
            .as_array()
            .unwrap()
            .iter()
            .find(|entry| entry["name"] == name.replace('\\', ""))
            .unwrap();
        assert!(scratch.disassemble(entry["file"].as_str().unwrap()).contains(&format!("LocalSize {number} 1 1")));
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let scratch = Scratch::new();
    many_entry_points(&scratch);
    let manifests = [1, 7].map(|threads| {
        scratch.succeeds(&format!(
            "link many.spvo --module-output=multiple -o out.spvs --manifest=out.json --threads={threads}"
        ));
        scratch.text("out.json")
    });
    assert_eq!(manifests[0], manifests[1]);
}

#[test]
fn a_directory_is_replaced_whole_unless_it_holds_other_files() {
    let scratch = Scratch::new();
    many_entry_points(&scratch);
    let link = "link many.spvo --module-output=multiple -o out.spvs";
    scratch.succeeds(link);
    scratch.succeeds(&format!("{link} --entry-point=main"));
    assert_eq!(scratch.list("out.spvs"), ["main.spv"]);
    scratch.write("out.spvs/notes.txt", "mine");
    scratch.fails(link, &["`out.spvs`", "notes.txt"]);
    assert_eq!(scratch.list("out.spvs"), ["main.spv", "notes.txt"]);
}

/// A limit on file size stands in for a full disk, or with its signal left on, for a kill in mid-write.
#[test]
fn an_earlier_output_survives_an_error_a_full_disk_and_a_kill() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("library", LIBRARY);
    for (output, module, kind) in [("out.spv", "out.spv", "single"), ("out.spvs", "out.spvs/main.spv", "multiple")] {
        let flags = format!("-o {output} --manifest=out.json --module-output={kind}");
        scratch.succeeds(&format!("link shader.spvo library.spvo {flags}"));
        let outputs = || (scratch.read(module), scratch.read("out.json"));
        let (earlier, files) = (outputs(), scratch.list(""));
        scratch.fails(&format!("link shader.spvo {flags}"), &["undefined symbol"]);

        for action in [libc::SIG_IGN, libc::SIG_DFL] {
            let mut link = scratch.command(&format!("link shader.spvo library.spvo {flags} --spirv-metadata=full"));
            // SAFETY: both calls are safe between `fork` and `exec`.
            unsafe {
                link.pre_exec(move || {
                    libc::signal(libc::SIGXFSZ, action);
                    libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
                    libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: 100, rlim_max: 100 });
                    Ok(())
                });
            }
            let finished = link.output().unwrap();
            if action == libc::SIG_IGN {
                assert!(String::from_utf8_lossy(&finished.stderr).contains(&format!("cannot write `{output}`")));
                assert_eq!((finished.status.code(), scratch.list("")), (Some(1), files.clone()));
            } else {
                assert_eq!(finished.status.signal(), Some(libc::SIGXFSZ));
            }
            assert!(outputs() == earlier);
        }
    }
}

#[test]
fn a_bundle_replays_the_link_elsewhere() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("library", LIBRARY);
    scratch.succeeds("link shader.spvo --library library.spvo -o out.spv --spirv-metadata=full --repro=bundle.tar");
    let elsewhere = Scratch { directory: scratch.directory.join("elsewhere") };
    tar::Archive::new(&scratch.read("bundle.tar")[..]).unpack(&elsewhere.directory).unwrap();
    elsewhere.succeeds("@command");
    assert!(elsewhere.read("replayed.spv") == scratch.read("out.spv"));
}
