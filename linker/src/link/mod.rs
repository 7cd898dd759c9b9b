//! The link, from objects to finished modules, as one list of passes.

mod inputs;

pub use inputs::{Inputs, choose_entry_points};

use crate::checks::{self, deferred};
use crate::diagnostic::{Callers, Diagnostic, Result};
use crate::dump::Dumps;
use crate::ir::Program;
use crate::object::sources::Sources;
use crate::options::{AbortStrategy, LinkOptions, Optimize};
use crate::output::{self, Allowed, Module};
use crate::passes::{self, Growth};
use crate::progress::Progress;
use rspirv::spirv::Capability;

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
        progress.pass("check recursion", || checks::check_recursion(program))?;
        if !matches!(options.abort_strategy, AbortStrategy::DebugPrintf { .. }) {
            progress.pass("discard panic messages", || passes::discard_panic_messages(program, options.abort_strategy));
        }
        if !options.spec_constant.is_empty() {
            // Before the checks, so that a branch which the constants rule out causes no error.
            progress.pass("fold specialisation constants", || {
                program.edit_live(passes::simplify);
                passes::propagate_arguments(program);
            });
        }
        progress.pass("remove unused parameters", || passes::remove_unused_parameters(program));
        progress.pass("check symbols", || checks::check_symbols(program, &self.inputs.files))?;
        if !options.no_early_report_zombies {
            progress.pass("check deferred errors", || deferred::check_deferred_errors(program))?;
        }

        dumps.program(&options.dumps.dump_pre_inline, program, &allowed);
        progress.pass("inline", || passes::inline_for_legality(program, options.uses_qptr(), &mut growth))?;
        progress.pass("inline entry functions", || passes::inline_single_calls(program, true));
        let mut log = dumps.specializer_log();
        let specialized = progress.pass("specialize", || passes::specialize(program, &mut growth, log.as_mut()));
        dumps.specializer(log);
        specialized?;
        if optimize || !options.spec_constant.is_empty() {
            progress.pass("propagate arguments", || passes::propagate_arguments(program));
        }
        if optimize {
            progress.pass("inline single calls", || passes::inline_single_calls(program, false));
        }
        dumps.program(&options.dumps.dump_post_inline, program, &allowed);
        if options.no_early_report_zombies {
            progress.pass("check deferred errors", || deferred::check_deferred_errors(program))?;
        }
        progress.pass("check pointers", || checks::check_pointers(program))?;
        progress.pass("check stages", || checks::check_stages(program))?;

        if matches!(options.optimize(), Optimize::Performance | Optimize::Stock) {
            progress.pass("rotate loops", || program.edit_live(passes::rotate_loops));
        }
        progress.pass("widen integers", || widen_integers(program, &allowed))?;
        if !options.no_infer_storage_classes {
            progress.pass("infer storage classes", || passes::infer_storage_classes(program));
        }
        if !options.no_infer_storage_classes && !options.uses_qptr() {
            progress.pass("erase layouts", || passes::erase_layouts(program, options.target_env.minor_version >= 4));
        }
        progress.pass("pass up panics", || passes::pass_up_panics(program, options.abort_strategy));
        if !options.no_structurize {
            progress.pass("structurize", || structurize(program))?;
        }
        progress.pass("return from panics", || passes::return_from_panics(program));
        if !options.spirt_passes.is_empty() {
            // SPIR-T structures each function again, and would pass pointers through phis to do it.
            progress.pass("localize pointers", || program.edit_live(passes::localize_pointers));
        }
        output::finish_modules(self, program, &allowed)
    }
}

fn widen_integers(program: &mut Program, allowed: &Allowed) -> Result<()> {
    for (width, capability) in [(8, Capability::Int8), (16, Capability::Int16)] {
        if !output::capabilities_for_integer(width).iter().any(|&any| allowed.has(any))
            && let Err((function, inst)) = passes::widen_integers(program, width)
        {
            let error = output::missing_capability(&format!("this use of {width}-bit integers"), &[capability]);
            return Err(Callers::new(program, &program.entry_points).locate_inst(error, function, inst).into());
        }
    }
    Ok(())
}

pub fn structurize(program: &mut Program) -> Result<()> {
    let context = spirt::Context::new();
    for id in program.live_functions() {
        if let Err(reason) = program.edit(id, |pool, function, _| passes::structurize(&context, pool, function)) {
            let loc = program.functions[id].loc;
            return Err(Callers::new(program, &program.entry_points).locate(Diagnostic::new(reason), id, loc).into());
        }
    }
    Ok(())
}
