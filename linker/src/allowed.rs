//! The capabilities and extensions that a link's output may use, and the errors for those that it may not.

use crate::diagnostic::Diagnostic;
use crate::emit::Header;
use crate::object::Input;
use crate::options::{AbortStrategy, LinkOptions};
use crate::target::Target;
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, MemoryModel};
use std::collections::BTreeSet;

pub struct Allowed {
    /// With all that they imply.
    capabilities: BTreeSet<Capability>,
    extensions: BTreeSet<String>,
}

impl Allowed {
    pub fn new<'a>(options: &LinkOptions, inputs: impl Iterator<Item = &'a Input>) -> Self {
        let mut capabilities = [&options.capability[..], &[Capability::Shader]].concat();
        let mut extensions = BTreeSet::from_iter(options.extension.iter().cloned());
        // No user asks for these by name: they come with the target or with the strategy.
        extensions.insert("SPV_KHR_storage_buffer_storage_class".into());
        if options.target_env.memory_model() == MemoryModel::Vulkan {
            capabilities.push(Capability::VulkanMemoryModel);
            extensions.insert("SPV_KHR_vulkan_memory_model".into());
        }
        if let AbortStrategy::DebugPrintf { .. } = options.abort_strategy {
            extensions.insert("SPV_KHR_non_semantic_info".into());
        }
        let mut allow = |more_capabilities: &[Capability], more_extensions: &[String]| {
            capabilities.extend(more_capabilities.iter().filter(|&&capability| capability != Capability::Linkage));
            extensions.extend(more_extensions.iter().cloned());
        };
        options.features.iter().for_each(|features| allow(&features.capabilities, &features.extensions));
        inputs.for_each(|input| allow(&input.capabilities, &input.extensions));
        Self { capabilities: with_implied(capabilities), extensions }
    }

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        self.extensions.contains(extension)
    }

    /// Declares everything.
    pub fn header(&self, target: Target) -> Header {
        let (capabilities, extensions) =
            (self.capabilities.iter().copied().collect(), self.extensions.iter().cloned().collect());
        Header { version: target.version(), memory_model: target.memory_model(), capabilities, extensions }
    }
}

pub fn with_implied(mut worklist: Vec<Capability>) -> BTreeSet<Capability> {
    let mut all = BTreeSet::new();
    while let Some(capability) = worklist.pop() {
        if all.insert(capability) {
            worklist.extend(Operand::Capability(capability).required_capabilities());
        }
    }
    all
}

pub fn missing_capability(what: &str, any_of: &[Capability]) -> Diagnostic {
    let best = any_of.iter().find(|&&capability| capability != Capability::Kernel).unwrap_or(&any_of[0]);
    let error = Diagnostic::new(format!("{what} needs the capability `{best:?}`, which the target does not allow"));
    error.help(format!("add `capabilities = [\"{best:?}\"]` to the target"))
}

pub fn missing_extension(what: &str, extension: &str) -> Diagnostic {
    let error = Diagnostic::new(format!("{what} needs the extension `{extension}`, which the target does not allow"));
    error.help(format!("add `extensions = [\"{extension}\"]` to the target"))
}

pub fn capabilities_for_integer(width: u32) -> &'static [Capability] {
    match width {
        8 => &[
            Capability::Int8,
            Capability::StorageBuffer8BitAccess,
            Capability::UniformAndStorageBuffer8BitAccess,
            Capability::StoragePushConstant8,
        ],
        16 => &[
            Capability::Int16,
            Capability::StorageBuffer16BitAccess,
            Capability::UniformAndStorageBuffer16BitAccess,
            Capability::StoragePushConstant16,
            Capability::StorageInputOutput16,
        ],
        64 => &[Capability::Int64],
        _ => &[],
    }
}
