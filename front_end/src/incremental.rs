//! An incremental rustc knows places within an item only as offsets, so it misses an edit that turns a space into a
//! line break. These queries' results hold line numbers, and would go stale.

use rustc_data_structures::stable_hasher::StableHasher;
use rustc_data_structures::svh::Svh;
use rustc_interface::DEFAULT_QUERY_PROVIDERS as STOCK;
use rustc_middle::dep_graph::DepNodeIndex;
use rustc_middle::mir::{Promoted, TerminatorKind};
use rustc_middle::ty::TyCtxt;
use rustc_middle::util::Providers;
use rustc_span::def_id::DefId;
use std::hash::Hash;

pub fn provide(providers: &mut Providers) {
    // This decides whether the metadata is written again, and whether dependents read it again.
    providers.queries.crate_hash = |tcx, key| {
        let stock = (STOCK.queries.crate_hash)(tcx, key);
        if tcx.sess.opts.incremental.is_none() {
            return stock;
        }
        let mut hasher = StableHasher::new();
        stock.hash(&mut hasher);
        for file in tcx.sess.source_map().files().iter().filter(|file| !file.is_imported()) {
            file.src_hash.hash(&mut hasher);
        }
        Svh::new(hasher.finish())
    };

    providers.queries.eval_to_allocation_raw = |tcx, key| {
        let (item, promoted) = (key.value.instance.def_id(), key.value.promoted);
        (STOCK.queries.eval_to_allocation_raw)(tcx, key).inspect(|_| never_reuse_calls(tcx, item, promoted))
    };
    providers.queries.eval_static_initializer = |tcx, item| {
        (STOCK.queries.eval_static_initializer)(tcx, item).inspect(|_| never_reuse_calls(tcx, item.into(), None))
    };
}

/// Any call in a constant could lead to `Location::caller`.
fn never_reuse_calls(tcx: TyCtxt<'_>, item: DefId, promoted: Option<Promoted>) {
    if tcx.sess.opts.incremental.is_none() || !item.is_local() || tcx.trivial_const(item).is_some() {
        return;
    }
    let body = promoted.map_or_else(|| tcx.mir_for_ctfe(item), |index| &tcx.promoted_mir(item)[index]);
    if body.basic_blocks.iter().any(|block| matches!(block.terminator().kind, TerminatorKind::Call { .. })) {
        tcx.dep_graph.read_index(DepNodeIndex::FOREVER_RED_NODE);
    }
}
