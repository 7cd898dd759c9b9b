//! From a raw module to an object: the part of a link that needs no other crate.

use crate::diagnostic::{Diagnostic, Result};
use crate::ir::Program;
use crate::load::{Loader, Settings, upgrade};
use crate::object::{Identity, Input, embedded_sources, sources, write};
use crate::passes::lower::unite_loop_entries;
use crate::passes::simplify::{drop_anchors_of_plain_calls, inline_small};
use crate::progress::Progress;
use crate::target::Target;
use rustc_hash::FxHashSet;

pub struct Object {
    pub words: Vec<u32>,
    pub sources: Vec<u8>,
}

/// Keeps what a raw module's exports and entry points reach, simplified as far as it can be alone.
pub fn make_object(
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
    let upgraded = progress.pass("upgrade", || upgrade(&raw, target)).map_err(blame)?;
    let upgraded = upgraded.map(|words| Input::from_words(&raw.path.to_string_lossy(), words)).transpose()?;
    let raw = upgraded.as_ref().unwrap_or(&raw);
    let settings = Settings { keep_variables: true, ..Settings::default() };
    let exports = progress.pass("load", || Loader::new(std::slice::from_ref(raw), settings, program).load_all())?;
    let roots = [program.entry_functions(), exports.clone()].concat();
    progress.pass("unite loop entries", || unite_loop_entries(program));
    progress.pass("drop anchors", || drop_anchors_of_plain_calls(program, &roots));
    progress.pass("simplify", || inline_small(program, &roots));

    let written = progress.pass("write", || write(program, &exports, raw, identity, target)).map_err(blame)?;

    let pool = &program.pool;
    let in_notes = pool.all_decorations().filter_map(|decoration| Some(decoration.location()?.0));
    let named: FxHashSet<_> = written.files.iter().map(|&file| &pool[file]).chain(in_notes).collect();
    let embedded = embedded_sources(raw).map_err(blame)?;
    let kept = embedded.iter().filter(|(name, _)| named.contains(name)).map(|(name, text)| (*name, &text[..]));
    Ok(Object { words: written.words, sources: sources::encode(kept) })
}
