//! Errors, as data: a message, the Rust line, and the calls that lead there.

use crate::ir::{EntryPoint, Function, FunctionId, InstId, Loc, Pool, Program, SourceRange};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt::Display;
use std::path::Path;

pub type Result<T, E = Errors> = std::result::Result<T, E>;

#[derive(Debug, Default)]
pub struct Errors(pub Vec<Diagnostic>);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: String,
    pub range: SourceRange,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Note {
    pub is_help: bool,
    pub message: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub message: String,
    pub span: Option<Span>,
    pub notes: Vec<Note>,
    pub is_panic: bool,
    pub is_warning: bool,
    /// It is about what the Rust asks for, so the user's own line says more than a library's.
    pub starts_at_user: bool,
}

impl From<Diagnostic> for Errors {
    fn from(error: Diagnostic) -> Self {
        Self(vec![error])
    }
}

impl Errors {
    /// Moves the errors that ask for it to their innermost line of the user's code, and keeps one for each such line.
    pub fn start_at_user(&mut self, is_users: impl Fn(&str) -> bool) {
        let mut seen = rustc_hash::FxHashSet::default();
        let is_own = |span: &Option<Span>| span.as_ref().is_some_and(|span| is_users(&span.file));
        self.0.retain_mut(|error| {
            let own = error.notes.iter().position(|note| is_own(&note.span));
            if let Some(own) = own.filter(|_| error.starts_at_user && !is_own(&error.span)) {
                // The first note names the function that the error lies in, and the calls in between are left out.
                let call = error.notes.drain(1..=own).next_back().and_then(|call| call.span);
                error.notes[0].span = std::mem::replace(&mut error.span, call);
            }
            let line =
                error.span.as_ref().filter(|_| error.starts_at_user).map(|span| (span.file.clone(), span.range.line));
            line.is_none_or(|line| seen.insert(line))
        });
    }

    /// Keeps one of the errors that say the same of the same place.
    pub fn into_result(mut self) -> Result<()> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.0.retain(|error| seen.insert((error.message.clone(), error.span.clone())));
        if self.0.is_empty() { Ok(()) } else { Err(self) }
    }
}

impl Span {
    pub fn of(pool: &Pool, loc: Loc) -> Option<Self> {
        pool.innermost(loc).map(|(file, range)| Self { file: pool[file].into(), range })
    }
}

impl Diagnostic {
    pub fn new(message: impl Into<String>) -> Self {
        let (message, notes) = (message.into(), Vec::new());
        Self { message, span: None, notes, is_panic: false, is_warning: false, starts_at_user: false }
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self { is_warning: true, starts_at_user: true, ..Self::new(message) }
    }

    pub fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot read `{}`: {cause}", path.display()))
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::new(format!("cannot write `{}`: {cause}", path.display()))
    }

    pub fn at(self, pool: &Pool, loc: Loc) -> Self {
        Self { span: Span::of(pool, loc), ..self }
    }

    pub fn note(mut self, message: impl Into<String>) -> Self {
        self.notes.push(Note { is_help: false, message: message.into(), span: None });
        self
    }

    pub fn help(mut self, message: impl Into<String>) -> Self {
        self.notes.push(Note { is_help: true, message: message.into(), span: None });
        self
    }
}

/// For each function that some entry points reach, a shortest chain of calls to it.
pub struct Callers<'a> {
    program: &'a Program,
    reached_by: FxHashMap<FunctionId, Caller<'a>>,
    /// Nearest to an entry point first.
    pub functions: Vec<FunctionId>,
}

enum Caller<'a> {
    Entry(&'a EntryPoint),
    Call(FunctionId, InstId),
}

impl<'a> Callers<'a> {
    pub fn new(program: &'a Program, entry_points: &'a [EntryPoint]) -> Self {
        let mut callers = Self { program, reached_by: FxHashMap::default(), functions: Vec::new() };
        let mut queue: VecDeque<_> = entry_points.iter().map(|entry| (entry.function, Caller::Entry(entry))).collect();
        while let Some((id, caller)) = queue.pop_front() {
            if let std::collections::hash_map::Entry::Vacant(slot) = callers.reached_by.entry(id) {
                slot.insert(caller);
                callers.functions.push(id);
                queue.extend(program.functions[id].calls().map(|(call, callee)| (callee, Caller::Call(id, call))));
            }
        }
        callers
    }

    /// The functions from `function` up to the entry point, each with the place in it. Inlined ones are there too.
    pub fn chain(&self, mut function: FunctionId, mut loc: Loc) -> (Vec<(&'a str, Loc)>, Option<&'a EntryPoint>) {
        let program = self.program;
        let mut frames = Vec::new();
        loop {
            let known = if loc == Loc::UNKNOWN { program.functions[function].loc } else { loc };
            frames.extend(program.pool.frames(known, program.name_of(function)));
            match self.reached_by.get(&function) {
                Some(&Caller::Call(caller, call)) => (function, loc) = (caller, program.functions[caller][call].loc),
                Some(Caller::Entry(entry)) => return (frames, Some(entry)),
                None => return (frames, None),
            }
        }
    }

    /// Puts an error at a place in a function, and adds the calls that lead there.
    pub fn locate(&self, error: Diagnostic, function: FunctionId, loc: Loc) -> Diagnostic {
        /// A longer chain loses its middle.
        const SHOWN_AT_EACH_END: usize = 16;
        let pool = &self.program.pool;
        let (mut frames, entry) = self.chain(function, loc);
        let span = frames.iter().find_map(|&(_, loc)| Span::of(pool, loc));
        // The entry function is a stub that the front end wraps around the Rust one.
        frames.retain(|&(name, _)| name != Function::UNNAMED);
        let mut notes = Vec::new();
        for (depth, &(name, loc)) in frames.iter().enumerate() {
            let (message, span) = match depth {
                0 => (format!("in `{name}`"), None),
                _ if depth < SHOWN_AT_EACH_END || depth + SHOWN_AT_EACH_END >= frames.len() => {
                    (format!("called by `{name}`"), Span::of(pool, loc))
                }
                SHOWN_AT_EACH_END => (format!("through {} more calls", frames.len() - 2 * SHOWN_AT_EACH_END), None),
                _ => continue,
            };
            notes.push(Note { is_help: false, message, span });
        }
        let reached = entry.map(|entry| format!("reached from the {} entry point `{}`", entry.stage(), entry.name));
        notes.extend(reached.map(|message| Note { is_help: false, message, span: None }));
        Diagnostic { span: error.span.or(span), notes: [notes, error.notes].concat(), ..error }
    }

    pub fn locate_inst(&self, error: Diagnostic, function: FunctionId, inst: InstId) -> Diagnostic {
        self.locate(error, function, self.program.functions[function][inst].loc)
    }
}

/// The candidate that `name` is most likely a misspelling of.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let unqualified = candidate.rsplit("::").next().unwrap_or_default();
        let [whole, last] = [&candidate, unqualified].map(|text| strsim::normalized_damerau_levenshtein(&name, text));
        whole.max(0.99 * last)
    };
    let rated = candidates.into_iter().map(|candidate| (likeness(candidate), candidate));
    rated.filter(|&(likeness, _)| likeness >= 0.45).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, candidate)| candidate)
}
