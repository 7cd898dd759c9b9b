//! A rustc code generator that translates MIR into raw SPIR-V for `spirv-ld`. `docs/contributing.md` has the map.
//!
//! It decides nothing that needs the whole program. Pointers are untyped and offsets are bytes, integers have no
//! sign but that of the operation, and what cannot work becomes an error that counts only if it is reached.
#![feature(rustc_private)]

extern crate rustc_abi;
extern crate rustc_ast;
extern crate rustc_codegen_ssa;
extern crate rustc_data_structures;
extern crate rustc_driver;
extern crate rustc_hir;
extern crate rustc_index;
extern crate rustc_interface;
extern crate rustc_metadata;
extern crate rustc_middle;
extern crate rustc_session;
extern crate rustc_span;

mod announce;
mod body;
mod constants;
mod context;
mod debug_types;
mod incremental;
mod locations;
mod module;
mod queries;
mod spirv_std;
mod types;

use context::Context;
use rustc_codegen_ssa::traits::CodegenBackend;
use rustc_codegen_ssa::{CompiledModules, CrateInfo, TargetConfig};
use rustc_data_structures::fx::FxIndexMap;
use rustc_metadata::EncodedMetadata;
use rustc_middle::dep_graph::{WorkProduct, WorkProductId};
use rustc_middle::ty::TyCtxt;
use rustc_middle::ty::print::with_no_trimmed_paths;
use rustc_middle::util::Providers;
use rustc_session::Session;
use rustc_session::config::{OutputFilenames, OutputType};
use rustc_span::Symbol;
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;

struct FrontEnd;

#[unsafe(no_mangle)]
pub fn __rustc_codegen_backend() -> Box<dyn CodegenBackend> {
    Box::new(FrontEnd)
}

/// Capabilities, and extensions as `ext:NAME`.
fn target_features(session: &Session) -> impl Iterator<Item = &str> {
    session.opts.cg.target_feature.split(',').filter_map(|feature| feature.strip_prefix('+'))
}

/// The value of `-Cllvm-args=--NAME=VALUE`, which is how rustc passes options to any code generator.
fn option<'a>(session: &'a Session, name: &str) -> Option<&'a Path> {
    let value = |argument: &'a String| argument.strip_prefix("--")?.strip_prefix(name)?.strip_prefix('=');
    session.opts.cg.llvm_args.iter().find_map(value).map(Path::new)
}

fn write(session: &Session, path: &Path, bytes: &[u8]) {
    let written = path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(|()| std::fs::write(path, bytes));
    if let Err(error) = written {
        session.dcx().fatal(format!("cannot write `{}`: {error}", path.display()));
    }
}

impl CodegenBackend for FrontEnd {
    fn name(&self) -> &'static str {
        "rules_rust_gpu"
    }

    fn target_cpu(&self, _: &Session) -> String {
        "generic".into()
    }

    fn target_config(&self, session: &Session) -> TargetConfig {
        let features: Vec<_> = target_features(session).map(Symbol::intern).collect();
        TargetConfig {
            target_features: features.clone(),
            unstable_target_features: features,
            has_reliable_f16: false,
            has_reliable_f16_math: false,
            has_reliable_f128: false,
            has_reliable_f128_math: false,
        }
    }

    fn provide(&self, providers: &mut Providers) {
        announce::provide(providers);
        incremental::provide(providers);
        queries::provide(providers);
    }

    fn codegen_crate<'tcx>(&self, tcx: TyCtxt<'tcx>, _: &CrateInfo) -> Box<dyn Any> {
        let mut context = Context::new(tcx);
        // Names and deferred errors are no diagnostics, which alone may shorten paths.
        let outcome = catch_unwind(AssertUnwindSafe(|| with_no_trimmed_paths!(context.translate_crate())));
        if let (Some(directory), Some(text)) = (option(tcx.sess, "dump-mir"), &context.mir_dump) {
            write(tcx.sess, &directory.join("crate.mir"), text);
        }
        if let Err(panic) = outcome {
            if let Some(path) = option(tcx.sess, "dump-module-on-panic") {
                write(tcx.sess, path, &context.finish());
            }
            resume_unwind(panic);
        }
        tcx.dcx().abort_if_errors();
        write(tcx.sess, tcx.output_filenames(()).path(OutputType::Object).as_path(), &context.finish());
        Box::new(())
    }

    fn join_codegen(
        &self,
        _: Box<dyn Any>,
        _: &Session,
        _: &OutputFilenames,
    ) -> (CompiledModules, FxIndexMap<WorkProductId, WorkProduct>) {
        (CompiledModules { modules: Vec::new(), allocator_module: None }, FxIndexMap::default())
    }

    /// Linking is `spirv-ld`'s job, and rustc has written the metadata by now.
    fn link(&self, _: &Session, _: CompiledModules, _: CrateInfo, _: EncodedMetadata, _: &OutputFilenames) {}
}
