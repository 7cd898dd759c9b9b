//! One module on its way out, and writing it as words.

use crate::binary;
use crate::diagnostic::Diagnostic;
use crate::emit::{Detail, Emitter, Header, Reach, Sections};
use crate::ir::{Op, Program};
use crate::object::sources::Sources;
use crate::target::Target;

pub struct Draft<'a> {
    /// For dumps and errors.
    pub name: &'a str,
    pub program: &'a Program,
    pub reach: Reach,
    pub header: Header,
    pub target: Target,
    /// Numbers globals as the whole program does, which leaves gaps.
    pub sparse_ids: bool,
}

impl Draft<'_> {
    pub fn emitter(&self, detail: Detail) -> Emitter<'_> {
        let mut emitter = Emitter::new(self.program, &self.reach, detail);
        emitter.whole_interfaces = self.target.minor_version >= 4;
        emitter.sparse_ids = self.sparse_ids;
        emitter.defines_values = true;
        emitter
    }

    /// The module as our own passes leave it.
    pub fn emit(&self, detail: Detail, sources: Option<&Sources>) -> Result<Vec<u32>, Diagnostic> {
        let mut emitter = self.emitter(detail);
        if detail == Detail::DebugInfo {
            let text = |file: &str| sources?.text(file);
            return Ok(emitter
                .write_with_debug_info(self.header.memory_model, &text)
                .map_err(Diagnostic::new)?
                .join(&self.header));
        }
        emit_module(emitter, self.program, &self.header, sources)
    }
}

pub fn emit_module(
    mut emitter: Emitter,
    program: &Program,
    header: &Header,
    sources: Option<&Sources>,
) -> Result<Vec<u32>, Diagnostic> {
    let mut sections = emitter.write(header.memory_model).map_err(Diagnostic::new)?;
    if let Some(sources) = sources {
        embed_sources(&emitter, program, sources, &mut sections);
    }
    Ok(sections.join(header))
}

/// Adds the text of each file that a line names.
fn embed_sources(emitter: &Emitter, program: &Program, sources: &Sources, sections: &mut Sections) {
    const LANGUAGE: u32 = rspirv::spirv::SourceLanguage::Unknown as u32;
    for (file, id) in emitter.strings() {
        let Some(mut text) = sources.text(&program.pool[file]).filter(|text| !text.contains('\0')) else { continue };
        let (mut op, mut operands) = (Op::Source, &[LANGUAGE, 0, id][..]);
        while !text.is_empty() {
            let (chunk, rest) = text.split_at(text.floor_char_boundary(binary::MAX_STRING_BYTES));
            binary::push_text(&mut sections.strings, op, operands, chunk);
            (op, operands, text) = (Op::SourceContinued, &[], rest);
        }
    }
}
