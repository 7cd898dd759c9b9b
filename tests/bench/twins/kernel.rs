//! The compute twins all take the same buffers, and each invocation writes one float.
#![no_std]

/// `Sizes::count` is a multiple of `width`, which is a multiple of 64.
#[repr(C)]
pub struct Sizes {
    pub count: u32,
    pub width: u32,
}

#[macro_export]
macro_rules! kernel {
    ($name:ident($id:ident, $values:ident: $value:ty, $words:ident, $sizes:ident) $body:block) => {
        #[spirv_std::spirv(compute(threads(64)))]
        pub fn $name(
            #[spirv(global_invocation_id)] id: spirv_std::glam::UVec3,
            #[spirv(storage_buffer, descriptor_set = 0, binding = 0)] $values: &[$value],
            #[spirv(storage_buffer, descriptor_set = 0, binding = 1)] $words: &[u32],
            #[spirv(storage_buffer, descriptor_set = 0, binding = 2)] $sizes: &$crate::Sizes,
            #[spirv(storage_buffer, descriptor_set = 0, binding = 3)] out: &mut [f32],
        ) {
            let $id = id.x as usize;
            out[$id] = $body;
        }
    };
}
