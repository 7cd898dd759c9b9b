//! `why`, `size` and `inspect`.

use crate::formats::with_fixtures;
use crate::support::{LIBRARY, SHADER, Scratch};

#[test]
fn why_follows_calls_that_were_inlined_too() {
    let scratch = with_fixtures("1");
    assert_eq!(
        scratch.succeeds("why halve shader.spvo library.spvo"),
        "library::halve\n  called by library::sum_of_halves at library.rs:10\n  called by shader::sound at shader.rs:7\n  \
         reached from the compute entry point `sound`\n"
    );
    scratch.fails("why address shader.spvo library.spvo --entry-point=sound", &["no entry point reaches `address`"]);
}

#[test]
fn size_adds_up_by_crate_and_function() {
    let scratch = with_fixtures("1");
    let table = scratch.succeeds("size shader.spvo library.spvo --entry-point=sound");
    let bytes = |name: &str| {
        let mut rows =
            table.lines().map(|row| row.split('|').map(str::trim).filter(|cell| !cell.is_empty()).collect::<Vec<_>>());
        rows.find(|cells| cells.first() == Some(&name)).map(|cells| cells[cells.len() - 1].parse::<usize>().unwrap())
    };
    assert_eq!(bytes("library"), bytes("library::sum_of_halves"));
    assert_eq!(bytes("total"), Some(bytes("library").unwrap() + bytes("shader").unwrap()));
    assert_eq!(bytes("library::address"), None);
}

#[test]
fn names_are_escaped_in_the_treemap_and_the_index_of_dumps() {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("library", &format!("{LIBRARY}OpName %scale \"<img>::f<&\\\"T\\\">\""));
    scratch.succeeds("size shader.spvo library.spvo --html=map.html");
    scratch.succeeds("link shader.spvo library.spvo --dumps-only --dump-post-merge=<b> --dump-dce=dce");
    scratch.succeeds("dump-index -o index.html --title=<img> post_merge=<b> dce=dce");
    for page in ["map.html", "index.html", "<b>/module.spirt.html"].map(|name| scratch.text(name)) {
        assert!(page.contains("&lt;img") && !page.contains("<img>"), "{page}");
    }
    let index = scratch.text("index.html");
    assert!(index.find("dce/dce.txt").unwrap() < index.find("%3Cb%3E/module.spv").unwrap());
}

#[test]
fn inspect_lists_symbols_and_disassembles() {
    let scratch = with_fixtures("1");
    let shader = scratch.succeeds("inspect shader.spvo");
    assert!(shader.contains("entry point  sound (compute)") && shader.contains("import       library::sum_of_halves"));
    assert!(!shader.contains("OpFunction"));
    let library = scratch.succeeds("inspect library.spvo --disassemble");
    assert!(library.contains("export       library::halve") && library.contains("OpShiftRightLogical"));
}
