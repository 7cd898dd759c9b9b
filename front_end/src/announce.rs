//! Tells a persistent worker that the compile has succeeded, so that it need not wait while rustc saves its state.

use rustc_interface::DEFAULT_QUERY_PROVIDERS as STOCK;
use rustc_middle::util::Providers;

pub fn provide(providers: &mut Providers) {
    // No earlier point will do: rustc still lints after code generation.
    providers.hooks.save_dep_graph = |tcx| {
        if let Ok(announcement) = std::env::var("RULES_RUST_GPU_ANNOUNCEMENT") {
            tcx.dcx().emit_stashed_diagnostics();
            if tcx.dcx().has_errors_or_delayed_bugs().is_none() {
                eprint!("{announcement}");
            }
        }
        (STOCK.hooks.save_dep_graph)(tcx);
    };
}
