//! A backend that prints the version of the rustc that loads it.

#![feature(rustc_private)]

extern crate rustc_codegen_ssa;
extern crate rustc_driver;
extern crate rustc_interface;

#[unsafe(no_mangle)]
pub fn __rustc_codegen_backend() -> Box<dyn rustc_codegen_ssa::traits::CodegenBackend> {
    println!("{}", rustc_interface::util::rustc_version_str().unwrap_or_default());
    std::process::exit(0)
}
