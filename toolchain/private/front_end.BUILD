package(default_visibility = ["//visibility:public"])

exports_files([
    "bin/rustc-main",
    "lib/librustc_codegen_spirv.so",
])

filegroup(
    name = "libraries",
    srcs = glob(
        ["lib/*"],
        exclude = ["lib/librustc_codegen_spirv.so"],
    ),
)

filegroup(
    name = "all_files",
    srcs = [
        "bin/rustc-main",
        "lib/librustc_codegen_spirv.so",
        "libraries",
    ] + glob(
        ["licenses/**"],
        allow_empty = True,  # Older archives have none.
    ),
)
