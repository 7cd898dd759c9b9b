//! `shader-embed MANIFEST OUTPUT`: writes a binary's modules, names and numbers as Rust or as a C header.

mod c;
mod items;
mod rust;

use std::path::PathBuf;

use anyhow::{Result, bail};
use shader_manifest::{Manifest, write_file};

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [manifest, output] = &arguments[..] else { bail!("usage: shader-embed MANIFEST OUTPUT.rs|OUTPUT.h") };
    let items = items::collect(&Manifest::read(manifest)?)?;
    let text = match output.extension().and_then(|extension| extension.to_str()) {
        Some("rs") => rust::write(&items)?,
        Some("h") => c::write(&items, &output.file_stem().unwrap_or_default().to_string_lossy())?,
        _ => bail!("{} ends in neither .rs nor .h", output.display()),
    };
    write_file(output, text)
}
