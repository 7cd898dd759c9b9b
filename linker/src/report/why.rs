//! `spirv-ld why`.

use crate::diagnostic::{Callers, Diagnostic, Result, Span, nearest};
use crate::ir::{Function, Loc};
use crate::load::load_reached;
use indexmap::{IndexMap, IndexSet};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Why {
    /// A function's symbol, its path, or the end of its path
    symbol: String,
    #[arg(required = true, value_name = "OBJECT")]
    objects: Vec<PathBuf>,
    /// Start from this entry point only
    #[arg(long, value_name = "NAME")]
    entry_point: Vec<String>,
}

impl Why {
    fn matches(&self, name: &str) -> bool {
        [name, super::without_generic_arguments(name)]
            .iter()
            .any(|name| name.strip_suffix(&self.symbol).is_some_and(|path| path.is_empty() || path.ends_with("::")))
    }

    pub fn run(self) -> Result<String> {
        let (_, program) = load_reached(&self.objects, &self.entry_point)?;
        let (pool, callers) = (&program.pool, Callers::new(&program, &program.entry_points));
        // Each name that is alive, inlined or not: a function, a place in it, and how many frames lie below the name.
        let mut alive = IndexMap::new();
        for &id in &callers.functions {
            let function = &program.functions[id];
            alive.extend(function.symbol.map(|symbol| (&pool[symbol], (id, Loc::UNKNOWN, 0))));
            for loc in [Loc::UNKNOWN].into_iter().chain(function.insts.iter().map(|inst| inst.loc)) {
                for (below, (name, _)) in pool.frames(loc, program.name_of(id)).into_iter().enumerate() {
                    alive.entry(name).or_insert((id, loc, below));
                }
            }
        }

        let mut chains = IndexSet::new();
        for (_, &(id, loc, below)) in alive.iter().filter(|(name, _)| self.matches(name)) {
            let (frames, entry) = callers.chain(id, loc);
            let mut frames = frames.into_iter().skip(below).filter(|&(name, _)| name != Function::UNNAMED);
            let mut text: String = frames.next().map(|(name, _)| format!("{name}\n")).unwrap_or_default();
            for (name, loc) in frames {
                let place = Span::of(pool, loc)
                    .map(|span| format!(" at {}:{}", span.file, span.range.line))
                    .unwrap_or_default();
                text += &format!("  called by {name}{place}\n");
            }
            text.extend(
                entry.map(|entry| format!("  reached from the {} entry point `{}`\n", entry.stage(), entry.name)),
            );
            chains.insert(text);
        }
        if chains.is_empty() {
            let error = Diagnostic::new(format!("no entry point reaches `{}`, so a link leaves it out", self.symbol));
            let near = nearest(&self.symbol, alive.keys().copied()).map(|near| format!("`{near}` is reached"));
            return Err(near.into_iter().fold(error, Diagnostic::note).into());
        }
        Ok(Vec::from_iter(chains).join("\n"))
    }
}
