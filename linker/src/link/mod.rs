//! The link, from objects to finished modules, as one list of passes.

use crate::diagnostic::Result;
use crate::dump::Dumps;
use crate::ir::Program;
use crate::load::Inputs;
use crate::object::sources::Sources;
use crate::options::{AbortStrategy, LinkOptions, Optimize};
use crate::output::{self, Module};
use crate::passes::structurize::structurize;
use crate::passes::{Growth, check, legalize, simplify};
use crate::progress::Progress;

/// What every phase of one link may consult.
pub struct Link<'a> {
    pub options: &'a LinkOptions,
    pub inputs: &'a Inputs,
    pub sources: &'a Sources<'a>,
    pub progress: &'a Progress,
    pub dumps: &'a Dumps<'a>,
}

impl Link<'_> {
    /// `program` starts empty. It is the caller's so that it can be dumped after a panic.
    pub fn run(&self, program: &mut Program) -> Result<Vec<Module>> {
        let Self { options, progress, dumps, .. } = self;
        let optimize = options.optimize() != Optimize::None;
        let mut growth = Growth::default();

        let allowed = progress.pass("load", || self.inputs.load(options, program))?;
        dumps.after_merge(program, &allowed);
        progress.pass("check recursion", || check::check_recursion(program))?;
        if !matches!(options.abort_strategy, AbortStrategy::DebugPrintf { .. }) {
            progress
                .pass("discard panic messages", || legalize::discard_panic_messages(program, options.abort_strategy));
        }
        if !options.spec_constant.is_empty() {
            // Before the checks, so that a branch which the constants rule out causes no error.
            progress.pass("fold specialisation constants", || {
                program.edit_live(simplify::simplify);
                simplify::propagate_arguments(program);
            });
        }
        progress.pass("remove unused parameters", || simplify::remove_unused_parameters(program));
        progress.pass("check symbols", || check::check_symbols(program, &self.inputs.files))?;
        if !options.no_early_report_zombies {
            progress.pass("check deferred errors", || check::check_deferred_errors(program))?;
        }

        dumps.program(&options.dumps.dump_pre_inline, program, &allowed);
        progress.pass("inline", || simplify::inline_for_legality(program, options.uses_qptr(), &mut growth))?;
        progress.pass("inline entry functions", || simplify::inline_single_calls(program, true));
        let mut log = dumps.specializer_log();
        let specialized = progress.pass("specialize", || legalize::specialize(program, &mut growth, log.as_mut()));
        dumps.specializer(log);
        specialized?;
        if optimize || !options.spec_constant.is_empty() {
            progress.pass("propagate arguments", || simplify::propagate_arguments(program));
        }
        if optimize {
            progress.pass("inline single calls", || simplify::inline_single_calls(program, false));
        }
        dumps.program(&options.dumps.dump_post_inline, program, &allowed);
        if options.no_early_report_zombies {
            progress.pass("check deferred errors", || check::check_deferred_errors(program))?;
        }
        progress.pass("check pointers", || check::check_pointers(program))?;
        progress.pass("check stages", || check::check_stages(program))?;

        if matches!(options.optimize(), Optimize::Performance | Optimize::Stock) {
            progress.pass("rotate loops", || program.edit_live(simplify::rotate_loops));
        }
        progress.pass("widen integers", || legalize::widen_integers(program, &allowed))?;
        if !options.no_infer_storage_classes {
            progress.pass("infer storage classes", || legalize::infer_storage_classes(program));
        }
        if !options.no_infer_storage_classes && !options.uses_qptr() {
            progress.pass("erase layouts", || legalize::erase_layouts(program, options.target_env.minor_version >= 4));
        }
        progress.pass("pass up panics", || legalize::pass_up_panics(program, options.abort_strategy));
        if !options.no_structurize {
            progress.pass("structurize", || structurize(program))?;
        }
        progress.pass("return from panics", || legalize::return_from_panics(program));
        if !options.spirt_passes.is_empty() {
            // SPIR-T structures each function again, and would pass pointers through phis to do it.
            progress.pass("localize pointers", || program.edit_live(legalize::localize_pointers));
        }
        output::finish_modules(self, program, &allowed)
    }
}
