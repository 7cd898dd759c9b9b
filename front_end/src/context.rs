//! One crate's translation: from its exports and entry points to every function that they reach.

use crate::body::{self, Convention};
use crate::locations::Location;
use crate::module::{Id, Module, Type, Value, push, string_words};
use crate::spirv_std::{attributes, entry_points};
use crate::types::Flavor;
use rspirv::spirv::{Capability, LinkageType, MemoryModel, Op};
use rustc_data_structures::fx::FxHashMap;
use rustc_hir::def::DefKind;
use rustc_middle::mir::interpret::AllocId;
use rustc_middle::mir::pretty::MirWriter;
use rustc_middle::ty::layout::{LayoutCx, TyAndLayout};
use rustc_middle::ty::{self, Instance, InstanceKind, Ty, TyCtxt, TypingEnv};
use rustc_span::def_id::{LOCAL_CRATE, LocalDefId};
use rustc_span::{BytePos, SourceFile, Span};
use std::collections::VecDeque;
use std::sync::Arc;

pub type Layout<'tcx> = TyAndLayout<'tcx>;

/// Why some code cannot run on a GPU. It is an error only if an entry point reaches that code.
/// Lines after the first are advice.
#[derive(Clone, Debug)]
pub struct Unsupported(pub String);

pub type Result<T, E = Unsupported> = std::result::Result<T, E>;

pub fn unsupported<T>(reason: impl Into<String>) -> Result<T> {
    Err(Unsupported(reason.into()))
}

