package(default_visibility = ["//visibility:public"])

exports_files(["bin/rustc-main"])

# What a code generator is compiled against.
filegroup(
    name = "sysroot",
    srcs = glob(["lib/rustlib/*/lib/*"]),
)

# What rustc loads. Only the official one has LLVM.
filegroup(
    name = "libraries",
    srcs = glob(
        ["lib/rustlib/*/lib/" + name for name in [
            "libLLVM.so*",
            "librustc_driver*.so",
            "libstd-*.so",
            "libz.so.1",
        ]],
        allow_empty = True,
    ),
)
