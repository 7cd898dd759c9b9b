//! Traces a complaint about an instruction of the output back to the Rust line.

use super::Draft;
use super::locate::locate;
use super::tools::{self, Complaint};
use crate::allowed::{Allowed, missing_capability, missing_extension};
use crate::binary::{self, HEADER_WORDS, grammar};
use crate::diagnostic::Diagnostic;
use crate::emit::{Detail, Origin};
use crate::ir::{EntryPoint, GlobalId, Op, Program};
use crate::options::LinkOptions;
use rspirv::spirv::{Capability, Decoration};

pub fn explain(draft: &Draft, allowed: &Allowed, options: &LinkOptions, complaint: Complaint) -> Diagnostic {
    // With names, the message reads better; and before the optimiser, instructions can still be traced.
    let (Complaint { message, .. }, origin) = trace(draft, options).unwrap_or((complaint, None));
    let mut error = Diagnostic::new(format!("the module is not valid SPIR-V: {}", message.trim()));
    if let Some(Origin::EntryPoint(index)) = origin.filter(|_| message.contains("location assignment")) {
        error = overlapping_locations(draft.program, &draft.reach.entry_points[index], error);
    }
    let words = || message.split(|character: char| !character.is_alphanumeric() && character != '_');
    let mut capabilities =
        words().filter_map(|word| word.parse::<Capability>().ok()).filter(|&known| !allowed.has(known));
    if let Some(capability) = capabilities.next().filter(|_| message.to_lowercase().contains("capabilit")) {
        error.notes.extend(missing_capability("", &[capability]).notes);
    } else if let Some(extension) = words().find(|word| word.starts_with("SPV_")) {
        error.notes.extend(missing_extension("", extension).notes);
    }
    locate(draft.program, &draft.reach, error, origin.unwrap_or(Origin::EntryPoint(0)))
}

fn trace(draft: &Draft, options: &LinkOptions) -> Option<(Complaint, Option<Origin>)> {
    // Such a module is not meant to be valid before `qptr` has been through it.
    (!options.uses_qptr()).then_some(())?;
    let mut emitter = draft.emitter(Detail::Names);
    emitter.origins = Some(Vec::new());
    let sections = emitter.write(draft.header.memory_model).ok()?;
    let words = sections.join(&draft.header);
    let complaint = tools::validate(&words, options).err()?;
    let culprit =
        complaint.instruction.checked_sub(1).and_then(|index| binary::instructions(&words, HEADER_WORDS).nth(index));
    let origin = culprit.and_then(|(offset, inst)| {
        if let Some(offset) = offset.checked_sub(words.len() - sections.functions.len()) {
            return emitter.origins.as_ref()?.iter().find(|&&(start, _)| start >= offset).map(|&(_, origin)| origin);
        }
        if inst.is(Op::EntryPoint) {
            let earlier =
                binary::instructions(&words[..offset], HEADER_WORDS).filter(|(_, other)| other.is(Op::EntryPoint));
            return Some(Origin::EntryPoint(earlier.count()));
        }
        let id = inst.operand(usize::from(grammar::lookup(inst.opcode()).ok()?.has_type)).ok()?;
        draft
            .reach
            .globals
            .iter()
            .find(|&&global| emitter.global_id(global) == id)
            .map(|&global| Origin::Global(global))
    });
    Some((complaint, origin))
}

fn overlapping_locations(program: &Program, entry: &EntryPoint, error: Diagnostic) -> Diagnostic {
    let pool = &program.pool;
    let describe = |&id: &GlobalId| {
        let location = pool.decoration(pool[id].decorations, Decoration::Location)?.first()?;
        Some(format!("{:?} `{}` starts at location {location}", pool.storage_class(id)?, pool.name(id).unwrap_or("_")))
    };
    let start =
        Diagnostic::new(format!("two parameters of `{}` have overlapping locations", entry.name)).note(error.message);
    let error = entry.interface.iter().filter_map(describe).fold(start, Diagnostic::note);
    error.help("a matrix, an array or a struct takes several locations: move the later parameter with `#[spirv(location = N)]`")
}
