//! A module as text: all of it, or the parts that the `--disassemble` flags select.

use crate::binary;
use crate::emit::Detail;
use crate::options::DumpOptions;
use crate::output::Draft;
use rspirv::binary::Disassemble;
use rspirv::dr::{Instruction, Module, Operand};

pub fn select(options: &DumpOptions, draft: &Draft, words: &[u32]) -> Option<String> {
    let selects =
        options.disassemble_globals || options.disassemble_fn.is_some() || options.disassemble_entry.is_some();
    if !selects && !options.disassemble && options.dump_disassembly.is_none() {
        return None;
    }
    let mut text = String::new();
    if options.disassemble || !selects {
        text += &binary::disassemble(words).unwrap_or_else(|cause| cause + "\n");
    }
    // Functions are found by their names, which the output itself may lack.
    let named = selects.then(|| rspirv::dr::load_words(draft.emit(Detail::Names, None).ok()?).ok()).flatten();
    if let Some(module) = named {
        if options.disassemble_globals {
            text.extend(module.global_inst_iter().map(|inst| inst.disassemble() + "\n"));
        }
        text.extend(options.disassemble_fn.iter().map(|name| functions(&module, &module.debug_names, name)));
        text.extend(options.disassemble_entry.iter().map(|name| functions(&module, &module.entry_points, name)));
    }
    Some(text)
}

/// The functions that one of `namers` gives this name.
fn functions(module: &Module, namers: &[Instruction], name: &str) -> String {
    let is_named = |id| {
        let pair = [Operand::IdRef(id), Operand::LiteralString(name.into())];
        namers.iter().any(|inst| inst.operands.windows(2).any(|operands| operands == pair))
    };
    let found: Vec<_> = module.functions.iter().filter(|function| function.def_id().is_some_and(is_named)).collect();
    match found[..] {
        [] => format!(
            "; `{name}` is not in this module. A function that was inlined is gone; `#[inline(never)]` keeps it.\n"
        ),
        _ => found.iter().map(|function| function.disassemble() + "\n").collect(),
    }
}
