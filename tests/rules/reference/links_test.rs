//! Every link between the manual's pages leads somewhere, and the README leads to every page. Links into the code are
//! not followed.

use std::path::{Path, PathBuf};
use support::{list, read_text};

fn pages() -> Vec<PathBuf> {
    let manual = list("docs").into_iter().filter(|name| name.ends_with(".md"));
    manual.map(|name| Path::new("docs").join(name)).chain(["README.md".into()]).collect()
}

/// A page without its blocks of code.
fn prose(page: &Path) -> String {
    read_text(page).split("\n```").step_by(2).collect()
}

/// The anchors that GitHub gives a page's headings.
fn anchors(page: &Path) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|&letter| letter.is_alphanumeric() || "-_".contains(letter)).collect()
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn links_lead_to_files_and_headings() {
    let (mut checked, mut broken) = (0, Vec::new());
    for page in pages() {
        let text = prose(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for target in targets.filter(|target| !target.contains("://") && !target.starts_with("../")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !file.exists() || !anchor.is_empty() && !anchors(&file).iter().any(|known| known == anchor) {
                broken.push(format!("{}: {target}", page.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > pages().len() && broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let readme = read_text("README.md");
    for page in pages().iter().filter(|page| page.starts_with("docs")) {
        assert!(readme.contains(&format!("]({})", page.display())), "{}", page.display());
    }
}
