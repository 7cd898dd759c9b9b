//! Remembers the valid modules of one link for the next: an edit leaves most of a binary's modules as they were.

use super::tools::{self, Complaint};
use crate::diagnostic::Diagnostic;
use crate::options::LinkOptions;
use sha2::{Digest, Sha256};
use std::collections::BTreeSet;
use std::sync::Mutex;

pub struct Validated<'a> {
    options: &'a LinkOptions,
    /// Each line of the file is a hash of a module and of all else that decided its verdict.
    earlier: BTreeSet<String>,
    present: Mutex<BTreeSet<String>>,
}

impl<'a> Validated<'a> {
    /// A missing or damaged file only costs time.
    pub fn load(options: &'a LinkOptions) -> Self {
        let text = options.validated.as_ref().and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
        Self { options, earlier: text.lines().map(String::from).collect(), present: Mutex::default() }
    }

    /// Calls `validate`, unless the earlier link found the same module valid by the same rules.
    pub fn check(&self, sha256: &str, validate: impl FnOnce() -> Result<(), Complaint>) -> Result<(), Complaint> {
        let LinkOptions { validated: Some(_), target_env, validation, .. } = self.options else { return validate() };
        let rules = format!("{} {} {validation:?}", tools::version(), target_env.name);
        let key = format!("{:x}", Sha256::new_with_prefix(rules).chain_update(sha256).finalize());
        if !self.earlier.contains(&key) {
            validate()?;
        }
        self.present.lock().unwrap().insert(key);
        Ok(())
    }

    pub fn save(&self) -> Result<(), Diagnostic> {
        let Some(path) = &self.options.validated else { return Ok(()) };
        let lines: String = self.present.lock().unwrap().iter().flat_map(|key| [key, "\n"]).collect();
        crate::files::write(path, lines.as_bytes())
    }
}
