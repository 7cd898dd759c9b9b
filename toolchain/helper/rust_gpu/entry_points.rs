//! Counts entry points before and after code generation.
//!
//! rustc generates no code for an entry point that is `#[inline]` or in a private module, unless it is
//! told to keep dead code. That flag also exports every private function, so it is a last resort.

const STAGES: &str = "vertex tessellation_control tessellation_evaluation geometry fragment compute task_nv mesh_nv \
    task_ext mesh_ext ray_generation intersection any_hit closest_hit miss callable";

/// The entry point attributes in a crate's source, after macro expansion.
pub fn declared(expanded: &str) -> usize {
    let is_entry_point = |attribute: &&str| {
        let mut words = attribute.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        words.next() == Some("rust_gpu") && words.any(|word| STAGES.split(' ').any(|stage| stage == word))
    };
    let code: String = expanded.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    code.split("#[").skip(1).filter_map(|rest| rest.split(']').next()).filter(is_entry_point).count()
}

/// The `OpEntryPoint`s in a SPIR-V module of this machine's byte order.
pub fn generated(module: &[u8]) -> usize {
    const HEADER_WORDS: usize = 5;
    const OP_ENTRY_POINT: u32 = 15;
    let words = module.as_chunks().0;
    let (mut position, mut count) = (HEADER_WORDS, 0);
    while let Some(word) = words.get(position).copied().map(u32::from_ne_bytes) {
        count += usize::from(word & 0xffff == OP_ENTRY_POINT);
        position += (word as usize >> 16).max(1);
    }
    count
}

#[test]
fn counts_only_attributes_that_name_a_stage() {
    let expanded = "/// #[rust_gpu::spirv(vertex)]\n#[rust_gpu::spirv_v0_10(compute(threads(\n64)))]\n\
        pub fn a(#[rust_gpu::spirv_v0_10(vertex_index)] i: u32) {}\nmacro_rules! m { () => { #[spirv(fragment)] } }";
    assert_eq!(declared(expanded), 1);
}
