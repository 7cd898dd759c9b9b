//! Copies a shader binary's outputs into the source tree, or checks that the copies are current.
//!
//! `shader_write_back` passes everything in the environment, since a rule cannot set arguments.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs, io};

type Files = BTreeMap<PathBuf, Vec<u8>>;
type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    run().map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn run() -> Result<()> {
    let directory = PathBuf::from(env::var("WRITE_BACK_DIRECTORY")?);
    let updater = env::var("WRITE_BACK_UPDATER").ok();
    let root = match updater {
        Some(_) => PathBuf::new(),
        None => env::var_os("BUILD_WORKSPACE_DIRECTORY").ok_or("run this with `bazel run`")?.into(),
    };

    let (mut built, mut saved) = (Files::new(), Files::new());
    let mut manifest = PathBuf::new();
    for output in env::var("WRITE_BACK_OUTPUTS")?.lines().map(Path::new) {
        let copy = directory.join(output.file_name().ok_or("an output has no name")?);
        read(output, &copy, &mut built)?;
        read(&root.join(&copy), &copy, &mut saved)?;
        manifest = copy;
    }
    let mut stale: Vec<_> = built.keys().filter(|path| built.get(*path) != saved.get(*path)).collect();
    stale.extend(saved.keys().filter(|path| !built.contains_key(*path)));

    match updater {
        Some(updater) if !stale.is_empty() => {
            let list: String = stale.iter().map(|path| format!("\n  {}", path.display())).collect();
            Err(format!("these files are stale. Run `bazel run {updater}`.{list}").into())
        }
        // Files that are current keep their times, so cargo rebuilds nothing for them.
        _ => {
            // Modules, then the manifest, then what it no longer names.
            stale.sort_by_key(|path| (!built.contains_key(*path), **path == manifest));
            update(&stale.into_iter().map(|path| (root.join(path), built.get(path))).collect::<Vec<_>>())
        }
    }
}

/// Reads a file, or the modules in a directory, if it exists.
fn read(path: &Path, key: &Path, files: &mut Files) -> io::Result<()> {
    if path.is_dir() {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            if entry.path().extension().is_some_and(|extension| extension == "spv" || extension == "wgsl") {
                read(&entry.path(), &key.join(entry.file_name()), files)?;
            }
        }
    } else if path.exists() {
        files.insert(key.to_owned(), fs::read(path)?);
    }
    Ok(())
}

/// Writes or removes each file, in order. Everything is written under another name first, so a host that watches the
/// manifest finds each file that it names whole, and a failed write changes nothing.
fn update(changes: &[(PathBuf, Option<&Vec<u8>>)]) -> Result<()> {
    let draft = |path: &Path| path.with_added_extension(format!("{}.tmp", std::process::id()));
    let blame = |path: &Path, error: io::Error| format!("{}: {error}", path.display());
    let result = (|| {
        for (path, content) in changes.iter().filter_map(|(path, content)| Some((path, (*content)?))) {
            let written =
                path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(draft(path), content));
            written.map_err(|error| blame(path, error))?;
        }
        for (path, content) in changes {
            let (verb, result) = match content {
                Some(_) => ("wrote", fs::rename(draft(path), path)),
                None => ("removed", fs::remove_file(path)),
            };
            result.map_err(|error| blame(path, error))?;
            println!("{verb} {}", path.display());
        }
        Ok(())
    })();
    if result.is_err() {
        changes.iter().for_each(|(path, _)| drop(fs::remove_file(draft(path))));
    }
    result
}
