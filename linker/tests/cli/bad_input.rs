//! Files that are not what they should be.

use crate::support::assemble::assemble;
use crate::support::{LIBRARY, SHADER, Scratch};

fn with_objects() -> Scratch {
    let scratch = Scratch::new();
    scratch.object("shader", SHADER);
    scratch.object("library", LIBRARY);
    scratch
}

fn replace(bytes: &[u8], from: &str, to: &str) -> Vec<u8> {
    let start = bytes.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    [&bytes[..start], to.as_bytes(), &bytes[start + from.len()..]].concat()
}

#[test]
fn each_kind_of_wrong_file_is_named_with_its_cause() {
    let scratch = with_objects();
    let object = scratch.read("library.spvo");
    let files = [
        (Vec::new(), "it is empty"),
        (object[..object.len() - 8].to_vec(), "it is truncated"),
        (object[..object.len() / 2 + 1].to_vec(), "it is truncated"),
        (object[..20].to_vec(), "it is truncated"),
        ([&object[..], &[0; 4]].concat(), "data follows its end"),
        (replace(&object, "scale", "scalp"), "it is corrupted"),
        (replace(&object, "spirv-ld object 2", "spirv-ld object 7"), "object format 7"),
        (b"!<arch>\nlib.rmeta/".to_vec(), "it is an rlib"),
        (b"#![no_std]\n".to_vec(), "it is a text file"),
        (b"\x7fELF\x02\x01\x01\0".to_vec(), "it is not SPIR-V"),
    ];
    for (bytes, cause) in files {
        scratch.write("bad.spvo", bytes);
        for command in [
            "link shader.spvo bad.spvo -o out.spv --manifest out.json",
            "object bad.spvo -o out.spvo",
            "inspect bad.spvo",
        ] {
            scratch.fails(command, &["`bad.spvo`", cause]);
        }
    }
    scratch.fails("link missing.spvo -o out.spv", &["`missing.spvo`", "No such file"]);
    scratch.fails("link shader.raw -o out.spv", &["`shader.raw`", "`spirv-ld object` makes one"]);
    scratch.fails("object shader.spvo -o out.spvo", &["`shader.spvo`", "an object already"]);
}

#[test]
fn no_changed_byte_goes_unnoticed() {
    let scratch = with_objects();
    let object = scratch.read("library.spvo");
    let [shader, bad, output] = ["shader.spvo", "bad.spvo", "out.spv"].map(|name| scratch.directory.join(name));
    for position in 0..object.len() {
        let mut corrupted = object.clone();
        corrupted[position] ^= 1 << (position % 7);
        scratch.write("bad.spvo", corrupted);
        let outcome =
            spirv_ld::run(["link".as_ref(), shader.as_os_str(), bad.as_os_str(), "-o".as_ref(), output.as_os_str()]);
        assert!(!outcome.success && outcome.stderr.contains("bad.spvo"), "byte {position}: {}", outcome.stderr);
    }
}

#[test]
fn objects_must_agree_on_target_and_front_end() {
    let scratch = with_objects();
    scratch.succeeds("object library.raw -o old.spvo --target-env=vulkan1.1");
    scratch.fails("link shader.spvo old.spvo -o out.spv", &["`old.spvo`", "built for `vulkan1.1`", "`vulkan1.2`"]);

    scratch.write("newer.raw", replace(&assemble(LIBRARY), "0_10_0", "0_11_0"));
    scratch.succeeds("object newer.raw -o newer.spvo");
    scratch.fails("link shader.spvo newer.spvo -o out.spv", &["`newer.spvo`", "front end 0_10_0", "0_11_0"]);
    scratch.write("unknown.raw", replace(&assemble(LIBRARY), "0_10_0", "9_99_9"));
    scratch.fails("object unknown.raw -o out.spvo", &["`unknown.raw`", "front end 9_99_9"]);
}

#[test]
fn a_module_of_the_other_byte_order_is_read() {
    let scratch = with_objects();
    scratch.write(
        "swapped.raw",
        scratch.read("library.raw").chunks(4).flat_map(|word| word.iter().rev()).copied().collect::<Vec<_>>(),
    );
    scratch.succeeds("object swapped.raw -o swapped.spvo --crate-name=library --label=//test:library");
    assert!(scratch.read("swapped.spvo") == scratch.read("library.spvo"));
}

#[test]
fn argument_files_may_have_crlf_and_a_byte_order_mark() {
    let scratch = with_objects();
    scratch.write("arguments", "\u{feff}shader.spvo\r\nlibrary.spvo\r\n--output=with space.spv\r\n");
    scratch.succeeds("link @arguments");
    assert!(scratch.disassemble("with space.spv").contains("OpIMul"));
}

#[test]
fn misspelt_names_get_a_suggestion() {
    let scratch = with_objects();
    let link = "link shader.spvo library.spvo -o out.spv";
    scratch.fails(&format!("{link} --capability=int64"), &["did you mean `Int64`?"]);
    scratch.fails(&format!("{link} -Ctarget-feature=+GroupNonUnifrom"), &["did you mean `GroupNonUniform`?"]);
    scratch.fails(&format!("{link} --entry-point=mian"), &["no entry point `mian`", "did you mean `main`?"]);
    scratch.fails(&format!("{link} --spec-constant=7=1"), &["specialisation constant with the id 7"]);
}
