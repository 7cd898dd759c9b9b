//! Objects: what is kept of one crate between compiling it and linking it.

mod format;
mod index;
mod input;
pub mod sources;
mod write;

pub use format::Identity;
pub use index::symbol_hash;
pub use input::Input;
pub use write::write;

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::{Program, SourceRange};
use crate::load::{Loader, Settings};
use crate::passes;
use crate::progress::Progress;
use crate::target::Target;
use rustc_hash::FxHashSet;

pub struct Object {
    pub words: Vec<u32>,
    pub sources: Vec<u8>,
}

/// Keeps what a raw module's exports and entry points reach, simplified as far as it can be alone.
pub fn make(
    raw: Input,
    identity: Identity,
    target: Target,
    progress: &Progress,
    program: &mut Program,
) -> Result<Object> {
    let blame = |cause: String| Diagnostic::unreadable(&raw.path, cause);
    if raw.is_object() {
        return Err(blame("it is an object already".into()).into());
    }
    let exports =
        progress.pass("load", || Loader::new(std::slice::from_ref(&raw), Settings::default(), program).load_all())?;
    let roots = [program.entry_functions(), exports.clone()].concat();
    progress.pass("simplify", || passes::simplify::inline_small(program, &roots));

    let written = progress.pass("write", || write(program, &exports, &raw, identity, target)).map_err(blame)?;

    let pool = &program.pool;
    let in_notes = pool.all_decorations().filter_map(|decoration| Some(SourceRange::parse(decoration.note('L')?)?.0));
    let named: FxHashSet<_> = written.files.iter().map(|&file| &pool[file]).chain(in_notes).collect();
    let embedded = input::embedded_sources(&raw).map_err(blame)?;
    let kept = embedded.iter().filter(|(name, _)| named.contains(name)).map(|(name, text)| (*name, &text[..]));
    Ok(Object { words: written.words, sources: sources::encode(kept) })
}
