//! The last phase, for each module and in parallel: take what it reaches, declare what that needs,
//! write it, optimise it, validate it.

mod declare;
mod explain;
pub mod manifest;
mod names;
mod needs;
mod tools;

pub use names::safe_stem;

use crate::allowed::Allowed;
use crate::binary;
use crate::diagnostic::{Diagnostic, Errors, Result};
use crate::emit::{Detail, Emitter, Header, Reach, Sections};
use crate::ir::{EntryPoint, Op, Program};
use crate::link::Link;
use crate::object::sources::Sources;
use crate::options::{ModuleOutput, Optimize, SpirvMetadata};
use crate::{progress, through_spirt, workers};

pub struct Module {
    /// Given if there is a module for each entry point.
    pub file_name: Option<String>,
    pub words: Vec<u32>,
    pub entry_points: Vec<manifest::Entry>,
}

/// One module on its way out.
pub struct Draft<'a> {
    pub link: &'a Link<'a>,
    pub program: &'a Program,
    pub reach: Reach,
    pub header: Header,
    /// For dumps.
    pub name: &'a str,
}

pub fn finish_modules(link: &Link, program: &Program, allowed: &Allowed) -> Result<Vec<Module>> {
    let entries = &program.entry_points[..];
    let parts: Vec<_> = match link.options.module_output {
        ModuleOutput::Single => vec![(None, entries)],
        ModuleOutput::Multiple => names::file_stems(entries).into_iter().map(Some).zip(entries.chunks(1)).collect(),
    };
    let threads = link.options.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, usize::from);
    let results = workers::map(&parts, threads, |(stem, entries)| {
        let finished = progress::catch(|| finish(link, program, allowed, stem.as_deref(), entries));
        finished.unwrap_or_else(|panic| Err(panic.report(&program.pool).into()))
    });
    let (mut modules, mut errors) = (Vec::new(), Errors::default());
    for result in results {
        match result {
            Ok(module) => modules.push(module),
            Err(more) => errors.0.extend(more.0),
        }
    }
    errors.into_result().map(|()| modules)
}

fn finish(
    link: &Link,
    program: &Program,
    allowed: &Allowed,
    stem: Option<&str>,
    entries: &[EntryPoint],
) -> Result<Module> {
    let Link { options, progress, dumps, .. } = link;
    let keep = |variable| options.preserve_bindings || program.pool.is_stage_variable(variable);
    let reach = progress.pass("split", || Reach::new(program, entries, &[], keep));
    let (header, missing) =
        progress.pass("declare capabilities", || declare::declare(program, &reach, allowed, options.target_env));
    let mut draft = Draft { link, program, reach, header, name: stem.unwrap_or("module") };
    dumps.after_split(&draft);
    missing.into_result()?;

    let mut words = draft.write()?;
    let mut polished = draft.polish(&mut words);
    // The validator knows of needs that the grammar does not tell.
    if polished.is_err() && declare::consult_validator(&mut draft, allowed) {
        words = draft.write()?;
        polished = draft.polish(&mut words);
    }
    dumps.disassembly(&draft, &words);
    polished.map_err(|complaint| explain::explain(&draft, allowed, complaint))?;
    let entry_points = match options.manifest {
        Some(_) => progress.pass("reflect", || manifest::describe(&draft, &words))?,
        None => Vec::new(),
    };
    Ok(Module { file_name: stem.map(|stem| format!("{stem}.spv")), words, entry_points })
}

impl Draft<'_> {
    pub fn emitter(&self, detail: Detail) -> Emitter<'_> {
        let mut emitter = Emitter::new(self.program, &self.reach, detail);
        emitter.whole_interfaces = self.link.options.target_env.minor_version >= 4;
        emitter.sparse_ids = self.link.options.no_compact_ids;
        emitter
    }

    /// The module as our own passes leave it.
    pub fn emit(&self, detail: Detail, with_sources: bool) -> Result<Vec<u32>, Diagnostic> {
        emit_module(self.emitter(detail), self.program, &self.header, with_sources.then_some(self.link.sources))
    }

    /// The module as `spirv-opt` gets it.
    fn write(&self) -> Result<Vec<u32>> {
        let Link { options, progress, .. } = self.link;
        let detail = match options.spirv_metadata {
            SpirvMetadata::None => Detail::Stripped,
            SpirvMetadata::NameVariables => Detail::VariableNames,
            SpirvMetadata::Full => Detail::Lines,
        };
        let words = progress.pass("write", || self.emit(detail, detail == Detail::Lines))?;
        if options.spirt_passes.is_empty() {
            return Ok(words);
        }
        progress.pass("SPIR-T passes", || through_spirt::transform(&words, self, detail))
    }

    fn polish(&self, words: &mut Vec<u32>) -> Result<(), tools::Complaint> {
        let Link { options, progress, dumps, .. } = self.link;
        dumps.after_link(self, words);
        if matches!(options.optimize(), Optimize::Size | Optimize::Stock) {
            *words = progress.pass("spirv-opt", || tools::optimize(words, options))?;
        }
        if options.validation.no_spirv_val {
            Ok(())
        } else {
            progress.pass("spirv-val", || tools::validate(words, options))
        }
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
