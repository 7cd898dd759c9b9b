//! How `shader_test`'s runner fails, and how it updates expected files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use shader_run::picture::Picture;

const DOUBLE: &str = "tests/execution/cases/tiny_entry_points.json";
const GRAPHICS: &str = "tests/execution/stages/graphics.json";

fn scratch() -> PathBuf {
    let directory = Path::new(&std::env::var("TEST_TMPDIR").unwrap()).join(std::thread::current().name().unwrap());
    fs::create_dir_all(&directory).unwrap();
    directory
}

/// Returns the runner's output, as an error if it fails.
fn run(case: &Value, flags: &[&str]) -> Result<String, String> {
    fs::write(scratch().join("case.json"), case.to_string()).unwrap();
    let lavapipe = PathBuf::from(std::env::var("LAVAPIPE_JSON").unwrap());
    let output = Command::new(std::env::var("SHADER_RUN").unwrap())
        .arg(scratch().join("case.json"))
        .args([Path::new("--lavapipe"), lavapipe.parent().unwrap()])
        .args(flags)
        .env("TEST_UNDECLARED_OUTPUTS_DIR", scratch())
        .output()
        .unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(text) } else { Err(text) }
}

fn assert_fails(case: &Value, message: &str) {
    let error = run(case, &[]).unwrap_err();
    assert!(error.contains(message), "`{message}` is missing from:\n{error}");
}

fn doubling(inputs: Value, expected: Value) -> Value {
    json!({"manifest": DOUBLE, "entry_points": ["double"], "inputs": inputs, "expected": {"data": expected}})
}

fn drawing(corners: &str, expected: &Path) -> Value {
    json!({
        "manifest": GRAPHICS, "entry_points": ["place", "fill"], "image_size": [8, 8],
        "inputs": {"at": corners}, "expected": {"color": {"file": expected}},
    })
}

#[test]
fn a_failure_shows_the_first_differing_elements() {
    let case = doubling(json!({"data": "1 2 3"}), json!("2 5 6"));
    assert_fails(&case, "`data`: 1 of 3 elements differ\n  [1]: expected 5, got 4");
}

#[test]
fn a_failure_leaves_a_difference_image() {
    let case = drawing("-1 -1  3 -1  -1 3", Path::new("tests/execution/stages/top_left.png"));
    assert_fails(&case, "28 of 64 pixels differ");
    let difference = Picture::read(&scratch().join("color.difference.png")).unwrap();
    assert_eq!(difference.rgba().chunks(4).filter(|pixel| *pixel == [255, 0, 255, 255]).count(), 28);
    assert_eq!(Picture::read(&scratch().join("color.actual.png")).unwrap().rgba(), [255, 0, 0, 255].repeat(64));
}

#[test]
fn an_update_makes_the_test_pass() {
    let (text, binary, picture) = (scratch().join("a.txt"), scratch().join("a.bin"), scratch().join("a.png"));
    for (path, case) in [
        (&text, doubling(json!({"data": "1 2"}), json!({"file": text}))),
        (&binary, doubling(json!({"data": "1 2"}), json!({"file": binary}))),
        (&picture, drawing("-1 -1  1 -1  -1 1", &picture)),
    ] {
        fs::write(path, "").unwrap();
        run(&case, &[]).unwrap_err();
        run(&case, &["--update"]).unwrap();
        run(&case, &["--validate"]).unwrap();
    }
    assert_eq!(fs::read_to_string(text).unwrap(), "u32 2 4\n");
    assert_eq!(fs::read(binary).unwrap(), [2, 0, 0, 0, 4, 0, 0, 0]);
}

#[test]
fn an_update_leaves_generated_files_alone() {
    let path = scratch().join("made.txt");
    fs::write(&path, "0").unwrap();
    run(&doubling(json!({"data": "1"}), json!({"file": path, "generated": true})), &["--update"]).unwrap_err();
    assert_eq!(fs::read_to_string(path).unwrap(), "0");
}

#[test]
fn data_may_have_a_byte_order_mark_and_crlf() {
    let path = scratch().join("saved on wind\u{f6}ws.txt");
    fs::write(&path, "\u{feff}1\r\n2\r\n").unwrap();
    run(&doubling(json!({"data": {"file": path}}), json!("2 4")), &[]).unwrap();
}

#[test]
fn mistakes_in_a_case_are_named() {
    assert_fails(&doubling(json!({"date": "1"}), json!("2")), "use no `date`; they use `data`");
    assert_fails(&doubling(json!({"data": "1.5"}), json!("2")), "input `data`: line 1: `1.5` is not of type u32");
    assert_fails(&doubling(json!({"data[1]": "1"}), json!("2")), "`data` has no element 1");
    assert_fails(&json!({"manifest": DOUBLE}), "set `entry_points` to some of");
    assert_fails(&json!({"manifest": DOUBLE, "entry_points": ["triple"]}), "there is no entry point `triple`");
    assert_fails(&json!({"manifest": DOUBLE, "entry_points": ["double"]}), "`data` needs an input");
    assert_fails(&json!({"manifest": GRAPHICS, "entry_points": ["fill"]}), "drawing needs a vertex or a mesh shader");
    assert_fails(&drawing("0 0", Path::new("a.png")), "`at` takes 24 bytes");
}

#[test]
fn a_message_that_is_not_printed_fails_the_test() {
    let mut case = doubling(json!({"data": "1"}), json!("2"));
    case["expected_log"] = json!(["hello"]);
    assert_fails(&case, "the shader did not print \"hello\"");
}

#[test]
fn dispatches_can_be_timed() {
    let output = run(&doubling(json!({"data": "1*64"}), json!("0")), &["--time=3", "--validate"]).unwrap();
    assert!(output.contains("the median of 3 dispatches") && !output.contains("double: 0ns"), "{output}");
}
