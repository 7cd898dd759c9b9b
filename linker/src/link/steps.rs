//! Which steps of the pipeline the flags choose. No flag changes their order.

use crate::load::Inputs;
use crate::options::{AbortStrategy, LinkOptions, Optimize};
use rspirv::spirv::MemoryModel;

/// In the order in which they run.
pub struct Steps {
    /// The code comes from rust-gpu's front end, whose pointers are typed. It cannot be recursive.
    pub has_typed_front_end: bool,
    pub discard_panic_messages: bool,
    /// Otherwise `tune` does it.
    pub assume_no_panics_early: bool,
    pub fold_spec_constants: bool,
    /// That front end notes its errors on values, which inlining may remove. Ours are checked once addresses are typed.
    pub check_deferred_early: bool,
    pub check_deferred_typed: bool,
    pub propagate_arguments: bool,
    pub inline_single_calls: bool,
    pub check_deferred_late: bool,
    pub tune: bool,
    pub outlive_panics: bool,
    pub infer_storage_classes: bool,
    /// WGSL, like GLSL's memory model, orders all accesses.
    pub share_accesses: bool,
    pub erase_layouts: bool,
    pub structurize: bool,
    pub spirt_passes: bool,
    /// `qptr` gives every type offsets and strides, so with it layouts are erased after SPIR-T's passes.
    pub erase_layouts_late: bool,
    pub spirv_opt: bool,
    pub spirv_val: bool,
    pub reflect: bool,
}

impl Steps {
    pub fn new(options: &LinkOptions, inputs: &Inputs) -> Self {
        let has_typed_front_end = inputs.files.iter().any(|input| input.metadata.front_end.is_some());
        let goal = options.optimize();
        let tunes = matches!(goal, Optimize::Performance | Optimize::Stock);
        let fixes_constants = !options.spec_constant.is_empty();
        Self {
            has_typed_front_end,
            discard_panic_messages: !matches!(options.abort_strategy, AbortStrategy::DebugPrintf { .. }),
            assume_no_panics_early: options.abort_strategy == AbortStrategy::Unreachable && !tunes,
            fold_spec_constants: fixes_constants,
            check_deferred_early: has_typed_front_end && !options.no_early_report_zombies,
            check_deferred_typed: !has_typed_front_end && !options.no_early_report_zombies,
            check_deferred_late: options.no_early_report_zombies,
            propagate_arguments: goal != Optimize::None || fixes_constants,
            inline_single_calls: goal != Optimize::None,
            tune: tunes,
            outlive_panics: options.for_wgsl && options.abort_strategy == AbortStrategy::Silent,
            infer_storage_classes: !options.no_infer_storage_classes,
            share_accesses: options.target_env.memory_model() == MemoryModel::Vulkan && !options.for_wgsl,
            erase_layouts: !options.no_infer_storage_classes && !options.uses_qptr(),
            structurize: !options.no_structurize,
            spirt_passes: !options.spirt_passes.is_empty(),
            erase_layouts_late: options.uses_qptr(),
            spirv_opt: matches!(goal, Optimize::Size | Optimize::Stock),
            spirv_val: !options.validation.no_spirv_val,
            reflect: options.manifest.is_some(),
        }
    }
}
