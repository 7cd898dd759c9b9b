//! What `shader_embed` writes compiles, as Rust, C and C++, and holds the modules.

use std::path::{Path, PathBuf};
use std::process::Command;

use shader_manifest::{Manifest, read_module};

const QUOTED: &str = "say \"hi\" */ \\ ??/ \u{e9}1";

fn linked_words(name: &str) -> Vec<u32> {
    let manifest = Manifest::read(Path::new("tests/tools/awkward_names.json")).unwrap();
    let entry = manifest.entry_points.iter().find(|entry| entry.name == name).unwrap();
    read_module(&manifest.path_of(&entry.file)).unwrap()
}

#[test]
fn rust_has_the_words_names_and_numbers() {
    use embedded::say_hi_1 as quoted;
    assert_eq!((quoted::NAME, quoted::STAGE), (QUOTED, "compute"));
    assert_eq!(quoted::WORDS, linked_words(QUOTED));
    assert_eq!([quoted::R_TYPE_SET, quoted::R_TYPE_BINDING, quoted::STEP_SPEC_ID], [1, 4, 11]);
    assert_eq!([quoted::WORKGROUP_SIZE_X, quoted::WORKGROUP_SIZE_Y, quoted::WORKGROUP_SIZE_Z], [3, 2, 1]);
    assert_eq!([embedded::loop_::NAME, embedded::loop_2::NAME, embedded::x3d::NAME], ["Loop", "loop", "../3d"]);
    assert_eq!(embedded::x3d::WORDS, linked_words("../3d"));
}

#[test]
fn c_and_cpp_have_them_too() {
    // The compiler finds its parts from its real path.
    let compiler = PathBuf::from(std::env::var("GCC").unwrap()).canonicalize().unwrap();
    let program = Path::new(&std::env::var("TEST_TMPDIR").unwrap()).join("print_embedded");
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        let mut compile = Command::new(&compiler);
        compile.args(language).args(["-Wall", "-Wextra", "-pedantic", "-Werror", "tests/tools/print_embedded.c", "-o"]);
        assert!(compile.arg(&program).status().unwrap().success());

        let words: String = linked_words(QUOTED).iter().map(|word| format!(" {word}")).collect();
        let printed = String::from_utf8(Command::new(&program).output().unwrap().stdout).unwrap();
        assert_eq!(printed, format!("{QUOTED}\n../3d\n1 4 11\n{words}"));
    }
}
