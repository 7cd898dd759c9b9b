"""The linker, and `core` for the target environment in use."""

load("//rules/private:crate.bzl", "new_crate")
load("//rules/private:settings.bzl", "SHADER_SETTINGS_ATTRS", "spirv_target_env")
load("//rules/private:toolchain_types.bzl", "FRONT_END", "HOST")
load("//rules/private/actions:shader_compile.bzl", "compile_shader_crate", "shader_target")
load("//rules/private/actions:shader_object.bzl", "make_object")
load(":prebuilt_linker.bzl", "Format1LinkerInfo")
load(":target_spec.bzl", "write_target_spec")

visibility("//...")

_SYSROOT_FLAGS = ["-Zforce-unstable-if-unmarked", "--cap-lints=allow"]

# What its build script prints for these targets.
_COMPILER_BUILTINS_CFGS = ["arch_enabled", "intrinsics_enabled", "optimizations_enabled"]

def _shader_toolchain_impl(ctx):
    target_env = spirv_target_env(ctx)
    spec = write_target_spec(ctx, target_env)
    linker = ctx.attr.linker[DefaultInfo].files_to_run

    core = new_crate(
        ctx,
        name = "core",
        root = ctx.file._core_root,
        srcs = ctx.files._core_srcs,
        compile_data = ctx.files._core_data,
        rustc_flags = _SYSROOT_FLAGS,
        source_trees = ctx.files._core_source_trees,
    )
    compiled_core = compile_shader_crate(ctx, core, shader_target(ctx, spec, sysroot = []), stem = ctx.label.name + ".sysroot/core")
    builtins = new_crate(
        ctx,
        name = "compiler_builtins",
        root = ctx.file._compiler_builtins_root,
        srcs = [],
        compile_data = ctx.files._compiler_builtins_data,
        features = ["compiler-builtins", "mem", "unstable-intrinsics"],
        rustc_flags = _SYSROOT_FLAGS + ["--cfg=" + cfg for cfg in _COMPILER_BUILTINS_CFGS],
    )
    compiled_builtins = compile_shader_crate(
        ctx,
        builtins,
        shader_target(ctx, spec, sysroot = [compiled_core.info]),
        stem = ctx.label.name + ".sysroot/compiler_builtins",
    )

    compiled = [compiled_core, compiled_builtins]
    sysroot = [crate.info for crate in compiled]
    if not ctx.toolchains[FRONT_END].is_rust_gpu:
        # Only the link needs it: the front end imports its functions by name.
        root = [file for file in ctx.files._runtime if file.basename == "lib.rs"][0]
        runtime = new_crate(ctx, name = "runtime", root = root, srcs = ctx.files._runtime)
        compiled.append(compile_shader_crate(ctx, runtime, shader_target(ctx, spec, sysroot), stem = ctx.label.name + ".sysroot/runtime"))
    return [platform_common.ToolchainInfo(
        wgsl_flags = [] if Format1LinkerInfo in ctx.attr.linker else ["--for-wgsl"],
        linker = linker,
        target_spec = spec,
        sysroot = sysroot,
        sysroot_objects = [make_object(ctx, linker, target_env, crate.raw, label = crate.raw.crate_name) for crate in compiled],
        sysroot_raw = [crate.raw.module for crate in compiled],
    )]

shader_toolchain = rule(
    _shader_toolchain_impl,
    doc = "A linker, and `core` compiled on demand, for `//toolchain:shader_type`.",
    attrs = SHADER_SETTINGS_ATTRS | {
        "linker": attr.label(doc = "`spirv-ld`.", mandatory = True, executable = True, allow_files = True, cfg = "exec"),
        "_compiler_builtins_data": attr.label(default = "@rust_gpu_host//:compiler_builtins_data"),
        "_compiler_builtins_root": attr.label(
            default = "@rust_gpu_host//:library/compiler-builtins/compiler-builtins/src/lib.rs",
            allow_single_file = True,
        ),
        "_core_data": attr.label(default = "@rust_gpu_host//:core_data"),
        "_core_root": attr.label(default = "@rust_gpu_host//:library/core/src/lib.rs", allow_single_file = True),
        "_core_source_trees": attr.label(default = "@rust_gpu_host//:core_source_trees"),
        "_core_srcs": attr.label(default = "@rust_gpu_host//:core_srcs"),
        "_runtime": attr.label(default = "//front_end:runtime"),
    },
    toolchains = [HOST, FRONT_END],
)
