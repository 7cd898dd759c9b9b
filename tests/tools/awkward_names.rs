//! Names that are keywords, that collide, or that would end a string or a comment.
#![no_std]
use spirv_std::spirv;

#[spirv(compute(threads(3, 2), entry_point_name = "say \"hi\" */ \\ ??/ \u{e9}1"))]
pub fn quoted(
    #[spirv(spec_constant(id = 11))] step: u32,
    #[spirv(storage_buffer, descriptor_set = 1, binding = 4)] r#type: &mut [u32],
) {
    r#type[0] += step;
}

#[spirv(compute(threads(1), entry_point_name = "loop"))]
pub fn keyword() {}

#[spirv(compute(threads(1), entry_point_name = "Loop"))]
pub fn keyword_in_another_case() {}

#[spirv(compute(threads(1), entry_point_name = "../3d"))]
pub fn path() {}
