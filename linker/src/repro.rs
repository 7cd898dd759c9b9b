//! A bundle that replays one command anywhere: its inputs, and its arguments in a file named `command`.

use crate::diagnostic::Diagnostic;
use crate::object::sources::path_beside;
use std::path::{Path, PathBuf};

pub fn write(bundle: &Path, arguments: &[String], inputs: &[&PathBuf], outputs: &[&str]) -> Result<(), Diagnostic> {
    let mut archive = tar::Builder::new(Vec::new());
    let mut add = |name: &Path, bytes: &[u8]| {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, name, bytes).map_err(|error| Diagnostic::unwritable(bundle, error))
    };
    let mut command = arguments.to_vec();
    for (number, input) in inputs.iter().enumerate() {
        let name = Path::new("inputs").join(number.to_string()).join(input.file_name().unwrap_or_default());
        add(&name, &std::fs::read(input).map_err(|error| Diagnostic::unreadable(input, error))?)?;
        if let Ok(sources) = std::fs::read(path_beside(input)) {
            add(&path_beside(&name), &sources)?;
        }
        for (new, old) in command.iter_mut().zip(arguments) {
            if let Some(flag @ ("" | "--library=" | "--loaded-crates=")) =
                input.to_str().and_then(|input| old.strip_suffix(input))
            {
                *new = format!("{flag}{}", name.display());
            }
        }
    }
    // A later flag overrides an earlier one, so the replay writes into its own directory.
    command.extend(outputs.iter().map(|&flag| flag.into()).chain(["--repro=replayed.tar".into()]));
    add("command".as_ref(), (command.join("\n") + "\n").as_bytes())?;
    crate::files::write(bundle, &archive.into_inner().map_err(|error| Diagnostic::unwritable(bundle, error))?)
}
