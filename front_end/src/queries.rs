//! rustc knows no C calling convention for SPIR-V, and panics when it evaluates a constant that calls an
//! `extern "C"` function. Any convention will do for that, so long as both sides agree.

use rustc_abi::ExternAbi;
use rustc_interface::DEFAULT_QUERY_PROVIDERS as STOCK;
use rustc_middle::ty::{InstanceKind, PolyFnSig};
use rustc_middle::util::Providers;

fn as_rust(signature: PolyFnSig<'_>) -> PolyFnSig<'_> {
    signature.map_bound(|mut signature| {
        if !signature.abi.is_rustic_abi() {
            signature.abi = ExternAbi::Rust;
        }
        signature
    })
}

pub fn provide(providers: &mut Providers) {
    providers.queries.fn_abi_of_fn_ptr = |tcx, mut key| {
        key.value.0 = as_rust(key.value.0);
        (STOCK.queries.fn_abi_of_fn_ptr)(tcx, key)
    };
    providers.queries.fn_abi_of_instance_no_deduced_attrs = |tcx, key| {
        let (instance, variadic) = key.value;
        let ty = instance.ty(tcx, key.typing_env);
        if matches!(instance.def, InstanceKind::Item(_)) && ty.is_fn() && !ty.fn_sig(tcx).abi().is_rustic_abi() {
            return tcx.fn_abi_of_fn_ptr(key.typing_env.as_query_input((ty.fn_sig(tcx), variadic)));
        }
        (STOCK.queries.fn_abi_of_instance_no_deduced_attrs)(tcx, key)
    };
}
