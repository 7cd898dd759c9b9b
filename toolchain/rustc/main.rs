//! rustc, unchanged. Only a program can replace `malloc` for the libraries that it loads, and this one links mimalloc.
#![feature(rustc_private)]

extern crate rustc_driver;

fn main() -> std::process::ExitCode {
    rustc_driver::main()
}
