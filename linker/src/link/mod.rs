//! The link, from objects to finished modules, as one list of passes. `steps` says which of them the flags
//! choose, and `finish` goes on with the list for each module.

mod finish;
mod steps;
mod verifier;

use crate::diagnostic::{Errors, Result};
use crate::dump::Dumps;
use crate::ir::Program;
use crate::load::Inputs;
use crate::object::sources::Sources;
use crate::options::LinkOptions;
use crate::output::Module;
use crate::passes::{Growth, check, legalize, lower, memory, simplify, structurize, tune};
use crate::progress::Progress;
use crate::workers;
use rspirv::spirv::Capability;
use std::sync::{Mutex, OnceLock};
use steps::Steps;
use verifier::Verifier;

/// What the list consults. No pass sees it: each takes just what it needs.
pub struct Link<'a> {
    options: &'a LinkOptions,
    steps: Steps,
    threads: usize,
    inputs: &'a Inputs,
    sources: &'a Sources<'a>,
    progress: &'a Progress,
    dumps: &'a Dumps<'a>,
    verifier: Option<Mutex<Verifier>>,
    warnings: OnceLock<Errors>,
}

/// What a pass returns. One that failed may have left the program in any state.
trait Outcome {
    fn succeeded(&self) -> bool {
        true
    }
}

impl Outcome for () {}

impl<T> Outcome for Result<T> {
    fn succeeded(&self) -> bool {
        self.is_ok()
    }
}

impl<'a> Link<'a> {
    pub fn new(
        options: &'a LinkOptions,
        inputs: &'a Inputs,
        sources: &'a Sources,
        progress: &'a Progress,
        dumps: &'a Dumps,
    ) -> Self {
        let verifier = options.validation.verify_each.then(Mutex::default);
        let (steps, warnings) = (Steps::new(options, inputs), OnceLock::new());
        let threads = workers::count(options.threads);
        Self { options, steps, threads, inputs, sources, progress, dumps, verifier, warnings }
    }

    pub fn into_warnings(self) -> Errors {
        self.warnings.into_inner().unwrap_or_default()
    }

