use support::spirv::{disassemble, entry_point_names, validate};
use support::{assert_mentions, list, read};

const HERE: &str = "tests/rules/entry_points";

#[test]
fn small_inline_and_private_entry_points_are_kept_in_every_mode() {
    for mode in ["dbg", "fastbuild", "opt"] {
        for (case, names) in [
            ("hidden_entry_points", ["forced", "hinted", "private::tucked_away"]),
            ("tiny_entry_points", ["copy", "double", "unit"]),
        ] {
            let stem = format!("{HERE}/modes/{mode}/{case}");
            assert_eq!(entry_point_names(format!("{stem}.json")), names, "{stem}");
            assert_eq!(disassemble(format!("{stem}.spv")).matches("OpEntryPoint").count(), 3, "{stem}");
            validate(format!("{stem}.spv"), "vulkan1.2").unwrap();
        }
    }
}

#[test]
fn a_hidden_entry_point_is_kept_beside_visible_ones() {
    assert_eq!(entry_point_names(format!("{HERE}/one_hidden.json")), ["first", "private::third", "second"]);
}

#[test]
fn files_are_named_after_entry_points() {
    assert_eq!(entry_point_names(format!("{HERE}/direct.json")), ["a::b::entry", "from_library"]);
    assert_eq!(list(format!("{HERE}/direct.spvs")), ["a-b-entry.spv", "from_library.spv"]);
}

#[test]
fn a_transitive_dependency_adds_entry_points_only_if_a_source_names_it() {
    assert_eq!(entry_point_names(format!("{HERE}/through_names_it.json")), ["a::b::entry", "from_library", "own"]);
    assert_eq!(entry_point_names(format!("{HERE}/through_ignores_it.json")), ["own"]);
}

#[test]
fn dead_private_code_is_absent_from_an_object() {
    let object = read(format!("{HERE}/library.spvo"));
    let holds = |constant: u32| object.as_chunks().0.contains(&constant.to_le_bytes());
    assert!(holds(0x1234_5678) && !holds(0x0bad_c0de));
}

#[test]
fn the_objects_group_covers_all_dependencies() {
    assert_mentions(&std::env::var("OBJECTS").unwrap(), &["/library.spvo", "/core.spvo", "/glam-", "/spirv-std-"]);
}
