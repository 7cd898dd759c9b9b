//! `qptr` rebuilds every variable's type with offsets and strides, which Vulkan allows in buffers only.
//! So its result is read back, as a program of its own, for the layouts to be erased.

use crate::diagnostic::Result;
use crate::emit::{Detail, Emitter, Reach};
use crate::ir::Program;
use crate::load::{Loader, Settings};
use crate::object::Input;
use crate::output::{Draft, emit_module};
use crate::passes;

pub fn erase_layouts(words: Vec<u32>, draft: &Draft, detail: Detail) -> Result<Vec<u32>> {
    let options = draft.link.options;
    let inputs = [Input::from_words("the result of `qptr`", words)?];
    let program = &mut Program::default();
    Loader::new(&inputs, Settings { keep_storage_classes: true, ..Settings::default() }, program).load_all()?;
    passes::legalize::erase_layouts(program, options.target_env.minor_version >= 4);
    if !options.no_structurize {
        passes::structurize::structurize(program)?;
    }
    let reach = Reach::new(program, &program.entry_points, &[], |_| true);
    let mut emitter = Emitter::new(program, &reach, detail);
    emitter.whole_interfaces = options.target_env.minor_version >= 4;
    Ok(emit_module(emitter, program, &draft.header, Some(draft.link.sources))?)
}
