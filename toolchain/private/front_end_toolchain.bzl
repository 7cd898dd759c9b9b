"""The programs that turn Rust into raw SPIR-V."""

# The repository of a toolchain archive loads it too.
visibility("public")

def _front_end(is_rust_gpu, doc):
    def implementation(ctx):
        return [platform_common.ToolchainInfo(
            rustc = ctx.file.rustc,
            backend = ctx.file.backend,
            libraries = ctx.files.libraries,
            files = depset([ctx.file.rustc, ctx.file.backend] + ctx.files.libraries),
            is_rust_gpu = is_rust_gpu,
        )]

    return rule(
        implementation,
        doc = doc,
        attrs = {
            "backend": attr.label(doc = "The code generator's shared library.", allow_single_file = True, mandatory = True, cfg = "exec"),
            "libraries": attr.label_list(doc = "The shared libraries that the two load.", allow_files = True, cfg = "exec"),
            "rustc": attr.label(doc = "The compiler.", allow_single_file = True, mandatory = True, cfg = "exec"),
        },
    )

front_end_toolchain = _front_end(True, "A rustc and the `rustc_codegen_spirv` built for it, for `//toolchain:front_end_type`.")

own_front_end_toolchain = _front_end(False, "A rustc and our own code generator.")
