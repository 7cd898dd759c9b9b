//! Follows `docs/debugging.md`.

use crate::page::blocks;
use support::bazel::Workspace;
use support::read_text;

#[test]
fn the_page_leads_to_both_faults() {
    let workspace = crate::workspace();
    let mut commands = 0;
    for block in blocks(&read_text("docs/debugging.md")) {
        match (block.language, block.file) {
            ("console", _) => commands += check_session(&workspace, block.text),
            ("diff", Some(file)) => workspace.replace(file, &side(block.text, '-'), &side(block.text, '+')),
            (_, file) => workspace.write(file.unwrap(), block.text),
        }
    }
    assert_eq!(commands, 9);

    // The time limits of `docs/testing.md`.
    let limit = || {
        let spawns = workspace.succeed("test", &["//gaps:gaps_test", "--nocache_test_results"]).spawns;
        spawns.iter().find(|spawn| spawn["mnemonic"] == "TestRunner").unwrap()["timeoutMillis"].clone()
    };
    assert_eq!(limit(), "60000");
    workspace.replace("gaps/BUILD.bazel", "shader = \":gaps\",", "shader = \":gaps\", timeout = \"moderate\",");
    assert_eq!(limit(), "300000");
}

/// The text before a diff, or after it.
fn side(diff: &str, mark: char) -> String {
    diff.lines().filter_map(|line| line.strip_prefix([' ', mark])).flat_map(|line| [line, "\n"]).collect()
}

/// Runs each `$ COMMAND`, which must print the lines below it. One with none must succeed. Returns how many there are.
fn check_session(workspace: &Workspace, session: &str) -> usize {
    let session = format!("\n{session}");
    let steps: Vec<_> = session.split("\n$ ").skip(1).collect();
    for step in &steps {
        let (command, expected) = step.split_once('\n').unwrap_or((step, ""));
        let output = workspace.command("bash").args(["-c", command]).output().unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success() || !expected.is_empty(), "`{command}` failed:\n{printed}");
        for line in expected.lines().filter(|line| line.trim() != "...") {
            assert!(printed.lines().any(|it| it == line), "`{command}` did not print `{line}`:\n{printed}");
        }
    }
    steps.len()
}
