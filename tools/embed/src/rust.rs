//! Rust without inner attributes or `std`, so that it serves as a crate, a module or an `include!`.

use std::fmt::{Error, Write};

use crate::items::{Blob, HEADING, Items, Value, word_lines};

const KEYWORDS: &str = "abstract as async await become box break const continue crate do dyn else enum extern false \
    final fn for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct \
    super trait true try type typeof unsafe unsized use virtual where while yield";

pub fn write(items: &Items) -> Result<String, Error> {
    let mut text = format!("// {HEADING}\n");
    for group in &items.entry_points {
        let suffix = if KEYWORDS.split(' ').any(|keyword| keyword == group.identifier) { "_" } else { "" };
        writeln!(text, "\n#[allow(dead_code, missing_docs)]\npub mod {}{suffix} {{", group.identifier)?;
        for (name, value) in &group.constants {
            let name = name.to_ascii_uppercase();
            match *value {
                Value::Number(number) => writeln!(text, "    pub const {name}: u32 = {number};")?,
                Value::Text(ref value) => writeln!(text, "    pub const {name}: &str = {value:?};")?,
                Value::Blob(index) => {
                    let ty = if let Blob::Words(_) = items.blobs[index] { "&[u32]" } else { "&str" };
                    writeln!(text, "    pub static {name}: {ty} = super::MODULE_{index};")?;
                }
            }
        }
        writeln!(text, "}}")?;
    }
    for (index, blob) in items.blobs.iter().enumerate() {
        write!(text, "\n#[rustfmt::skip]\n#[allow(dead_code)]\nstatic MODULE_{index}: ")?;
        match blob {
            Blob::Words(words) => writeln!(text, "&[u32] = &[\n{}];", word_lines(words))?,
            Blob::Text(source) => writeln!(text, "&str = {source:?};")?,
        }
    }
    Ok(text)
}
