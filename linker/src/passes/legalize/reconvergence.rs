//! Helps a driver to run barriers and subgroup operations with the invocations that the source says.

use crate::ir::{Convergent, Op, Program, operands};
use rspirv::spirv::{ExecutionMode, FunctionControl};

pub const RECONVERGENCE_EXTENSION: &str = "SPV_KHR_maximal_reconvergence";

/// Without the extension, Vulkan lets invocations that took different ways stay apart.
pub fn keep_together(program: &mut Program, has_extension: bool) {
    let live = program.live_functions();
    let convergent = Convergent::new(program, &live);
    // NVIDIA's driver makes a real call of such a function, and then loses track of who is in it.
    for id in live.into_iter().filter(|&id| convergent.function(id)) {
        program.functions[id].control.remove(FunctionControl::DONT_INLINE);
    }
    let mode = (Op::ExecutionMode, operands![ExecutionMode::MaximallyReconvergesKHR as u32]);
    for entry in &mut program.entry_points {
        if has_extension && convergent.function(entry.function) && !entry.modes.contains(&mode) {
            entry.modes.push(mode.clone());
        }
    }
}
