//! Holds the attributes, the linker, the front end and the manual to one another.

use std::collections::BTreeSet;
use std::process::Command;
use support::serde_json::{self, Map, Value};
use support::spirv::spirv_ld;
use support::{assert_lacks, assert_mentions, path_from_env, read, read_text, run};

fn table(name: &str) -> Value {
    serde_json::from_slice::<Value>(&read("tests/rules/reference/tables.json")).unwrap()[name].take()
}

fn map(name: &str) -> Map<String, Value> {
    serde_json::from_value(table(name)).unwrap()
}

fn strings(list: Value) -> Vec<String> {
    serde_json::from_value(list).unwrap()
}

/// The row of a page's table that starts with a name.
fn row(page: &str, name: &str) -> String {
    let text = read_text(format!("docs/{page}.md"));
    let row = text.lines().find(|line| line.starts_with(&format!("| `{name}` |")));
    row.unwrap_or_else(|| panic!("docs/{page}.md has no row for `{name}`")).to_owned()
}

fn flags_in<'a>(lines: impl Iterator<Item = &'a str>) -> BTreeSet<String> {
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '-'));
    words.filter(|word| word.starts_with("--") && !word.starts_with("---")).map(str::to_owned).collect()
}

/// What the linker says to flags, when its input is missing.
fn complaint(flags: &[String]) -> String {
    let mut link = spirv_ld();
    link.args(["link", "missing.spvo", "--output=x.spv", "--manifest=x.json", "--target-env=vulkan1.2"]).args(flags);
    String::from_utf8(link.output().unwrap().stderr).unwrap()
}

#[test]
fn the_manual_lists_the_flags_that_help_does() {
    let help = run(spirv_ld().args(["link", "--help"]));
    let defined = help.lines().map(str::trim).filter(|line| line.starts_with('-'));
    let pages = read_text("docs/options.md") + &read_text("docs/dumps.md");
    assert_eq!(
        flags_in(defined.filter_map(|line| line.split("  ").next())),
        flags_in(pages.lines().filter(|line| line.starts_with('|')))
    );
}

#[test]
fn each_attribute_has_a_row_with_its_flag_and_choices() {
    for (attribute, option) in map("options") {
        let row = row("options", &attribute);
        assert_mentions(&row, &[&format!("`{}`", option["flag"].as_str().unwrap())]);
        for choice in strings(option["choices"].clone()) {
            assert_mentions(&row, &[&format!("`{choice}`")]);
        }
    }
    for (kind, flag) in map("dumps") {
        assert_mentions(&row("dumps", &kind), &[flag.as_str().unwrap_or_default()]);
    }
}

#[test]
fn each_row_of_attributes_is_an_attribute() {
    let options = read_text("docs/options.md");
    let names = options.lines().filter_map(|line| Some(line.strip_prefix("| `")?.split_once('`')?.0));
    for name in names.filter(|name| !name.starts_with('-') && *name != "target_env") {
        assert!(map("options").contains_key(name), "{name}");
    }
}

#[test]
fn the_manual_names_every_other_attribute_and_target() {
    let targets = map("targets").keys().cloned().collect();
    let attributes = map("attributes").into_iter().map(|(page, names)| (page, strings(names)));
    for (page, names) in attributes.chain([("options".to_owned(), targets)]) {
        let text = read_text(format!("docs/{page}.md"));
        names.iter().for_each(|name| assert!(text.contains(&format!("`{name}`")), "docs/{page}.md lacks `{name}`"));
    }
}

#[test]
fn the_manual_names_every_parameter_of_a_macro() {
    let files = std::fs::read_dir("rules/private").unwrap().map(|entry| entry.unwrap().path());
    let sources: String = files.filter(|path| path.is_file()).map(read_text).collect();
    let mut macros = Vec::new();
    for definition in sources.split("\ndef shader_").skip(1) {
        let (name, parameters) = definition.split_once("):").unwrap().0.split_once('(').unwrap();
        let page = read_text(if name == "test" { "docs/testing.md" } else { "docs/rules.md" });
        for parameter in parameters.split(',').filter_map(|parameter| parameter.split_whitespace().next()) {
            let is_named = [format!("`{parameter}`"), format!("{parameter} = ")].iter().any(|it| page.contains(it));
            assert!(is_named || parameter == "**kwargs", "the manual lacks `{parameter}` of shader_{name}");
        }
        macros.push(name);
    }
    macros.sort();
    assert_eq!(macros, ["binary", "build_script", "test", "write_back"]);
}

#[test]
fn the_linker_accepts_every_choice() {
    let mut flags: Vec<_> = map("targets").keys().map(|env| format!("--target-env={env}")).collect();
    for option in map("options").values() {
        let flag = option["flag"].as_str().unwrap();
        flags.extend(strings(option["choices"].clone()).iter().map(|choice| format!("{flag}={choice}")));
    }
    for flag in flags {
        assert_mentions(&complaint(&[flag]), &["missing.spvo"]);
    }
    let capabilities: Vec<_> =
        strings(table("capabilities")).iter().map(|name| format!("--capability={name}")).collect();
    assert_mentions(&complaint(&capabilities), &["missing.spvo"]);
    assert_lacks(&complaint(&["--optimize=none_of_them".into()]), "missing.spvo");
}

#[test]
fn the_rules_know_every_capability() {
    let known = strings(table("capabilities"));
    for capability in (0..0x10000).filter_map(spirv::Capability::from_u32) {
        assert!(known.contains(&format!("{capability:?}")), "{capability:?}");
    }
}

#[test]
fn the_front_end_accepts_every_target_specification() {
    let (rustc, scratch) = (path_from_env("FRONT_END"), path_from_env("TEST_TMPDIR"));
    let libraries = rustc.parent().unwrap().with_file_name("lib");
    std::fs::write(scratch.join("empty.rs"), "#![feature(no_core)]\n#![no_core]\n").unwrap();
    for specification in map("targets").values() {
        let file = format!("{}.json", specification["llvm-target"].as_str().unwrap());
        std::fs::write(scratch.join(&file), specification.to_string()).unwrap();
        run(Command::new(&rustc)
            .args(["empty.rs", "--crate-type=rlib", "-Zunstable-options", "--sysroot=.", "--target", &file])
            .arg(format!("-Zcodegen-backend={}/librustc_codegen_spirv.so", libraries.display()))
            .envs([("LD_LIBRARY_PATH", libraries.as_os_str()), ("RUSTC_BOOTSTRAP", "1".as_ref())])
            .current_dir(&scratch));
    }
}
