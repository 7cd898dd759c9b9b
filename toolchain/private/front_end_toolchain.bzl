"""The programs that turn Rust into raw SPIR-V."""

visibility("//...")

def _front_end_toolchain_impl(ctx):
    return [platform_common.ToolchainInfo(
        rustc = ctx.file.rustc,
        backend = ctx.file.backend,
        libraries = ctx.files.libraries,
        files = depset([ctx.file.rustc, ctx.file.backend] + ctx.files.libraries),
    )]

front_end_toolchain = rule(
    _front_end_toolchain_impl,
    doc = "A rustc and the `rustc_codegen_spirv` built for it, for `//toolchain:front_end_type`.",
    attrs = {
        "backend": attr.label(doc = "`librustc_codegen_spirv.so`.", allow_single_file = True, mandatory = True, cfg = "exec"),
        "libraries": attr.label_list(doc = "The shared libraries that the two load.", allow_files = True, cfg = "exec"),
        "rustc": attr.label(doc = "The compiler.", allow_single_file = True, mandatory = True, cfg = "exec"),
    },
)
