//! The dumps that are lists and tables.

use crate::ir::{FunctionId, GlobalId, Program};
use crate::load::load_whole;
use crate::object::Input;
use crate::passes::check::deferred::{Cause, cause_in_global, cause_in_inst};
use crate::progress::Event;
use crate::report::table;
use serde_json::json;

pub fn dce(inputs: &[Input], program: &Program) -> String {
    let mut counts = vec![0; inputs.len()];
    program.functions.iter().filter(|function| function.is_defined()).for_each(|function| counts[function.origin] += 1);
    let figures = |(input, linked): (&Input, usize)| {
        let metadata = &input.metadata;
        [metadata.raw_bytes, 4 * input.words().len(), metadata.raw_functions, metadata.functions, linked]
    };
    let figures: Vec<_> = inputs.iter().zip(counts).map(figures).collect();
    let total = std::array::from_fn(|column| figures.iter().map(|row| row[column]).sum());
    let names = inputs.iter().map(|input| input.metadata.identity.crate_name.as_str()).chain(["total"]);
    let rows = names.zip(figures.iter().chain([&total])).map(|(name, row)| (name.to_string(), row.to_vec()));
    table(&["crate", "raw bytes", "object bytes", "raw functions", "object functions", "linked functions"], rows)
}

/// What each input holds that cannot be used, reached or not. With `everything`, not only functions.
pub fn deferred_errors(inputs: &[Input], everything: bool) -> String {
    let mut text = String::new();
    for input in inputs {
        let Ok((program, exports)) = load_whole(input) else { continue };
        let mut lines = functions_with_errors(&program, &[exports, program.entry_functions()].concat(), everything);
        if everything {
            lines.extend(globals_with_errors(&program));
        }
        lines.sort();
        lines.dedup();
        if !lines.is_empty() {
            text += &format!("{}:\n    {}\n", input.describe(), lines.join("\n    "));
        }
    }
    text
}

fn reason(cause: &Cause) -> String {
    let place = cause.span.as_ref().map(|span| format!(" ({}:{})", span.file, span.range.line)).unwrap_or_default();
    format!("{}{place}", cause.reason.lines().next().unwrap_or_default())
}

fn functions_with_errors(program: &Program, roots: &[FunctionId], with_provenance: bool) -> Vec<String> {
    let mut reasons = rustc_hash::FxHashMap::<FunctionId, String>::default();
    let mut lines = Vec::new();
    for id in program.callees_first(roots) {
        let function = &program.functions[id];
        let own = function.insts.iter().find_map(|inst| cause_in_inst(&program.pool, inst)).map(|cause| {
            (
                reason(&cause),
                if cause.origin.is_some() { "infected by a type or constant".into() } else { "origin".into() },
            )
        });
        let inherited = || {
            let mut calls = function.calls();
            calls.find_map(|(_, callee)| {
                Some((reasons.get(&callee)?.clone(), format!("infected by `{}`", program.name_of(callee))))
            })
        };
        if let Some((reason, provenance)) = own.or_else(inherited) {
            let provenance = if with_provenance { format!(" [{provenance}]") } else { String::new() };
            lines.push(format!("function `{}`{provenance}: {reason}", program.name_of(id)));
            reasons.insert(id, reason);
        }
    }
    lines
}

fn globals_with_errors(program: &Program) -> impl Iterator<Item = String> {
    let pool = &program.pool;
    (0..pool.count()).map(GlobalId::new).filter_map(|id| {
        let cause = cause_in_global(pool, id)?;
        let provenance = if cause.origin == Some(id) { "origin" } else { "infected" };
        let name = pool.name(id).map(|name| format!(" `{name}`")).unwrap_or_default();
        Some(format!("Op{:?} #{}{name} [{provenance}]: {}", pool[id].op, id.index(), reason(&cause)))
    })
}

pub fn trace(events: &[Event]) -> String {
    let threads: indexmap::IndexSet<_> = events.iter().map(|event| event.thread).collect();
    let describe = |event: &Event| {
        json!({
            "name": event.pass,
            "ph": "X",
            "pid": 0,
            "tid": threads.get_index_of(&event.thread),
            "ts": event.start.as_micros() as u64,
            "dur": event.duration.as_micros() as u64,
            "args": { "peak_memory_kib": event.peak_memory_kib },
        })
    };
    format!("{}\n", json!({ "traceEvents": events.iter().map(describe).collect::<Vec<_>>() }))
}
