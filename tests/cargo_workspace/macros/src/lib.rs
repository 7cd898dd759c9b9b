use proc_macro::TokenStream;
use proc_macro_crate::{FoundCrate, crate_name};

const _: () = assert!(common::HAS_STD, "a macro's features are resolved apart from the shader's");

/// Only the workspace's manifest says which package the caller's `common` is.
#[proc_macro]
pub fn shared_constant(_: TokenStream) -> TokenStream {
    let FoundCrate::Name(name) = crate_name("shared-code").unwrap() else { panic!("called from shared-code") };
    format!("{name}::BIAS").parse().unwrap()
}

#[proc_macro]
pub fn calling_package(_: TokenStream) -> TokenStream {
    format!("{:?}", std::env::var("CARGO_PKG_NAME").unwrap()).parse().unwrap()
}