    /// `program` starts empty. It is the caller's so that it can be dumped after a panic.
    pub fn run(&self, program: &mut Program) -> Result<Vec<Module>> {
        let Self { options, steps, dumps, .. } = self;
        let mut growth = Growth::default();
        // Ids that are not compacted are the pool's own, and threads would number those in any order.
        program.threads = if options.no_compact_ids { 1 } else { self.threads };

        let allowed = self.pass("load", program, |program| self.inputs.load(options, program))?;
        dumps.after_merge(program, &allowed);

        self.pass("fit libraries", program, legalize::fit_libraries)?;
        if steps.has_typed_front_end {
            self.pass("check recursion", program, |program| check::check_recursion(program))?;
        }
        self.pass("drop anchors", program, simplify::drop_anchors_of_plain_loops);
        self.pass_if(steps.discard_panic_messages, "discard panic messages", program, |program| {
            legalize::discard_panic_messages(program, steps.assume_no_panics_early)
        });
        // Before the checks, so that a branch which the constants rule out causes no error.
        self.pass_if(steps.fold_spec_constants, "fold specialisation constants", program, |program| {
            program.edit_live(simplify::simplify);
            simplify::propagate_arguments(program);
        });
        self.pass("remove unused parameters", program, simplify::remove_unused_parameters);
        self.check_deferred_errors_if(steps.check_deferred_early, program)?;
        dumps.program(&options.dumps.dump_pre_inline, program, &allowed);

        self.pass("inline", program, |program| {
            simplify::inline_for_legality(program, options.uses_qptr(), &mut growth)
        })?;
        self.pass("resolve indirect calls", program, lower::resolve_indirect_calls);
        self.pass("remove recursion", program, |program| {
            _ = self.warnings.set(lower::remove_recursion(program, options.recursion_limit));
        });
        self.pass("check symbols", program, |program| check::check_symbols(program, &self.inputs.files))?;
        self.pass("inline entry functions", program, |program| simplify::inline_single_calls(program, true));
        let mut log = dumps.specializer_log();
        let typed = self.pass("type addresses", program, |program| {
            memory::type_addresses(program, &allowed, &mut growth, log.as_mut().map(|log| &mut log.steps))
        });
        // Code that allocates can grow past the limit, and then the allocation is the better thing to tell.
        typed.or_else(|too_large| check::check_deferred_errors(program).and(Err(too_large)))?;
        self.pass("remove unused parameters", program, simplify::remove_unused_parameters);
        self.check_deferred_errors_if(steps.check_deferred_typed, program)?;
        let specialized =
            self.pass("specialize", program, |program| legalize::specialize(program, &mut growth, log.as_mut()));
        dumps.specializer(log);
        specialized?;
        self.pass_if(steps.propagate_arguments, "propagate arguments", program, simplify::propagate_arguments);
        self.pass_if(steps.inline_single_calls, "inline single calls", program, |program| {
            simplify::inline_single_calls(program, false)
        });
        dumps.program(&options.dumps.dump_post_inline, program, &allowed);

        self.check_deferred_errors_if(steps.check_deferred_late, program)?;
        self.pass("check pointers", program, |program| check::check_pointers(program))?;
        self.pass("check stages", program, |program| check::check_stages(program))?;

        self.pass("split 128-bit integers", program, |program| lower::split_integers(program, 128))?;
        let lacks_int64 = !steps.has_typed_front_end && !allowed.has(Capability::Int64);
        if lacks_int64 {
            self.pass("split 64-bit integers", program, |program| lower::split_integers(program, 64))?;
        }
        self.pass_if(steps.tune, "tune", program, |program| tune::tune(program, options.abort_strategy));
        self.pass_if(!lacks_int64, "split divisions", program, lower::split_divisions);
        self.pass("count to equality", program, |program| program.edit_live(legalize::count_to_equality));
        self.pass_if(steps.tune, "rotate loops", program, simplify::rotate_loops);
        if steps.outlive_panics {
            self.pass("outlive panics", program, |program| legalize::outlive_panics(program, &mut growth))?;
        }
        self.pass_if(allowed.has(Capability::ShaderNonUniform), "mark non-uniform", program, |program| {
            program.edit_live(legalize::mark_non_uniform)
        });
        self.pass("widen integers", program, |program| legalize::widen_integers(program, &allowed))?;
        self.pass("match signs", program, |program| program.edit_live(lower::match_signs));
        self.pass_if(steps.infer_storage_classes, "infer storage classes", program, legalize::infer_storage_classes);
        self.pass_if(steps.share_accesses, "share accesses", program, legalize::share_accesses);
        let may_reconverge = !options.for_wgsl && allowed.has_extension(legalize::RECONVERGENCE_EXTENSION);
        self.pass("keep together", program, |program| legalize::keep_together(program, may_reconverge));
        self.erase_layouts_if(steps.erase_layouts, program);
        self.pass_if(steps.tune, "compact", program, |program| program.edit_live(tune::compact));
        self.pass("pass up panics", program, |program| legalize::pass_up_panics(program, options.abort_strategy));
        self.structurize_if(steps.structurize, program)?;
        self.pass("return from panics", program, legalize::return_from_panics);
        // SPIR-T structures each function again, and would pass pointers through phis to do it.
        self.pass_if(steps.spirt_passes, "localize pointers", program, |program| {
            program.edit_live(legalize::localize_pointers)
        });

        self.finish_modules(program, &allowed)
    }

    fn pass<T: Outcome>(&self, name: &'static str, program: &mut Program, work: impl FnOnce(&mut Program) -> T) -> T {
        self.progress.pass(name, || {
            let outcome = work(program);
            if let Some(Ok(mut verifier)) = self.verifier.as_ref().filter(|_| outcome.succeeded()).map(Mutex::lock)
                && let Err(fault) = verifier.after(name, program)
            {
                panic!("the verifier objects: {fault}");
            }
            outcome
        })
    }

    fn pass_if(&self, chosen: bool, name: &'static str, program: &mut Program, work: impl FnOnce(&mut Program)) {
        if chosen {
            self.pass(name, program, work);
        }
    }

    fn check_deferred_errors_if(&self, chosen: bool, program: &Program) -> Result<()> {
        self.progress
            .pass_if(chosen, "check deferred errors", || check::check_deferred_errors(program))
            .unwrap_or(Ok(()))
    }

    fn erase_layouts_if(&self, chosen: bool, program: &mut Program) {
        let version = self.options.target_env.minor_version;
        self.pass_if(chosen, "erase layouts", program, |program| legalize::erase_layouts(program, version >= 4));
    }

    fn structurize_if(&self, chosen: bool, program: &mut Program) -> Result<()> {
        self.pass_if(!chosen, "remove anchors", program, |program| {
            program.edit_live(|pool, function| function.remove_anchors(pool))
        });
        if chosen { self.pass("structurize", program, structurize::structurize) } else { Ok(()) }
    }
}
