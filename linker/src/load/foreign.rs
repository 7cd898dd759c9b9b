//! Brings another compiler's module into the dialect of the target, where relabelling it would change its meaning.

use crate::binary::{self, HEADER_WORDS, Malformed, Words};
use crate::ir::Op;
use crate::object::Input;
use crate::target::Target;
use rspirv::spirv::{Decoration, MemoryModel, StorageClass};
use rustc_hash::FxHashSet;
use spirv_tools::opt::{Optimizer, Passes};

/// The module's new words, if they differ.
pub fn upgrade(raw: &Input, target: Target) -> Result<Option<Vec<u32>>, Malformed> {
    let insts = || binary::instructions(raw.words(), HEADER_WORDS).map(|(_, inst)| inst);
    let model = insts().find(|inst| inst.is(Op::MemoryModel)).and_then(|inst| inst.operand(1).ok());
    if raw.metadata.front_end.is_some() || model != Some(MemoryModel::GLSL450 as u32) {
        return Ok(None);
    }
    let mut words = match target.memory_model() == MemoryModel::Vulkan && insts().any(depends_on_memory_model) {
        true => to_vulkan_memory_model(raw.words())?,
        false => raw.words().to_vec(),
    };
    if target.minor_version >= 4 {
        replace_buffer_blocks(&mut words);
    }
    Ok((words != raw.words()).then_some(words))
}

fn depends_on_memory_model(inst: Words) -> bool {
    let is_coherence = |word| [Decoration::Coherent, Decoration::Volatile].iter().any(|&kind| word == Ok(kind as u32));
    match Op::from_u32(inst.opcode()) {
        Some(Op::Decorate) => is_coherence(inst.operand(1)),
        Some(Op::MemberDecorate) => is_coherence(inst.operand(2)),
        Some(Op::Variable) => inst.operand(2) == Ok(StorageClass::Workgroup as u32),
        Some(op) => (Op::ControlBarrier..=Op::AtomicXor).contains(&op),
        None => false,
    }
}

/// GLSL says of a variable what Vulkan's model says of each access.
fn to_vulkan_memory_model(words: &[u32]) -> Result<Vec<u32>, Malformed> {
    let mut optimizer = spirv_tools::opt::create(Some(spirv_tools::TargetEnv::Universal_1_6));
    optimizer.register_pass(Passes::UpgradeMemoryModel);
    let mut messages = String::new();
    let upgraded =
        optimizer.optimize(words, &mut |message: spirv_tools::error::Message| messages += &message.message, None);
    let upgraded = upgraded.map_err(|_| format!("it cannot be upgraded to the Vulkan memory model: {messages}"))?;
    Ok(upgraded.as_words().to_vec())
}

/// Before SPIR-V 1.3 a storage buffer is a `Uniform` variable of a `BufferBlock`, which 1.4 no longer has.
/// Pointer types keep their class, since loading drops it.
fn replace_buffer_blocks(words: &mut [u32]) {
    let (mut holders, mut changes) = (FxHashSet::default(), Vec::new());
    for (offset, inst) in binary::instructions(words, HEADER_WORDS) {
        match (Op::from_u32(inst.opcode()), inst.operands()) {
            (Some(Op::Decorate), &[id, kind]) if kind == Decoration::BufferBlock as u32 => {
                holders.insert(id);
                changes.push((offset + 2, Decoration::Block as u32));
            }
            (Some(Op::TypeArray | Op::TypeRuntimeArray), &[id, part, ..]) | (Some(Op::TypePointer), &[id, _, part])
                if holders.contains(&part) =>
            {
                holders.insert(id);
            }
            (Some(Op::Variable), [ty, _, _]) if holders.contains(ty) => {
                changes.push((offset + 3, StorageClass::StorageBuffer as u32));
            }
            _ => {}
        }
    }
    changes.into_iter().for_each(|(offset, word)| words[offset] = word);
}
