//! Waits for one of a set of files to change.
//!
//! It watches their directories, since an editor may save by renaming another file over the old one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use shader_build::{Result, Sources};

/// One save can be several events, and "save all" several files.
const SETTLING: Duration = Duration::from_millis(50);

pub struct Changes {
    watcher: RecommendedWatcher,
    events: Receiver<notify::Result<Event>>,
    files: BTreeSet<PathBuf>,
    /// A file that changed before it was watched.
    missed: Option<PathBuf>,
}

impl Changes {
    pub fn new() -> Result<Self> {
        let (sender, events) = channel();
        let watcher = RecommendedWatcher::new(sender, Config::default().with_follow_symlinks(false))?;
        Ok(Self { watcher, events, files: BTreeSet::new(), missed: None })
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Watches the sources of a build that `began` at that time.
    pub fn watch(&mut self, sources: Sources, began: SystemTime) -> Result<()> {
        let nearest = sources.files.iter().filter_map(|file| file.ancestors().skip(1).find(|above| above.is_dir()));
        // Old ones too: a directory that was replaced has lost its watch.
        for directory in nearest.collect::<BTreeSet<_>>() {
            match self.watcher.watch(directory, RecursiveMode::NonRecursive) {
                Err(error) if directory.is_dir() => {
                    return Err(format!("cannot watch {}: {error}", directory.display()).into());
                }
                _ => {}
            }
        }
        let since = began..=SystemTime::now();
        let is_recent =
            |file: &&PathBuf| file.metadata().and_then(|it| it.modified()).is_ok_and(|time| since.contains(&time));
        self.missed = sources.files.difference(&self.files).find(is_recent).cloned();
        if sources.trouble.is_none() {
            self.files.clear();
        }
        self.files.extend(sources.files);
        Ok(())
    }

    /// Returns the path that changed. After a failure any new file counts, as it may be the one that was missing.
    pub fn wait(&mut self, failed: bool) -> Result<PathBuf> {
        let mut changed = self.missed.take();
        let path = loop {
            match changed {
                Some(path) => break path,
                None => changed = self.notice(self.events.recv()??, failed),
            }
        };
        std::thread::sleep(SETTLING);
        while let Ok(event) = self.events.try_recv() {
            self.notice(event?, failed);
        }
        Ok(path)
    }

    fn notice(&mut self, event: Event, failed: bool) -> Option<PathBuf> {
        if event.need_rescan() {
            return self.files.first().cloned();
        }
        if event.kind.is_access() {
            return None;
        }
        let may_be_new = matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        let mut changed = None;
        for path in event.paths {
            let is_new = may_be_new && path.exists() && !is_by_product(&path);
            if is_new && path.is_dir() {
                // It may be gone again by now.
                self.watcher.watch(&path, RecursiveMode::Recursive).ok();
            }
            let holds_source = self.files.range(path.clone()..).next().is_some_and(|file| file.starts_with(&path));
            if holds_source || (is_new && failed) {
                changed = Some(path);
            }
        }
        changed
    }
}

/// What builds and editors leave beside sources.
fn is_by_product(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(['.', '#'])
        || name.starts_with("bazel-")
        || name.ends_with('~')
        || ["MODULE.bazel.lock", "target"].contains(&&*name)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    /// Watches `a.rs`, in a directory of the test's own.
    fn watching(began: SystemTime) -> (PathBuf, Changes) {
        let scratch = std::env::var_os("TEST_TMPDIR").map_or_else(std::env::temp_dir, PathBuf::from);
        let name = format!("{}-{}", std::process::id(), std::thread::current().name().unwrap().replace(':', "_"));
        let directory = scratch.canonicalize().unwrap().join(name);
        fs::create_dir(&directory).unwrap();
        fs::write(directory.join("a.rs"), "").unwrap();
        let mut changes = Changes::new().unwrap();
        changes.watch(Sources { files: [directory.join("a.rs")].into(), trouble: None }, began).unwrap();
        (directory, changes)
    }

    fn later() -> SystemTime {
        SystemTime::now() + Duration::from_secs(60)
    }

    #[test]
    fn a_save_by_renaming_counts_and_other_files_do_not() {
        let (directory, mut changes) = watching(later());
        for _ in 0..2 {
            fs::write(directory.join("draft"), "new").unwrap();
            fs::rename(directory.join("draft"), directory.join("a.rs")).unwrap();
            assert_eq!(changes.wait(false).unwrap(), directory.join("a.rs"));
        }
    }

    #[test]
    fn after_a_failure_a_new_file_counts_even_in_a_new_directory() {
        let (directory, mut changes) = watching(later());
        fs::read(directory.join("a.rs")).unwrap();
        fs::write(directory.join(".a.rs.swp"), "").unwrap();
        fs::create_dir(directory.join("noise")).unwrap();
        assert_eq!(changes.wait(true).unwrap(), directory.join("noise"));
        fs::write(directory.join("noise/mod.rs"), "").unwrap();
        assert_eq!(changes.wait(true).unwrap(), directory.join("noise/mod.rs"));
    }

    #[test]
    fn a_save_during_the_first_build_is_not_lost() {
        let (directory, mut changes) = watching(SystemTime::now() - Duration::from_secs(60));
        assert_eq!(changes.wait(false).unwrap(), directory.join("a.rs"));
    }
}
