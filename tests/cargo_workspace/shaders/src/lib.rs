#![cfg_attr(target_arch = "spirv", no_std)]
#![feature(generic_const_exprs)]
#![allow(incomplete_features)]

pub mod kernels;

use common::same;

include!(concat!(env!("OUT_DIR"), "/generated.rs"));

pub fn doubled<const N: usize>() -> [u32; N * 2] {
    [macros::shared_constant!(); N * 2]
}

const _: () = {
    assert!(STEPS == 7);
    assert!(same(MANIFEST, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml"))));
    assert!(same(env!("CARGO_PKG_NAME"), "sky-shaders"));
    assert!(same(env!("CARGO_PKG_VERSION_MINOR"), "2"));
    assert!(same(env!("CARGO_PKG_VERSION_PRE"), "beta.4"));
    assert!(same(env!("CARGO_PKG_DESCRIPTION"), "Inherited, with \"quotes\", $(dollars) and\na second line"));
    assert!(same(macros::calling_package!(), "sky-shaders"));
    assert!(cfg_if::IS_THE_PATCH);
    assert!(outside::ANSWER == 42);
};

#[cfg(target_arch = "spirv")]
const _: () = {
    assert!(same(env!("BUILT_FOR"), "spirv-unknown-vulkan1.2"));
    assert!(cfg!(feature = "stars") && !cfg!(feature = "daylight"));
    assert!(common::PRECISE && !common::HAS_STD);
    assert!(gpu_only::FROM_ANNOTATIONS);
    assert!(tables::SIZE == 16);
    assert!(static_assertions::IS_PATCHED);
};
