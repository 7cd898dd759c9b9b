//! Which steps of the pipeline the flags choose. No flag changes their order.

use crate::options::{AbortStrategy, LinkOptions, Optimize};

/// In the order in which they run.
pub struct Steps {
    pub discard_panic_messages: bool,
    pub fold_spec_constants: bool,
    /// Otherwise deferred errors are reported only if they survive legalization.
    pub check_deferred_early: bool,
    pub propagate_arguments: bool,
    pub inline_single_calls: bool,
    pub rotate_loops: bool,
    pub infer_storage_classes: bool,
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
    pub fn new(options: &LinkOptions) -> Self {
        let goal = options.optimize();
        let fixes_constants = !options.spec_constant.is_empty();
        Self {
            discard_panic_messages: !matches!(options.abort_strategy, AbortStrategy::DebugPrintf { .. }),
            fold_spec_constants: fixes_constants,
            check_deferred_early: !options.no_early_report_zombies,
            propagate_arguments: goal != Optimize::None || fixes_constants,
            inline_single_calls: goal != Optimize::None,
            rotate_loops: matches!(goal, Optimize::Performance | Optimize::Stock),
            infer_storage_classes: !options.no_infer_storage_classes,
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
