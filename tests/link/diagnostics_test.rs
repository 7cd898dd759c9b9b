//! Link errors point at the Rust line, and then at each call that leads to it.

use std::path::Path;
use std::process::Command;

const MISTAKES: &str = "tests/link/mistakes.rs";
const THROUGH_CALLS: &str = "tests/link/unsupported_through_calls.rs";

/// Links a source's objects. Returns whether that worked, and the linker's messages.
fn run_linker(source: &str, flags: &[&str]) -> (bool, String) {
    let test = std::thread::current().name().unwrap().to_owned();
    let output = Path::new(&std::env::var("TEST_TMPDIR").unwrap()).join(test).with_extension("spv");
    let result = Command::new(std::env::var("SPIRV_LD").unwrap())
        .args(["link", &format!("@{}", source.replace(".rs", ".args"))])
        .arg(format!("--output={}", output.display()))
        .arg(format!("--manifest={}", output.with_extension("json").display()))
        .args(flags)
        .output()
        .unwrap();
    assert_eq!(output.exists(), result.status.success());
    (result.status.success(), String::from_utf8(result.stderr).unwrap())
}

/// The messages of a link that fails.
fn link(source: &str, flags: &[&str]) -> Option<String> {
    let (linked, messages) = run_linker(source, flags);
    (!linked).then_some(messages)
}

fn error_of(entry_point: &str) -> String {
    link(MISTAKES, &["--entry-point", entry_point]).expect("the link succeeded")
}

/// The number and text of the only line of `source` that ends with `ending`.
fn find_line(source: &str, ending: &str) -> (usize, String) {
    let text = std::fs::read_to_string(source).unwrap();
    let found: Vec<_> = (1..).zip(text.lines().map(str::to_owned)).filter(|(_, line)| line.ends_with(ending)).collect();
    assert_eq!(found.len(), 1, "{ending}");
    found[0].clone()
}

/// The error must name these lines, in this order.
fn assert_lines(error: &str, source: &str, endings: &[&str]) {
    let mut rest = error;
    for ending in endings {
        let place = format!("{source}:{}:", find_line(source, ending).0);
        rest = rest.split_once(&place).unwrap_or_else(|| panic!("{place} ({ending}) is missing from:\n{error}")).1;
    }
    assert!(error.contains(find_line(source, endings[0]).1.trim()), "the source line is missing from:\n{error}");
}

fn assert_says(error: &str, words: &[&str]) {
    for word in words {
        assert!(error.to_lowercase().contains(&word.to_lowercase()), "`{word}` is missing from:\n{error}");
    }
}

#[test]
fn code_that_is_not_reached_causes_no_error() {
    assert_eq!(run_linker(MISTAKES, &["--entry-point", "faultless"]), (true, String::new()));
}

#[test]
fn a_barrier_inside_recursion_is_a_warning() {
    let (linked, warning) = run_linker(MISTAKES, &["--entry-point", "recursive_barrier"]);
    assert!(linked, "{warning}");
    assert_says(&warning, &["warning:", "inside recursion", "help:"]);
    assert_lines(&warning, MISTAKES, &["waits", "calls-descend"]);
}

#[test]
fn a_deferred_error_has_its_chain_of_calls() {
    for flags in [&[][..], &["--optimize=performance"], &["--spirv-metadata=full"]] {
        let error = link(THROUGH_CALLS, flags).unwrap();
        assert_lines(&error, THROUGH_CALLS, &["{ COUNT + value }", "counted(value) + 4", "offset(&data[1]);"]);
        assert_says(&error, &["COUNT", "help:", "counted", "offset", "main"]);
        assert_eq!(error.matches("is mutable").count(), 1, "{error}");
        assert!(!error.contains("never_called") && !error.contains("SCALE"), "{error}");
    }
}

#[test]
fn allocation_is_one_error_at_the_users_line() {
    let error = error_of("allocates");
    assert_says(&error, &["cannot allocate", "help:", "heapless"]);
    assert_lines(&error, MISTAKES, &["collects"]);
    assert_eq!(error.matches("error:").count(), 1, "{error}");
}

#[test]
fn an_instruction_in_the_wrong_stage_names_both_stages() {
    let error = error_of("wrong_stage");
    assert_says(&error, &["fragment", "vertex"]);
    assert_lines(&error, MISTAKES, &["derivative", "calls-slope"]);
}

#[test]
fn a_storage_class_conflict_is_shown_where_the_reference_is_stored() {
    let error = error_of("two_classes");
    assert_says(&error, &["reference", "storage class"]);
    assert_lines(&error, MISTAKES, &["keeps"]);
}

#[test]
fn overlapping_locations_name_both_parameters() {
    let error = error_of("overlap");
    assert_says(&error, &["`transform` starts at location 0", "`corner` starts at location 2"]);
    assert_lines(&error, MISTAKES, &["pub fn overlap("]);
}

#[test]
fn a_missing_capability_names_the_attribute_to_add() {
    let error = error_of("capability");
    assert_says(&error, &["Float64", "capabilities"]);
    assert_lines(&error, MISTAKES, &["widens", "calls-precise"]);
    assert_eq!(link(MISTAKES, &["--entry-point=capability", "--capability=Float64"]), None);
}

#[test]
fn an_invalid_instruction_is_shown_at_its_rust_line() {
    for optimize in ["--optimize=none", "--optimize=performance"] {
        let error = link(MISTAKES, &["--entry-point=invalid", optimize]).unwrap();
        assert_says(&error, &["FNegate"]);
        assert_lines(&error, MISTAKES, &["negates", "calls-ill-typed"]);
    }
}

#[test]
fn an_invalid_layout_is_shown_where_it_is_read() {
    let error = error_of("bad_layout");
    assert_says(&error, &["layout"]);
    assert_lines(&error, MISTAKES, &["reads-table"]);
    assert_eq!(link(MISTAKES, &["--entry-point=bad_layout", "--uniform-buffer-standard-layout"]), None);
}

#[test]
fn the_json_form_has_the_same_places() {
    let text = link(THROUGH_CALLS, &["--error-format=json"]).unwrap();
    let error: serde_json::Value = serde_json::from_str(text.lines().next().unwrap()).unwrap();
    assert_eq!(error["level"], "error");
    assert_says(error["message"].as_str().unwrap(), &["mutable"]);
    let span = &error["spans"][0];
    assert_eq!(span["file_name"], THROUGH_CALLS);
    assert_eq!(span["line_start"], find_line(THROUGH_CALLS, "{ COUNT + value }").0);
    assert_eq!(span["column_start"], 14);
    let callers =
        error["children"].as_array().unwrap().iter().filter_map(|child| child["spans"][0]["line_start"].as_u64());
    let expected = ["counted(value) + 4", "offset(&data[1]);"].map(|ending| find_line(THROUGH_CALLS, ending).0 as u64);
    assert_eq!(callers.collect::<Vec<_>>(), expected);
}
