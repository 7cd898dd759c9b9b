//! WGSL names in the manifest, and errors for what WGSL cannot express.

use std::path::Path;
use std::process::Command;

use shader_manifest::{Manifest, read_text};

#[test]
fn the_manifest_names_each_entry_point_in_its_file() {
    for (binary, files) in [("hidden_wgsl", 1), ("same_name_wgsl", 2)] {
        let manifest = Manifest::read(Path::new(&format!("tests/tools/{binary}.json"))).unwrap();
        let mut seen = std::collections::BTreeSet::new();
        for entry in &manifest.entry_points {
            let wgsl = entry.wgsl.as_ref().unwrap();
            let text = read_text(&manifest.path_of(&wgsl.file)).unwrap();
            assert!(text.contains(&format!("@{} \nfn {}(", entry.stage, wgsl.name)), "{}:\n{text}", entry.name);
            seen.insert(&wgsl.file);
        }
        assert_eq!(seen.len(), files);
    }
}

#[test]
fn what_wgsl_cannot_express_is_an_error_at_the_rust_line() {
    let source = read_text(Path::new("tests/tools/beyond_wgsl.rs")).unwrap();
    let scratch = Path::new(&std::env::var("TEST_TMPDIR").unwrap()).to_owned();
    for (entry_point, comment) in [("clock", "// instruction"), ("bytes", "/* type */"), ("layered", "// builtin")] {
        let manifest = format!("tests/tools/beyond_wgsl_{entry_point}.json");
        let output = Command::new(std::env::var("SHADER_WGSL").unwrap())
            .args(["from-spirv", &manifest, &manifest])
            .args([scratch.join("out.json"), scratch.join("out.wgsl")])
            .output()
            .unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        let (number, line) = (1..).zip(source.lines()).find(|(_, line)| line.contains(comment)).unwrap();
        assert!(!output.status.success() && error.starts_with("error: WGSL cannot express this: "), "{error}");
        assert!(error.contains(&format!("tests/tools/beyond_wgsl.rs:{number}:")) && error.contains(line), "{error}");
    }
}
