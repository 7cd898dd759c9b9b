//! Where the linker is: for the timings, and for the report of a panic.

use crate::diagnostic::Diagnostic;
use crate::ir::{Pool, Text, current_function, enter_function};
use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::sync::Mutex;
use std::thread::ThreadId;
use std::time::{Duration, Instant};

thread_local! {
    static PASS: Cell<&'static str> = const { Cell::new("start") };
}

pub struct Event {
    pub pass: &'static str,
    pub thread: ThreadId,
    pub start: Duration,
    pub duration: Duration,
    pub peak_memory_kib: i64,
}

pub struct Progress {
    start: Instant,
    events: Option<Mutex<Vec<Event>>>,
}

impl Progress {
    pub fn new(timed: bool) -> Self {
        Self { start: Instant::now(), events: timed.then(Mutex::default) }
    }

    pub fn pass<T>(&self, pass: &'static str, work: impl FnOnce() -> T) -> T {
        let (outer, start) = (PASS.replace(pass), self.start.elapsed());
        let result = work();
        PASS.set(outer);
        enter_function(None);
        if let Some(Ok(mut events)) = self.events.as_ref().map(Mutex::lock) {
            let (thread, duration) = (std::thread::current().id(), self.start.elapsed() - start);
            events.push(Event { pass, thread, start, duration, peak_memory_kib: peak_memory_kib() });
        }
        result
    }

    pub fn pass_if<T>(&self, chosen: bool, pass: &'static str, work: impl FnOnce() -> T) -> Option<T> {
        chosen.then(|| self.pass(pass, work))
    }

    pub fn take_events(&self) -> Vec<Event> {
        self.events
            .iter()
            .filter_map(|events| events.lock().ok())
            .flat_map(|mut events| std::mem::take(&mut *events))
            .collect()
    }
}

fn peak_memory_kib() -> i64 {
    // SAFETY: all zeroes is a valid `rusage`, and `getrusage` only writes to it.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_SELF, &mut usage);
        usage.ru_maxrss
    }
}

/// A fault of the linker's own.
pub struct Panic {
    pub message: String,
    pass: &'static str,
    function: Option<Text>,
}

pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    std::panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let message = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        Panic { message: message.unwrap_or("no message").into(), pass: PASS.get(), function: current_function() }
    })
}

impl Panic {
    pub fn report(&self, pool: &Pool) -> Diagnostic {
        let function = self.function.map(|name| format!(", in `{}`", &pool[name])).unwrap_or_default();
        let mut error =
            Diagnostic::new(format!("spirv-ld panicked in the pass `{}`{function}: {}", self.pass, self.message));
        error.is_panic = true;
        error.note("this is a bug in the linker, not in your shader").help(
            "add `--repro=bundle.tar` to this command (under Bazel, `--subcommands` shows it) and report the bundle; \
             once unpacked, `spirv-ld @command` replays it without Bazel",
        )
    }
}

#[cfg(test)]
#[test]
fn of_panics_on_several_threads_the_first_function_s_is_reported() {
    use crate::ir::{Block, Function, Inst, Loc, Op, Program, Wait, operands};
    let mut program = Program { threads: 4, ..Program::default() };
    let ids = ["fine", "first", "second", "last"].map(|name| {
        let mut function = Function { name: Some(program.pool.text(name)), ..Function::default() };
        let insts = vec![function.insts.push(Inst::new(Op::Return, Pool::VOID, operands![], Loc::UNKNOWN))];
        function.blocks.push(Block { insts, merge: None });
        program.functions.push(function)
    });
    let caught = catch(|| {
        program.edit_in_parallel(&ids, Wait::ForNothing, |pool, id, _, _| {
            pool.index(id.raw());
            assert!(!ids[1..3].contains(&id), "broken {}", id.raw());
        })
    });
    let report = caught.expect_err("two changes panic").report(&program.pool);
    assert!(report.message.ends_with("in `first`: broken 1"), "{}", report.message);
    // The program is whole enough for a dump.
    assert_eq!(ids.map(|id| program.functions[id].is_defined()), [true, false, false, true]);
    program.pool.new_identity();
}

#[cfg(test)]
#[test]
fn a_panic_names_the_pass_and_the_function_and_says_how_to_report_it() {
    let mut program = crate::ir::Program::default();
    let name = Some(program.pool.text("sky::shade"));
    let id = program.functions.push(crate::ir::Function { name, ..Default::default() });
    let progress = Progress::new(false);
    let caught = catch(|| progress.pass("fold", || program.edit(id, |_, function, _| function.has_variables())));
    let report = caught.expect_err("an import has no first block").report(&program.pool);
    assert!(
        report.is_panic
            && report.message.starts_with("spirv-ld panicked in the pass `fold`, in `sky::shade`: index out of")
    );
    assert!(report.notes.iter().any(|note| note.message.contains("--repro=")));
}
