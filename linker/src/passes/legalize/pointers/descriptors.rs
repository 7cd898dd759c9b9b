//! Marks as `NonUniform` all that is derived from a descriptor whose index is known only at run time.
//!
//! Vulkan looks for the mark on the very pointer, image or sampled image that an instruction takes, and Rust has no
//! way to say that an index is uniform. Needs legal pointers.

use crate::ir::{Decoration, Function, InstId, Pool};
use index_vec::{IndexVec, index_vec};
use rspirv::spirv::Decoration::NonUniform;

pub fn mark_non_uniform(pool: &mut Pool, function: &mut Function) {
    for id in lacking_non_uniform(pool, function) {
        let list = [&pool[function[id].decorations], &[Decoration::new(NonUniform)]].concat();
        function[id].decorations = pool.decorations(list);
    }
}

pub fn lacking_non_uniform(pool: &Pool, function: &Function) -> Vec<InstId> {
    let mut varies: IndexVec<InstId, bool> = index_vec![false; function.insts.len()];
    let mut lacking = Vec::new();
    for id in function.body().filter(|&id| function[id].is_derivation(pool)) {
        let inst = &function[id];
        let is_from_varying = |arg: InstId| varies[arg];
        varies[id] = inst.args.iter().filter_map(|arg| arg.local()).any(is_from_varying)
            || inst.is_access_chain()
                && inst.args.get(1).is_some_and(|index| index.local().is_some())
                && pool.pointee(function.type_of(pool, inst.args[0])).is_some_and(|ty| pool.holds_descriptors(ty));
        lacking.extend((varies[id] && pool.decoration(inst.decorations, NonUniform).is_none()).then_some(id));
    }
    lacking
}
