//! The toolchain archive carries the notices of what it packs.

use crate::checkouts::UNPACKED_ARCHIVE;
use std::collections::BTreeSet;
use support::{assert_mentions, list, read_text};

/// The crates whose paths, as panics would print them, are in a program.
fn crates_in(program: &str, vendored: &str) -> BTreeSet<String> {
    let text = read_text(UNPACKED_ARCHIVE.join(program));
    text.split(vendored).skip(1).map(|path| path.split_once('/').unwrap().0.to_owned()).collect()
}

/// Whether a directory has a crate's licence, or a manifest that names one whose text is in the archive.
fn has_licence(notices: &str, name: &str) -> bool {
    let directory = UNPACKED_ARCHIVE.join(notices).join(name);
    if !directory.exists() || list(&directory) != ["Cargo.toml"] {
        return directory.exists();
    }
    let manifest = read_text(directory.join("Cargo.toml"));
    let licence = manifest.split_once("\nlicense = \"").unwrap().1.split(['"', ' ', '/']).next().unwrap();
    UNPACKED_ARCHIVE.join(format!("host/licenses/rust/licenses/{licence}.txt")).exists()
}

#[test]
fn every_crate_in_a_program_has_its_licence() {
    let of_rustc = read_text(UNPACKED_ARCHIVE.join("host/licenses/rust/COPYRIGHT.html"));
    assert_mentions(&read_text(UNPACKED_ARCHIVE.join("NOTICES")), &["front_end/", "linker/licenses/"]);

    // The front end has no path of these, and inlines some of rustc's crates.
    let linked = list(UNPACKED_ARCHIVE.join("linker/licenses"));
    for name in ["rspirv-0", "rustc-hash-1", "spirv-0"] {
        assert!(linked.iter().any(|slug| slug.starts_with(name) && has_licence("linker/licenses", slug)), "{name}");
    }
    let mut count = 0;
    for (program, notices) in [
        ("front_end/libfront_end.so", "linker/licenses"),
        ("linker/spirv-ld", "linker/licenses"),
        ("lib/librustc_codegen_spirv.so", "licenses"),
    ] {
        for name in ["rust_gpu_linker_crates/", "/build/vendor/"].iter().flat_map(|root| crates_in(program, root)) {
            assert!(has_licence(notices, &name) || of_rustc.contains(&name), "{program} holds {name}");
            count += 1;
        }
    }
    assert!(count > 50, "{count}");
}

#[test]
fn so_do_the_programs_and_libraries_that_are_no_crates() {
    for (directory, parts) in [
        ("host/licenses", &["cargo", "clippy", "gcc", "libzlib-", "rustfmt", "sysroot_linux-64-"][..]),
        ("host/licenses/rust", &["COPYRIGHT.html", "COPYRIGHT-library.html"]),
        ("licenses", &["rustc_codegen_spirv"]),
        ("linker/licenses", &["libstdc++", "mimalloc", "spirv-tools-20"]),
    ] {
        assert_mentions(&list(UNPACKED_ARCHIVE.join(directory)).join(" "), parts);
    }
}
