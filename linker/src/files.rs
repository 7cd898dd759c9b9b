//! Writes outputs so that none is ever partial, and an earlier one stays whole until the last moment.
//!
//! Everything is first written beside its destination under another name. Only when all of that has
//! succeeded is each renamed into place.

use crate::diagnostic::Diagnostic;
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Default)]
pub struct Staging {
    /// Each temporary path and its destination.
    staged: Vec<(PathBuf, PathBuf)>,
}

impl Staging {
    fn stage(&mut self, destination: &Path, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), Diagnostic> {
        let name = destination.file_name().ok_or_else(|| Diagnostic::unwritable(destination, "it names no file"))?;
        let temporary = destination.with_file_name(format!(".{}.{}.partial", name.display(), std::process::id()));
        self.staged.push((temporary.clone(), destination.into()));
        write(&temporary).map_err(|error| Diagnostic::unwritable(destination, error))
    }

    pub fn file(&mut self, destination: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
        if fs::metadata(destination).is_ok_and(|found| !found.is_file()) {
            // Renaming would replace a device or a pipe, where the user meant to write to it.
            return fs::write(destination, bytes).map_err(|error| Diagnostic::unwritable(destination, error));
        }
        self.stage(destination, |path| fs::write(path, bytes))
    }

    /// Replaces a directory of modules. One that holds anything else is not an earlier output, and is refused.
    pub fn modules<'a>(
        &mut self,
        destination: &Path,
        files: impl IntoIterator<Item = (String, &'a [u8])>,
    ) -> Result<(), Diagnostic> {
        let mut present = fs::read_dir(destination).into_iter().flatten().flatten().map(|entry| entry.path());
        if let Some(foreign) = present.find(|path| path.extension() != Some("spv".as_ref())) {
            return Err(Diagnostic::unwritable(
                destination,
                format!("it holds `{}`, which is not a module", foreign.display()),
            ));
        }
        self.stage(destination, |directory| {
            fs::create_dir_all(directory)?;
            files.into_iter().try_for_each(|(name, bytes)| fs::write(directory.join(name), bytes))
        })
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        for (temporary, destination) in &self.staged {
            let renamed = fs::rename(temporary, destination).or_else(|error| match error.kind() {
                io::ErrorKind::DirectoryNotEmpty => exchange(temporary, destination),
                _ => Err(error),
            });
            renamed.map_err(|error| Diagnostic::unwritable(destination, error))?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        for (temporary, _) in &self.staged {
            let _ = fs::remove_file(temporary).or_else(|_| fs::remove_dir_all(temporary));
        }
    }
}

/// Swaps two directories: in one step where the file system can.
fn exchange(a: &Path, b: &Path) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    {
        let [c_a, c_b] = [a, b].map(|path| std::ffi::CString::new(path.as_os_str().as_encoded_bytes()));
        // SAFETY: both are valid C strings that outlive the call.
        if unsafe {
            libc::renameat2(libc::AT_FDCWD, c_a?.as_ptr(), libc::AT_FDCWD, c_b?.as_ptr(), libc::RENAME_EXCHANGE)
        } == 0
        {
            return Ok(());
        }
    }
    let aside = a.with_extension("old");
    fs::rename(b, &aside)?;
    fs::rename(a, b)?;
    fs::rename(aside, a)
}

pub fn write(destination: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    let mut staging = Staging::default();
    staging.file(destination, bytes)?;
    staging.commit()
}

/// `path` as seen from `directory`, without a look at the disk.
pub fn relative(path: &Path, directory: &Path) -> PathBuf {
    let absolute = |path: &Path| std::path::absolute(Path::new(".").join(path)).unwrap_or_else(|_| path.into());
    let (path, directory) = (absolute(path), absolute(directory));
    let shared = path.components().zip(directory.components()).take_while(|(a, b)| a == b).count();
    let up = directory.components().skip(shared).map(|_| std::path::Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}
