package(default_visibility = ["//visibility:public"])

exports_files([
    "bin/cargo",
    "bin/clippy-driver",
    "bin/rustc",
    "bin/rustfmt",
    "bin/x86_64-conda-linux-gnu-gcc",
    "lib/libgcc_s.so.1",
    "library/alloc/src",
    "library/alloc/src/lib.rs",
    "library/compiler-builtins/compiler-builtins/src/lib.rs",
    "library/core/src/lib.rs",
])

filegroup(
    name = "compiler",
    srcs = ["bin/rustc"] + glob(["lib/*.so*"]),
)

filegroup(
    name = "std",
    srcs = glob([
        "lib/rustlib/{triple}/lib/*.rlib",
        "lib/rustlib/{triple}/lib/*.rmeta",
    ]),
)

alias(
    name = "rust_lld",
    actual = "lib/rustlib/{triple}/bin/rust-lld",
)

# In search order.
filegroup(
    name = "c_runtime",
    srcs = glob(["unwind/*"]) + glob(["link/*"]),
)

# What a dependent's code can mention.
filegroup(
    name = "core_source_trees",
    srcs = [
        "library/core/src",
        "library/portable-simd/crates/core_simd/src",
    ] + glob(["library/stdarch/crates/core_arch/src/*.rs"]),
)

filegroup(
    name = "core_srcs",
    srcs = glob([
        "library/core/src/**/*.rs",
        "library/portable-simd/crates/core_simd/src/**/*.rs",
        "library/stdarch/crates/core_arch/src/*.rs",
    ]),
)

filegroup(
    name = "core_data",
    srcs = glob([
        "library/core/**/*.md",
        "library/portable-simd/crates/core_simd/src/*.md",
        "library/stdarch/crates/core_arch/src/*.md",
    ]),
)

filegroup(
    name = "alloc_data",
    srcs = glob(["library/alloc/src/**"]),
)

filegroup(
    name = "compiler_builtins_data",
    srcs = glob([
        "library/compiler-builtins/compiler-builtins/src/**",
        "library/compiler-builtins/libm/src/**",
    ]),
)

# What a toolchain archive holds. gcc works only where conda installed it, and only tests use it.
# `library` goes in whole: every build checks each file that any glob of this package matched.
filegroup(
    name = "all_files",
    srcs = [
        "bin/cargo",
        "bin/clippy-driver",
        "bin/rustfmt",
        "c_runtime",
        "compiler",
        "library",
        "rust_lld",
        "std",
    ] + glob(
        ["licenses/**"],
        allow_empty = True,  # Older archives have none.
    ),
)

# For running `core`'s own tests.
exports_files(["library/coretests/tests/lib.rs"])

filegroup(
    name = "coretests_srcs",
    srcs = glob(["library/coretests/tests/**/*.rs"]),
)
