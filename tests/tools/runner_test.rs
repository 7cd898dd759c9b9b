//! How `shader_test`'s runner fails, and how it updates expected files.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use shader_run::picture::Picture;

const DOUBLE: &str = "tests/execution/cases/tiny_entry_points.json";
const GRAPHICS: &str = "tests/execution/stages/graphics.json";
const LAYERS: &str = "tests/tools/layers.json";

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
        .env("TEST_TMPDIR", scratch())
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

/// The case that `shader_test` wrote for `faulty.rs`, with another table.
fn faulty(table: &str) -> Value {
    let mut case: Value = serde_json::from_slice(&fs::read("tests/tools/faulty_test.case.json").unwrap()).unwrap();
    case["inputs"]["table"] = json!(table);
    case
}

#[test]
fn a_failure_shows_the_panic_with_its_line_and_invocation() {
    let error = run(&faulty("1 2 9 0"), &[]).unwrap_err();
    for part in [
        "`out`: 1 of 4 elements differ",
        "The shader panicked at tests/tools/faulty.rs:9:5:\n  index out of bounds: the len is 4 but the index is 9\n",
        "at tests/tools/faulty.rs:18:",
        "in entry point follow(lane: 2)\n  with Global invocation ID (x, y, z) = (2, 0, 0)\n",
    ] {
        assert!(error.contains(part), "`{part}` is missing from:\n{error}");
    }
    assert_fails(&faulty("0 0 0 0"), "The shader did not panic.");
}

#[test]
fn a_panic_in_every_fragment_is_shown_once() {
    let mut case = faulty("1");
    Picture::new([1, 1], vec![255; 4]).unwrap().write(&scratch().join("white.png")).unwrap();
    case["entry_points"] = json!(["cover", "refuse"]);
    case["expected"] = json!({"color": {"file": scratch().join("white.png")}});
    case["image_size"] = json!([16, 8]);
    assert_fails(&case, "faulty.rs:28:5, in 128 invocations. The first:\n  the table is 100% wrong\n");
    assert_fails(&case, "with Fragment coord (x,y) = (0.5, 0.5)");
    case["image_size"] = json!([256, 256]);
    assert_fails(&case, "The log filled up");
}

#[test]
fn a_passing_test_links_nothing_unless_asked() {
    let mut case = faulty("1 2 9 0");
    case["expected"]["out"] = json!("2 9 0 1");
    assert!(run(&case, &["--panics"]).unwrap().contains("The shader panicked at"));
    case["link"] = json!(["./missing-linker"]);
    assert!(!run(&case, &[]).unwrap().contains("panic"));
    case["expected"]["out"] = json!("0 0 0 0");
    assert_fails(&case, "elements differ");
    assert_fails(&case, "Cannot tell whether the shader panicked: cannot run ./missing-linker");
}

/// Covers one pixel with a triangle for each depth and colour, and expects `pixel`.
fn layered(layers: &[(f32, &str)], pixel: [u8; 4]) -> Value {
    let expected = scratch().join("pixel.png");
    Picture::new([1, 1], pixel.to_vec()).unwrap().write(&expected).unwrap();
    let at: String = layers.iter().map(|(z, _)| format!("-1 -1 {z}  3 -1 {z}  -1 3 {z}\n")).collect();
    let tint: String = layers.iter().map(|(_, color)| format!("{color}\n").repeat(3)).collect();
    json!({
        "manifest": LAYERS, "image_size": [1, 1], "vertex_count": 3 * layers.len(), "tolerance": 0.005,
        "inputs": {"at": at, "tint": tint}, "expected": {"color": {"file": expected}},
    })
}

#[test]
fn the_depth_test_picks_the_layer() {
    // Each has its number for its red, in fifths.
    let layers = [(0.25, "0.2 0 0 1"), (0.75, "0.4 0 0 1"), (0.25, "0.6 0 0 1"), (0.75, "0.8 0 0 1"), (0.5, "1 0 0 1")];
    for (index, test) in ["less", "greater", "less_equal", "greater_equal", "always"].into_iter().enumerate() {
        let mut case = layered(&layers, [51 * (index as u8 + 1), 0, 0, 255]);
        case["depth_test"] = json!(test);
        case["expected"]["out:depth"] = json!(layers[index].0.to_string());
        run(&case, if index == 0 { &["--validate"] } else { &[] }).expect(test);
    }
}

#[test]
fn blending_mixes_with_the_background() {
    let background = scratch().join("background.png");
    Picture::new([1, 1], vec![100, 200, 0, 100]).unwrap().write(&background).unwrap();
    for (blend, pixel) in [
        (json!(null), [102, 0, 51, 153]),
        (json!("alpha"), [101, 80, 31, 193]),
        (json!("premultiplied"), [142, 80, 51, 193]),
        (json!("additive"), [202, 200, 51, 253]),
        (json!("multiply"), [40, 0, 0, 60]),
    ] {
        let mut case = layered(&[(0.5, "0.4 0 0.2 0.6")], pixel);
        case["inputs"]["color"] = json!({"file": background});
        case["blend"] = blend;
        run(&case, &[]).unwrap_or_else(|error| panic!("{}: {error}", case["blend"]));
    }
}

#[test]
fn mistakes_in_depth_and_blending_are_named() {
    let layer = || layered(&[(0.5, "1 1 1 1")], [255; 4]);
    let with = |mut case: Value, field: &str, key: &str, value: Value| {
        case[field][key] = value;
        case
    };
    assert_fails(&with(layer(), "expected", "out:depth", json!("0.5")), "`out:depth` needs a `depth_test`");
    assert_fails(&with(layer(), "inputs", "color", json!("1 1 1 1")), "the picture to draw over must be a PNG file");
    let large = json!({"file": "tests/execution/stages/top_left.png"});
    assert_fails(&with(layer(), "inputs", "color", large), "the background is [8, 8] pixels");
    let mut case = doubling(json!({"data": "1"}), json!("2"));
    case["blend"] = json!("alpha");
    assert_fails(&case, "these are all compute entry points");
}

#[test]
fn dispatches_can_be_timed() {
    let output = run(&doubling(json!({"data": "1*64"}), json!("0")), &["--time=3", "--validate"]).unwrap();
    assert!(output.contains("the median of 3 dispatches") && !output.contains("double: 0ns"), "{output}");
}
