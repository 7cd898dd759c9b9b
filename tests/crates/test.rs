//! Published crates, unmodified, and a whole Cargo workspace.

use support::list;
use support::spirv::{entry_points, validate};

/// Checks that each entry point has a valid module of its own, named as rust-gpu names it, and returns their names.
fn check(stem: &str) -> Vec<String> {
    let entry_points = entry_points(format!("{stem}.json"));
    let mut files: Vec<_> = entry_points.iter().map(|entry| entry.name.replace("::", "-") + ".spv").collect();
    files.sort();
    assert_eq!(list(format!("{stem}.spvs")), files);
    let errors: Vec<_> = entry_points.iter().filter_map(|entry| validate(&entry.module, "vulkan1.2").err()).collect();
    assert!(errors.is_empty(), "{} modules are invalid:\n{}", errors.len(), errors.join("\n"));
    entry_points.into_iter().map(|entry| entry.name).collect()
}

fn check_every_mode(binary: &str, count: usize) {
    for mode in ["fastbuild", "opt", "dbg"] {
        let stem = format!("tests/crates/modes/{mode}/{binary}");
        assert_eq!(check(&stem).len(), count, "{mode}");
        assert_eq!(list(format!("{stem}_translated.wgsls")).len(), count, "{mode}");
    }
}

#[test]
fn inferi_shaders() {
    check_every_mode("inferi", 111);
}

#[test]
fn nexus_rbd_shaders3d() {
    check_every_mode("nexus", 86);
}

#[test]
fn nexus_on_the_newest_spirv_std() {
    let [plain, optimised, debug] =
        ["fastbuild", "opt", "dbg"].map(|mode| check(&format!("tests/crates/modes/{mode}/nexus_0_7")));
    assert!(plain.len() > 86 && plain == optimised && plain == debug, "{plain:?}");
}

#[test]
fn cargo_workspace() {
    assert_eq!(check("tests/cargo_workspace/sky"), ["kernels::brighten", "kernels::clear"]);
}
