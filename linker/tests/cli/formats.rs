//! Files of every format version ever released, which every later linker has to read. Never remake them.

use crate::support::{Scratch, data};
use serde_json::Value;

pub fn with_fixtures(version: &str) -> Scratch {
    let scratch = Scratch::new();
    for file in data("formats").join(version).read_dir().unwrap().map(Result::unwrap) {
        scratch.write(file.file_name().to_str().unwrap(), std::fs::read(file.path()).unwrap());
    }
    scratch
}

/// Whether `new` says all that `old` does. It may say more.
fn includes(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| key == "sha256" || includes(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| includes(new, old))
        }
        _ => new == old,
    }
}

#[test]
fn objects_of_format_1_link_and_give_the_manifest_of_format_1() {
    let scratch = with_fixtures("1");
    scratch.succeeds("link shader.spvo --library=library.spvo --entry-point=sound -o shader.spv --manifest=new.json --spirv-metadata=full");
    let module = scratch.disassemble("shader.spv");
    assert_eq!(module.matches("OpShiftRightLogical").count(), 2);
    assert!(
        module.contains("library::sum_of_halves") && module.contains("OpLine") && module.contains("halve(data[0])")
    );
    let [new, old] = ["new.json", "shader.json"].map(|name| serde_json::from_str(&scratch.text(name)).unwrap());
    assert!(includes(&new, &old), "{new:#}");
}

#[test]
fn objects_without_named_variables_give_debug_information() {
    for (format, more) in [("1", "--library=library.spvo --entry-point=sound"), ("2", "")] {
        let scratch = with_fixtures(format);
        let flags = "-o shader.spv --spirv-metadata=debug-info";
        scratch.succeeds(format!("link shader.spvo {flags} {more}").trim_end());
        let module = scratch.disassemble("shader.spv");
        assert!(module.contains("DebugLine") && module.contains("#![no_std]") && !module.contains("DebugValue"));
    }
}

/// The line has a tab and two wide characters before the cast.
#[test]
fn source_text_of_format_1_puts_carets_in_the_right_columns() {
    let scratch = with_fixtures("1");
    let link = "link shader.spvo --library=library.spvo -o shader.spv";
    let carets = format!("   | {}{}\n", " ".repeat(21), "^".repeat(26));
    scratch.fails(
        link,
        &["cannot convert pointers to integers", "library.rs:15:17", &carets, "called by `shader::broken`"],
    );

    let json = scratch.command(&format!("{link} --error-format=json")).output().unwrap().stderr;
    let span = &serde_json::from_slice::<Value>(&json).unwrap()["spans"][0];
    assert_eq!([&span["line_start"], &span["column_start"], &span["column_end"]], [15, 17, 43]);
}

/// It has an untyped pointer, a function pointer and a 128-bit product.
#[test]
fn an_object_of_format_2_links() {
    let scratch = with_fixtures("2");
    scratch.succeeds("link shader.spvo -o shader.spv --manifest=new.json");
    let module = scratch.disassemble("shader.spv");
    assert!(module.contains("OpShiftRightLogical") && !module.contains("Untyped") && !module.contains("INTEL"));
    let [new, old] = ["new.json", "shader.json"].map(|name| serde_json::from_str(&scratch.text(name)).unwrap());
    assert!(includes(&new, &old), "{new:#}");
}
