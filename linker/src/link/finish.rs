//! The end of the list, for each module and in parallel: take what it reaches, declare what that needs,
//! write it, optimise it, validate it.

use super::Link;
use crate::allowed::Allowed;
use crate::diagnostic::{Errors, Result};
use crate::emit::{Detail, Reach};
use crate::ir::{EntryPoint, Program};
use crate::limits::STACK_BYTES;
use crate::load::load_output;
use crate::options::{ModuleOutput, SpirvMetadata};
use crate::output::{self, Draft, Module, Validated, manifest, tools};
use crate::passes::{legalize, structurize};
use crate::{progress, through_spirt, workers};
use rayon::prelude::*;

impl Link<'_> {
    pub(super) fn finish_modules(&self, program: &Program, allowed: &Allowed) -> Result<Vec<Module>> {
        let entries = &program.entry_points[..];
        let parts: Vec<_> = match self.options.module_output {
            ModuleOutput::Single => vec![(None, entries)],
            ModuleOutput::Multiple => {
                output::file_stems(entries).into_iter().map(Some).zip(entries.chunks(1)).collect()
            }
        };
        let validated = &Validated::load(self.options);
        let finish = |(stem, entries): &(Option<String>, &[EntryPoint])| {
            let finished = progress::catch(|| self.finish(program, allowed, validated, stem.as_deref(), entries));
            finished.unwrap_or_else(|panic| Err(panic.report(&program.pool).into()))
        };
        let results: Vec<_> = match workers::pool(self.threads.min(parts.len()), STACK_BYTES) {
            // Modules differ so much in size that each is a job of its own.
            Some(pool) => pool.install(|| parts.par_iter().with_max_len(1).map(finish).collect()),
            None => parts.iter().map(finish).collect(),
        };
        let (mut modules, mut errors) = (Vec::new(), Errors::default());
        for result in results {
            match result {
                Ok(module) => modules.push(module),
                Err(more) => errors.0.extend(more.0),
            }
        }
        errors.into_result()?;
        validated.save()?;
        Ok(modules)
    }

    fn finish(
        &self,
        program: &Program,
        allowed: &Allowed,
        validated: &Validated,
        stem: Option<&str>,
        entries: &[EntryPoint],
    ) -> Result<Module> {
        let Self { options, steps, progress, dumps, .. } = self;
        let (name, target) = (stem.unwrap_or("module"), options.target_env);
        let keep = |variable| options.preserve_bindings || program.pool.is_stage_variable(variable);
        let reach = progress.pass("split", || Reach::new(program, entries, &[], keep));
        let (mut header, missing) =
            progress.pass("declare capabilities", || output::declare(program, &reach, allowed, target));
        if options.writes_debug_info() {
            output::declare_debug_info(&mut header, target);
        }
        let mut draft = Draft { name, program, reach, header, target, sparse_ids: options.no_compact_ids };
        dumps.after_split(&draft);
        missing.into_result()?;

        let mut words = self.write(&draft)?;
        let mut polished = self.polish(&draft, validated, &mut words);
        // The validator knows of needs that the grammar does not tell.
        if polished.is_err() && output::consult_validator(&mut draft, allowed, options) {
            words = self.write(&draft)?;
            polished = self.polish(&draft, validated, &mut words);
        }
        dumps.disassembly(&draft, &words);
        let sha256 = polished.map_err(|complaint| output::explain(&draft, allowed, options, complaint))?;
        let described = progress.pass_if(steps.reflect, "reflect", || manifest::describe(&draft, &sha256));
        let entry_points = described.transpose()?.unwrap_or_default();
        Ok(Module { file_name: stem.map(|stem| format!("{stem}.spv")), words, entry_points })
    }

    /// The module as `spirv-opt` gets it.
    fn write(&self, draft: &Draft) -> Result<Vec<u32>> {
        let Self { options, steps, progress, .. } = self;
        let (detail, sources) = match options.spirv_metadata {
            SpirvMetadata::None => (Detail::Stripped, None),
            SpirvMetadata::NameVariables => (Detail::VariableNames, None),
            SpirvMetadata::DebugInfo if options.writes_debug_info() => (Detail::DebugInfo, Some(self.sources)),
            SpirvMetadata::Full | SpirvMetadata::DebugInfo => (Detail::Lines, Some(self.sources)),
        };
        let write = |draft: &Draft| progress.pass("write", || draft.emit(detail, sources));
        let mut words = write(draft)?;
        if steps.spirt_passes {
            words = progress.pass("SPIR-T passes", || through_spirt::transform(&words, draft.name, options))?;
        }
        if steps.erase_layouts_late {
            let program = &mut progress.pass("load", || load_output("the result of `qptr`", words))?;
            progress.pass("erase layouts", || legalize::erase_layouts(program, options.target_env.minor_version >= 4));
            // Loading drops the merge instructions.
            progress.pass_if(steps.structurize, "structurize", || structurize::structurize(program)).transpose()?;
            let reach = Reach::new(program, &program.entry_points, &[], |_| true);
            words = write(&Draft { program, reach, header: draft.header.clone(), sparse_ids: false, ..*draft })?;
        }
        Ok(words)
    }

    /// Returns the module's SHA-256.
    fn polish(&self, draft: &Draft, validated: &Validated, words: &mut Vec<u32>) -> Result<String, tools::Complaint> {
        let Self { options, steps, progress, dumps, .. } = self;
        dumps.after_link(draft, words);
        if steps.spirv_opt {
            *words = progress.pass("spirv-opt", || tools::optimize(words, options))?;
        }
        let validate = || progress.pass("spirv-val", || tools::validate(words, options));
        let sha256 = manifest::sha256(words);
        if steps.spirv_val {
            validated.check(&sha256, validate)?;
        }
        Ok(sha256)
    }
}
