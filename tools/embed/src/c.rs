//! A header for C99 and C++, in which every name starts with the file's.

use std::fmt::{Error, Write};

use crate::items::{Blob, HEADING, Identifiers, Items, Value, word_lines};

pub fn write(items: &Items, stem: &str) -> Result<String, Error> {
    let mut identifiers = Identifiers::default();
    let prefix = identifiers.claim(stem);
    // Joining names can make two alike again, as with `a_b` + `c` and `a` + `b_c`.
    let mut macro_name = |name: &str| identifiers.claim(&format!("{prefix}_{name}")).to_ascii_uppercase();
    let guard = macro_name("h");
    let mut text = format!("/* {HEADING} */\n#ifndef {guard}\n#define {guard}\n\n#include <stdint.h>\n");
    for group in &items.entry_points {
        writeln!(text)?;
        let mut define =
            |name, value| writeln!(text, "#define {} {value}", macro_name(&format!("{}_{name}", group.identifier)));
        for (name, value) in &group.constants {
            match *value {
                Value::Number(number) => define(name.as_str(), format!("{number}u"))?,
                Value::Text(ref value) => define(name, string_literal(value))?,
                Value::Blob(index) => {
                    define(name, format!("{prefix}_module_{index}"))?;
                    if let Blob::Words(words) = &items.blobs[index] {
                        define("word_count", format!("{}u", words.len()))?;
                    }
                }
            }
        }
    }
    for (index, blob) in items.blobs.iter().enumerate() {
        let name = format!("{prefix}_module_{index}[]");
        match blob {
            Blob::Words(words) => writeln!(text, "\nstatic const uint32_t {name} = {{\n{}}};", word_lines(words))?,
            Blob::Text(source) => {
                let lines: Vec<_> = source.split_inclusive('\n').map(string_literal).collect();
                writeln!(text, "\nstatic const char {name} =\n    {};", lines.join("\n    "))?;
            }
        }
    }
    writeln!(text, "\n#endif")?;
    Ok(text)
}

/// An octal escape ends after three digits, where a hexadecimal one would run on. `?` may start a trigraph.
fn string_literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b'\n' => "\\n".to_owned(),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}
