//! The link, from objects to finished modules, as one list of passes. `steps` says which of them the flags
//! choose, and `finish` goes on with the list for each module.

mod finish;
mod steps;

use crate::diagnostic::Result;
use crate::dump::Dumps;
use crate::ir::Program;
use crate::load::Inputs;
use crate::object::sources::Sources;
use crate::options::LinkOptions;
use crate::output::Module;
use crate::passes::{Growth, check, legalize, lower, memory, simplify, structurize};
use crate::progress::Progress;
use rspirv::spirv::Capability;
use steps::Steps;

/// What the list consults. No pass sees it: each takes just what it needs.
pub struct Link<'a> {
    options: &'a LinkOptions,
    steps: Steps,
    inputs: &'a Inputs,
    sources: &'a Sources<'a>,
    progress: &'a Progress,
    dumps: &'a Dumps<'a>,
}

impl<'a> Link<'a> {
    pub fn new(
        options: &'a LinkOptions,
        inputs: &'a Inputs,
        sources: &'a Sources,
        progress: &'a Progress,
        dumps: &'a Dumps,
    ) -> Self {
        Self { options, steps: Steps::new(options, inputs), inputs, sources, progress, dumps }
    }

    /// `program` starts empty. It is the caller's so that it can be dumped after a panic.
    pub fn run(&self, program: &mut Program) -> Result<Vec<Module>> {
        let Self { options, steps, progress, dumps, .. } = self;
        let mut growth = Growth::default();

        let allowed = progress.pass("load", || self.inputs.load(options, program))?;
        dumps.after_merge(program, &allowed);

        progress
            .pass_if(steps.has_typed_front_end, "check recursion", || check::check_recursion(program))
            .unwrap_or(Ok(()))?;
        progress.pass_if(steps.discard_panic_messages, "discard panic messages", || {
            legalize::discard_panic_messages(program, options.abort_strategy)
        });
        // Before the checks, so that a branch which the constants rule out causes no error.
        progress.pass_if(steps.fold_spec_constants, "fold specialisation constants", || {
            program.edit_live(simplify::simplify);
            simplify::propagate_arguments(program);
        });
        progress.pass("remove unused parameters", || simplify::remove_unused_parameters(program));
        self.check_deferred_errors_if(steps.check_deferred_early, program)?;
        dumps.program(&options.dumps.dump_pre_inline, program, &allowed);

        progress.pass("inline", || simplify::inline_for_legality(program, options.uses_qptr(), &mut growth))?;
        progress.pass("resolve indirect calls", || lower::resolve_indirect_calls(program));
        progress.pass("remove recursion", || lower::remove_recursion(program, options.recursion_limit));
        progress.pass("check symbols", || check::check_symbols(program, &self.inputs.files))?;
        progress.pass("inline entry functions", || simplify::inline_single_calls(program, true));
        progress.pass("type addresses", || memory::type_addresses(program, &allowed, &mut growth))?;
        progress.pass("remove unused parameters", || simplify::remove_unused_parameters(program));
        self.check_deferred_errors_if(steps.check_deferred_typed, program)?;
        let mut log = dumps.specializer_log();
        let specialized = progress.pass("specialize", || legalize::specialize(program, &mut growth, log.as_mut()));
        dumps.specializer(log);
        specialized?;
        progress.pass_if(steps.propagate_arguments, "propagate arguments", || simplify::propagate_arguments(program));
        progress.pass_if(steps.inline_single_calls, "inline single calls", || {
            simplify::inline_single_calls(program, false)
        });
        dumps.program(&options.dumps.dump_post_inline, program, &allowed);

        self.check_deferred_errors_if(steps.check_deferred_late, program)?;
        progress.pass("check pointers", || check::check_pointers(program))?;
        progress.pass("check stages", || check::check_stages(program))?;

        progress.pass("split 128-bit integers", || lower::split_integers(program, 128))?;
        let lacks_int64 = !steps.has_typed_front_end && !allowed.has(Capability::Int64);
        progress
            .pass_if(lacks_int64, "split 64-bit integers", || lower::split_integers(program, 64))
            .unwrap_or(Ok(()))?;
        progress.pass_if(steps.rotate_loops, "rotate loops", || program.edit_live(simplify::rotate_loops));
        progress.pass("widen integers", || legalize::widen_integers(program, &allowed))?;
        progress.pass("match signs", || program.edit_live(lower::match_signs));
        progress
            .pass_if(steps.infer_storage_classes, "infer storage classes", || legalize::infer_storage_classes(program));
        self.erase_layouts_if(steps.erase_layouts, program);
        progress.pass("pass up panics", || legalize::pass_up_panics(program, options.abort_strategy));
        self.structurize_if(steps.structurize, program)?;
        progress.pass("return from panics", || legalize::return_from_panics(program));
        // SPIR-T structures each function again, and would pass pointers through phis to do it.
        progress.pass_if(steps.spirt_passes, "localize pointers", || program.edit_live(legalize::localize_pointers));

        self.finish_modules(program, &allowed)
    }

    fn check_deferred_errors_if(&self, chosen: bool, program: &Program) -> Result<()> {
        self.progress
            .pass_if(chosen, "check deferred errors", || check::check_deferred_errors(program))
            .unwrap_or(Ok(()))
    }

    fn erase_layouts_if(&self, chosen: bool, program: &mut Program) {
        let version = self.options.target_env.minor_version;
        self.progress.pass_if(chosen, "erase layouts", || legalize::erase_layouts(program, version >= 4));
    }

    fn structurize_if(&self, chosen: bool, program: &mut Program) -> Result<()> {
        self.progress.pass_if(chosen, "structurize", || structurize::structurize(program)).unwrap_or(Ok(()))
    }
}
