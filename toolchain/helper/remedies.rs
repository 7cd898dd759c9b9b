//! What to do about the usual ways in which a shader crate fails to compile.

use crate::invocation::Invocation;

pub fn for_failure(invocation: &Invocation, messages: &str) -> Vec<String> {
    let Some(label) = invocation.optional("shader-label") else { return Vec::new() };
    let mut remedies = Vec::new();
    if messages.contains("can't find crate for `std`") {
        remedies.push(match invocation.optional("published-package") {
            Some(package) => format!(
                "the dependency `{package}` needs `std`, which shaders do not have. In Cargo.toml, give it \
                 `default-features = false`, or move it under `[target.'cfg(not(target_arch = \"spirv\"))'.dependencies]`. \
                 `cargo tree --target all -e features -i {package}` shows what asks for it."
            ),
            None => format!(
                "shaders have no `std`. Start the root file of {label} with `#![no_std]`, or with \
                 `#![cfg_attr(target_arch = \"spirv\", no_std)]` if it also builds for the CPU."
            ),
        });
    }
    if messages.contains("can't find crate for `alloc`") {
        remedies.push(match invocation.optional("published-package") {
            Some(package) => format!(
                "shaders cannot allocate. In Cargo.toml, turn off the feature of `{package}` that needs `alloc`."
            ),
            None => "shaders cannot allocate. Use an array, or a collection of the crate `heapless`.".to_owned(),
        });
    }
    if messages.contains("multiple different versions of crate `glam`") {
        remedies.push("use the `glam` that `spirv-std` uses, which it re-exports as `spirv_std::glam`.".to_owned());
    }
    if messages.contains("the compiler unexpectedly panicked") {
        remedies.push(format!(
            "`bazel build {label} --output_groups=dump_mir,dump_module_on_panic` saves what the front end had."
        ));
    }
    remedies
}
