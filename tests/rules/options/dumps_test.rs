//! What each kind of dump holds.

use support::serde_json::{self, Value};
use support::spirv::{disassemble, validate};
use support::{assert_lacks, assert_mentions, list, read, read_text};

fn plain(path: &str) -> String {
    format!("tests/rules/options/plain.dumps/{path}")
}

#[test]
fn module_dumps_come_in_three_forms() {
    for kind in ["post_merge", "pre_inline", "post_inline", "post_split", "post_link"] {
        assert_eq!(list(plain(kind)), ["module.spirt", "module.spirt.html", "module.spv"], "{kind}");
        assert_mentions(&read_text(plain(&format!("{kind}/module.spirt"))), &["spv.OpEntryPoint", "\"steps\""]);
    }
}

#[test]
fn module_dumps_show_their_stage() {
    let text = |kind| read_text(plain(&format!("{kind}/module.spirt")));
    assert_mentions(&text("post_merge"), &["StorageClass.Generic", "collatz_steps"]);
    assert!(text("post_merge") != text("pre_inline") && text("pre_inline") != text("post_inline"));
    assert_lacks(&text("post_split"), "StorageClass.Generic");
    assert_mentions(&disassemble(plain("post_link/module.spv")), &["OpLoopMerge"]);
    validate(plain("post_link/module.spv"), "vulkan1.2").unwrap();
}

#[test]
fn a_split_dumps_each_module() {
    for kind in ["post_split", "post_link", "spirt", "spirt_passes", "disassembly"] {
        let files = list(format!("tests/rules/options/allowed.dumps/{kind}")).join(" ");
        assert_mentions(&files, &["clock.sp", "wide.sp"]);
    }
}

#[test]
fn pre_link_holds_the_inputs_untouched() {
    let files = list(plain("pre_link"));
    let own = files.iter().find(|file| file.ends_with("-basic.spvo")).unwrap();
    assert!(read(plain(&format!("pre_link/{own}"))) == read("tests/rules/options/basic.spvo"));
    assert_mentions(&files.join(" "), &["-core.spvo", "-glam.spvo"]);
}

#[test]
fn text_dumps() {
    for (file, expected) in [
        ("mir/basic.mir", "fn collatz_steps(_1: u32, _2: u32)"),
        ("dce/dce.txt", "spirv_std"),
        ("disassembly/module.spvasm", "OpEntryPoint GLCompute"),
        ("spirt/module.spirt", "loop"),
        ("specializer_instances/instances.txt", "basic::element"),
        ("specializer_log/log.txt", "StorageBuffer"),
    ] {
        assert_mentions(&read_text(plain(file)), &[expected]);
    }
    assert_eq!(list(plain("module_on_panic")), [""; 0]);
}

#[test]
fn zombies_say_why() {
    for file in ["zombies/zombies.txt", "all_zombies/all_zombies.txt"] {
        let text = read_text(format!("tests/rules/options/early_zombie.dumps/{file}"));
        assert_mentions(&text, &["zombie::counted", "is mutable"]);
    }
    assert_mentions(
        &read_text("tests/rules/options/early_zombie.dumps/all_zombies/all_zombies.txt"),
        &["origin", "infected"],
    );
}

#[test]
fn timings_are_a_chrome_trace() {
    let trace: Value = serde_json::from_slice(&read(plain("timings/trace.json"))).unwrap();
    let events = trace.get("traceEvents").unwrap_or(&trace).as_array().unwrap();
    let passes =
        events.iter().filter(|event| event["ph"] == "X" && event["dur"].is_number() && event["name"].is_string());
    assert!(passes.count() > 5, "{trace}");
}

#[test]
fn the_index_links_the_stages_in_order() {
    let index = read_text(plain("index.html"));
    let links: Vec<_> = index.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    links.iter().for_each(|link| assert!(std::fs::exists(plain(link)).unwrap(), "{link}"));
    let position = |kind| links.iter().position(|link| link.starts_with(kind)).unwrap();
    assert!(
        ["mir/", "pre_link/", "post_merge/", "post_inline/", "post_split/", "post_link/"].map(position).is_sorted()
    );
}

#[test]
fn source_text_is_escaped() {
    let page = read_text("tests/rules/options/spirt_sources.dumps/spirt_passes/module.spirt.html");
    assert_mentions(&page, &["&lt;script>document.title"]);
    assert_lacks(&page, "<script>document.title");
}
