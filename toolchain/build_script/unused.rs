//! Tells Bazel which of a package's sources a script can do without, so that an edit to those does not rerun it.

use crate::Result;
use crate::invocation::Invocation;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// Writes `--unused-inputs`: each `--source`, below `root`, that lies in none of the files and directories in `used`.
pub fn list(invocation: &Invocation, root: &Path, used: impl Iterator<Item = PathBuf>) -> Result<()> {
    let Some(output) = invocation.optional("unused-inputs") else { return Ok(()) };
    let mut unused = String::new();
    // As in Cargo, a path that leads nowhere makes every edit count.
    if let Ok(used) = used.map(fs::canonicalize).collect::<io::Result<Vec<_>>>() {
        for source in invocation.all("source") {
            let file = root.join(source).canonicalize()?;
            if !used.iter().any(|path| file.starts_with(path)) {
                unused += &format!("{source}\n");
            }
        }
    }
    Ok(fs::write(output, unused)?)
}
