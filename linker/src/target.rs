//! The environments that a module can be built for.

use rspirv::spirv::MemoryModel;
use spirv_tools::TargetEnv;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub name: &'static str,
    /// Of SPIR-V 1.
    pub minor_version: u32,
    pub env: TargetEnv,
}

const fn target(name: &'static str, minor_version: u32, env: TargetEnv) -> Target {
    Target { name, minor_version, env }
}

pub const TARGETS: [Target; 19] = [
    target("vulkan1.0", 0, TargetEnv::Vulkan_1_0),
    target("vulkan1.1", 3, TargetEnv::Vulkan_1_1),
    target("vulkan1.1spv1.4", 4, TargetEnv::Vulkan_1_1_Spirv_1_4),
    target("vulkan1.2", 5, TargetEnv::Vulkan_1_2),
    target("vulkan1.3", 6, TargetEnv::Vulkan_1_3),
    target("vulkan1.4", 6, TargetEnv::Vulkan_1_4),
    target("spv1.0", 0, TargetEnv::Universal_1_0),
    target("spv1.1", 1, TargetEnv::Universal_1_1),
    target("spv1.2", 2, TargetEnv::Universal_1_2),
    target("spv1.3", 3, TargetEnv::Universal_1_3),
    target("spv1.4", 4, TargetEnv::Universal_1_4),
    target("spv1.5", 5, TargetEnv::Universal_1_5),
    target("spv1.6", 6, TargetEnv::Universal_1_6),
    target("opengl4.0", 0, TargetEnv::OpenGL_4_0),
    target("opengl4.1", 0, TargetEnv::OpenGL_4_1),
    target("opengl4.2", 0, TargetEnv::OpenGL_4_2),
    target("opengl4.3", 0, TargetEnv::OpenGL_4_3),
    target("opengl4.5", 0, TargetEnv::OpenGL_4_5),
    target("naga-wgsl", 3, TargetEnv::Universal_1_3),
];

impl Target {
    pub fn named(name: &str) -> Option<Self> {
        TARGETS.into_iter().find(|target| target.name == name)
    }

    /// As a module's header has it.
    pub fn version(self) -> u32 {
        1 << 16 | self.minor_version << 8
    }

    pub fn memory_model(self) -> MemoryModel {
        match self.name {
            name if name.starts_with("spv") => MemoryModel::Simple,
            // Vulkan's own model needs SPIR-V 1.3.
            name if name.starts_with("opengl") || name == "vulkan1.0" => MemoryModel::GLSL450,
            _ => MemoryModel::Vulkan,
        }
    }
}
