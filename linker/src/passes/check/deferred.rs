//! Deferred errors: what the front end could not compile, which counts only if it is reached.

use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Decoration, Decorations, GlobalId, Inst, Op, Pool, Program, Traits};

/// A deferred error that an instruction has or depends on.
pub struct Cause<'a> {
    pub reason: &'a str,
    pub span: Option<Span>,
    /// The type or constant that has it, if the instruction itself does not.
    pub origin: Option<GlobalId>,
}

fn own_cause(pool: &Pool, decorations: Decorations, origin: Option<GlobalId>) -> Option<Cause<'_>> {
    let notes = || pool[decorations].iter();
    let reason = notes().find_map(Decoration::error_reason)?;
    let span = notes().find_map(Decoration::location).map(|(file, range)| Span { file: file.into(), range });
    Some(Cause { reason, span, origin })
}

pub fn cause_in_global(pool: &Pool, mut id: GlobalId) -> Option<Cause<'_>> {
    let is_infected = |&id: &GlobalId| pool.has(id, Traits::DEFERRED_ERROR);
    is_infected(&id).then_some(())?;
    loop {
        match own_cause(pool, pool[id].decorations, Some(id)) {
            None => id = pool[id].dependencies().find(is_infected)?,
            cause => return cause,
        }
    }
}

pub fn cause_in_inst<'a>(pool: &'a Pool, inst: &Inst) -> Option<Cause<'a>> {
    let mut globals = inst.args.iter().filter_map(|arg| arg.global()).chain([inst.ty]);
    // The front end notes this one on an operand, which inlining may have replaced.
    let sized_copy = || Cause { reason: "cannot memcpy dynamically sized data", span: None, origin: None };
    own_cause(pool, inst.decorations, None)
        .or_else(|| globals.find_map(|id| cause_in_global(pool, id)))
        .or_else(|| (inst.op == Op::CopyMemorySized).then(sized_copy))
}

fn with_help(reason: &str) -> Diagnostic {
    let mut parts = reason.split("\nhelp: ");
    let error = Diagnostic { starts_at_user: true, ..Diagnostic::new(parts.next().unwrap_or_default()) };
    parts.fold(error, Diagnostic::help)
}

pub fn check_deferred_errors(program: &Program) -> Result<()> {
    let pool = &program.pool;
    let mut reported = rustc_hash::FxHashSet::default();
    super::check_insts(program, |_, inst| {
        let Cause { reason, span, origin } = cause_in_inst(pool, inst)?;
        // A type or constant is shared by the whole crate, so its first use says more than its own location.
        match origin {
            Some(origin) => reported.insert(origin).then(|| with_help(reason)),
            None => Some(Diagnostic { span, ..with_help(reason) }),
        }
    })?;
    for entry in &program.entry_points {
        let mut kept = entry.interface.iter().filter(|&&id| pool.is_stage_variable(id));
        if let Some(cause) = kept.find_map(|&id| cause_in_global(pool, id)) {
            return Err(Diagnostic::new(cause.reason).at(pool, program.functions[entry.function].loc).into());
        }
    }
    Ok(())
}