pub struct Context<'tcx> {
    pub tcx: TyCtxt<'tcx>,
    pub layouts: LayoutCx<'tcx>,
    pub module: Module,
    pub types: FxHashMap<(Ty<'tcx>, Flavor), Type>,
    pub debug_types: FxHashMap<Ty<'tcx>, Option<Id>>,
    /// Each constant allocation's variable, or `None` while its contents are being made.
    pub allocations: FxHashMap<AllocId, Option<Value>>,
    /// The function for each constant that is its address.
    pub addressed_functions: FxHashMap<Id, Id>,
    pub locations: FxHashMap<Span, Location>,
    pub source_files: FxHashMap<BytePos, Id>,
    /// The next location is likely to be in it too.
    pub last_file: Option<Arc<SourceFile>>,
    pub mir_dump: Option<Vec<u8>>,
    functions: FxHashMap<Instance<'tcx>, Id>,
    symbols: FxHashMap<String, Id>,
    /// Each function to translate, with the number of generic instantiations that led to it.
    queue: VecDeque<(Instance<'tcx>, Id, usize)>,
    depth: usize,
}

impl<'tcx> Context<'tcx> {
    pub fn new(tcx: TyCtxt<'tcx>) -> Self {
        Self {
            tcx,
            layouts: LayoutCx::new(tcx, TypingEnv::fully_monomorphized()),
            module: Module::default(),
            types: FxHashMap::default(),
            debug_types: FxHashMap::default(),
            allocations: FxHashMap::default(),
            addressed_functions: FxHashMap::default(),
            locations: FxHashMap::default(),
            source_files: FxHashMap::default(),
            last_file: None,
            mir_dump: crate::option(tcx.sess, "dump-mir").map(|_| Vec::new()),
            functions: FxHashMap::default(),
            symbols: FxHashMap::default(),
            queue: VecDeque::new(),
            depth: 0,
        }
    }

    pub fn translate_crate(&mut self) {
        let tcx = self.tcx;
        self.declare_features();
        let entries = attributes::check_crate(tcx);
        let exported = tcx.reachable_non_generics(LOCAL_CRATE);
        for id in tcx.hir_crate_items(()).definitions().map(|id| id.to_def_id()) {
            if exported.contains_key(&id)
                && matches!(tcx.def_kind(id), DefKind::Fn | DefKind::AssocFn)
                && !tcx.is_foreign_item(id)
                && !tcx.instantiate_and_check_impossible_predicates((id, Instance::mono(tcx, id).args))
            {
                let instance = Instance::mono(tcx, id);
                let (function, symbol) = (self.define(instance), tcx.symbol_name(instance).name);
                self.module.link(function, symbol, LinkageType::Export);
                self.symbols.insert(symbol.into(), function);
            }
        }
        // A generic function is an entry point for each instance that the crate has of it.
        let is_generic = |&(item, _): &(LocalDefId, _)| tcx.generics_of(item).requires_monomorphization(tcx);
        let (generic, plain): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_generic);
        plain
            .iter()
            .for_each(|&(item, ref entry)| entry_points::declare(self, Instance::mono(tcx, item.into()), entry));
        while let Some((instance, id, depth)) = self.queue.pop_front() {
            self.depth = depth;
            if let (Some(text), InstanceKind::Item(_)) = (&mut self.mir_dump, instance.def) {
                drop(MirWriter::new(tcx).write_mir_fn(tcx.instance_mir(instance.def), text));
            }
            body::translate(self, instance, id);
            for (_, entry) in generic.iter().filter(|(item, _)| instance.def == InstanceKind::Item(item.to_def_id())) {
                entry_points::declare(self, instance, entry);
            }
        }
        for (item, _) in
            generic.iter().filter(|(item, _)| !self.functions.keys().any(|it| it.def_id() == item.to_def_id()))
        {
            tcx.dcx().span_warn(tcx.def_span(*item), "this makes no entry point: it is generic, and nothing calls it");
        }
    }

    fn declare_features(&mut self) {
        for feature in ["Shader", "Linkage"].into_iter().chain(crate::target_features(self.tcx.sess)) {
            match (feature.strip_prefix("ext:"), feature.parse::<Capability>()) {
                (Some(extension), _) => push(&mut self.module.extensions, Op::Extension, &[&string_words(extension)]),
                (_, Ok(capability)) => push(&mut self.module.capabilities, Op::Capability, &[&[capability as u32]]),
                _ => _ = self.tcx.dcx().err(format!("`{feature}` is not a SPIR-V capability")),
            }
        }
    }

    pub fn has_vulkan_memory_model(&self) -> bool {
        let target = &self.tcx.sess.target.llvm_target;
        target.contains("vulkan") || target.contains("wgsl")
    }

    pub fn finish(&self) -> Vec<u8> {
        // The linker writes the version that the target has.
        const VERSION: u32 = 0x1_0500;
        let model = if self.has_vulkan_memory_model() { MemoryModel::Vulkan } else { MemoryModel::Simple };
        self.module.to_bytes(VERSION, model)
    }

    pub fn typing_env(&self) -> TypingEnv<'tcx> {
        self.layouts.typing_env
    }

    pub fn layout_of(&self, ty: Ty<'tcx>) -> Result<Layout<'tcx>> {
        self.tcx.layout_of(self.typing_env().as_query_input(ty)).map_err(|error| Unsupported(error.to_string()))
    }

    pub fn signature(&self, ty: Ty<'tcx>) -> ty::FnSig<'tcx> {
        self.tcx.normalize_erasing_late_bound_regions(self.typing_env(), ty.fn_sig(self.tcx))
    }

    fn define(&mut self, instance: Instance<'tcx>) -> Id {
        let id = self.module.new_id();
        self.functions.insert(instance, id);
        // Only calls between generic functions can go on for ever.
        let depth = if is_generic(instance) { self.depth + 1 } else { 0 };
        self.queue.push_back((instance, id, depth));
        id
    }

    /// The function, which is translated here unless another crate exports it.
    pub fn function(&mut self, instance: Instance<'tcx>) -> Result<Id> {
        if let Some(&id) = self.functions.get(&instance) {
            return Ok(id);
        }
        let tcx = self.tcx;
        // rustc expects a crate to export its instances of a generic function that is never inlined. None here does.
        if is_generic(instance) || tcx.should_codegen_locally(instance) {
            let limit = 4 * tcx.recursion_limit().0;
            if self.depth > limit {
                let name = tcx.def_path_str(instance.def_id());
                tcx.dcx().fatal(format!("reached the recursion limit while instantiating `{name}`"));
            }
            return Ok(self.define(instance));
        }
        let signature = self.signature(instance.ty(tcx, self.typing_env()));
        let (result, parameters) = Convention::of(signature.abi).signature(self, signature)?;
        let id = self.import(tcx.symbol_name(instance).name, result, &parameters);
        self.functions.insert(instance, id);
        Ok(id)
    }

    pub fn import(&mut self, symbol: &str, result: Type, parameters: &[Type]) -> Id {
        if let Some(&id) = self.symbols.get(symbol) {
            return id;
        }
        let (id, ty) = (self.module.new_id(), self.module.function_type(result, parameters));
        self.symbols.insert(symbol.into(), id);
        self.module.link(id, symbol, LinkageType::Import);
        push(&mut self.module.imports, Op::Function, &[&[result.0, id, 0, ty.0]]);
        for parameter in parameters {
            let id = self.module.new_id();
            push(&mut self.module.imports, Op::FunctionParameter, &[&[parameter.0, id]]);
        }
        push(&mut self.module.imports, Op::FunctionEnd, &[]);
        id
    }
}

fn is_generic(instance: Instance) -> bool {
    instance.args.non_erasable_generics().next().is_some()
}
