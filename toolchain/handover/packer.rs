//! `packer DIRECTORY STAMP SOURCE... -- NAME=FILE...` copies the files, and then the stamp that vouches for them.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    pack(&env::args().skip(1).collect::<Vec<_>>())
}

fn pack(arguments: &[String]) -> io::Result<()> {
    let mut lists = arguments.split(|argument| argument == "--");
    let (Some([directory, stamp, sources @ ..]), Some(copies)) = (lists.next(), lists.next()) else {
        return Err(io::Error::other("usage: packer DIRECTORY STAMP SOURCE... -- NAME=FILE..."));
    };
    // After an edit in mid-build, nobody knows which version the files were built from.
    let stamp = fs::read(stamp)?;
    if !stamp.ends_with(&sources.iter().map(fs::read).collect::<io::Result<Vec<_>>>()?.concat()) {
        return Ok(());
    }
    for (name, file) in copies.iter().filter_map(|copy| copy.split_once('=')) {
        let copy = Path::new(directory).join("files").join(name);
        fs::create_dir_all(copy.parent().unwrap())?;
        fs::copy(file, copy)?;
    }
    fs::write(Path::new(directory).join("STAMP"), stamp)
}

#[test]
fn packs_only_if_the_sources_are_as_they_were_before_the_build() {
    env::set_current_dir(env::var("TEST_TMPDIR").unwrap()).unwrap();
    for (name, text) in [("stamp", "a 3\nb 3\nonetwo"), ("a", "one"), ("b", "two"), ("edited", "tow"), ("ld", "built")]
    {
        fs::write(name, text).unwrap();
    }
    pack(&["same", "stamp", "a", "b", "--", "linker/ld=ld"].map(String::from)).unwrap();
    assert_eq!(fs::read("same/files/linker/ld").unwrap(), b"built");
    assert_eq!(fs::read("same/STAMP").unwrap(), fs::read("stamp").unwrap());

    pack(&["other", "stamp", "a", "edited", "--", "linker/ld=ld"].map(String::from)).unwrap();
    assert!(!Path::new("other/STAMP").exists());
}
