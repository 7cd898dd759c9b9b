"""The linker, and `core` for the target environment in use."""

load("//rules/private:crate.bzl", "display_label", "new_crate")
load("//rules/private:handover.bzl", "PINNED_SHADER_TOOLCHAIN")
load("//rules/private:settings.bzl", "SHADER_SETTINGS_ATTRS", "SettingInfo", "spirv_target_env")
load("//rules/private:toolchain_types.bzl", "FRONT_END", "HOST")
load("//rules/private/actions:rustc.bzl", "PATH_MAPPING")
load("//rules/private/actions:shader_compile.bzl", "compile_shader_crate", "shader_target")
load("//rules/private/actions:shader_object.bzl", "make_object")
load(":prebuilt_linker.bzl", "Format1LinkerInfo")
load(":target_spec.bzl", "write_target_spec")

visibility("//...")

_SYSROOT_FLAGS = ["-Zforce-unstable-if-unmarked", "--cap-lints=allow"]

# What its build script prints for these targets.
_COMPILER_BUILTINS_CFGS = ["arch_enabled", "intrinsics_enabled", "optimizations_enabled"]

def _check_linker(ctx, linker):
    """An empty file, which exists once the linker has shown that it suits our front end."""
    checked = ctx.actions.declare_file(ctx.label.name + ".checked")
    ctx.actions.run(
        executable = ctx.executable._linker_check,
        arguments = [ctx.actions.args().add(linker.executable).add(display_label(ctx.attr.linker.label)).add(checked)],
        tools = [linker],
        outputs = [checked],
        execution_requirements = PATH_MAPPING,
        mnemonic = "LinkerCheck",
        progress_message = "Checking the linker of %{label}",
        toolchain = HOST,
    )
    return checked

def _compile_on(ctx, spec, compiled, name, **kwargs):
    """Compiles one of the toolchain's crates, on top of those compiled so far."""
    target = shader_target(ctx, spec, sysroot = [crate.info for crate in compiled])
    return compile_shader_crate(ctx, new_crate(ctx, name = name, **kwargs), target, stem = "%s.sysroot/%s" % (ctx.label.name, name))

def _shader_toolchain_impl(ctx):
    target_env = spirv_target_env(ctx)
    spec = write_target_spec(ctx, target_env)
    linker = ctx.attr.linker[DefaultInfo].files_to_run

    # A user's linker may be from before our front end. With rust-gpu's it still works, if it gets no later flag.
    is_rust_gpu = ctx.toolchains[FRONT_END].is_rust_gpu
    may_be_old = ctx.label != PINNED_SHADER_TOOLCHAIN or Format1LinkerInfo in ctx.attr.linker
    checks = [_check_linker(ctx, linker)] if may_be_old and not is_rust_gpu else []
    takes_new_flags = not (may_be_old and is_rust_gpu)

    compiled = [_compile_on(
        ctx,
        spec,
        [],
        name = "core",
        root = ctx.file._core_root,
        srcs = ctx.files._core_srcs,
        compile_data = ctx.files._core_data + checks,
        rustc_flags = _SYSROOT_FLAGS,
        source_trees = ctx.files._core_source_trees,
    )]
    compiled.append(_compile_on(
        ctx,
        spec,
        compiled,
        name = "compiler_builtins",
        root = ctx.file._compiler_builtins_root,
        srcs = [],
        compile_data = ctx.files._compiler_builtins_data,
        features = ["compiler-builtins", "mem", "unstable-intrinsics"],
        rustc_flags = _SYSROOT_FLAGS + ["--cfg=" + cfg for cfg in _COMPILER_BUILTINS_CFGS],
    ))
    if not is_rust_gpu:
        # Many crates name it, and allocate only in code that no shader reaches.
        compiled.append(_compile_on(
            ctx,
            spec,
            compiled,
            name = "alloc",
            root = ctx.file._alloc_root,
            srcs = [],
            compile_data = ctx.files._alloc_data,
            rustc_flags = _SYSROOT_FLAGS,
            source_trees = ctx.files._alloc_source_trees,
        ))
    sysroot = [crate.info for crate in compiled]
    outputs = [file for crate in compiled for file in [crate.info.externs[0].file, crate.raw.module, crate.raw.loaded_crates]]
    if not is_rust_gpu:
        # Only the link needs it: the front end imports its functions by name.
        root = [file for file in ctx.files._runtime if file.basename == "lib.rs"][0]
        compiled.append(_compile_on(ctx, spec, compiled, name = "runtime", root = root, srcs = ctx.files._runtime))
    return [platform_common.ToolchainInfo(
        debug_flags = ["--spirv-metadata=" + ("debug-info" if takes_new_flags else "full")],
        wgsl_flags = ["--for-wgsl"] if takes_new_flags else [],
        remembers_validation = ctx.attr._incremental[SettingInfo].value and takes_new_flags,
        linker = linker,
        linker_files = ctx.attr.linker[DefaultInfo].files,
        target_spec = spec,
        sysroot = sysroot,
        sysroot_objects = [make_object(ctx, linker, target_env, crate.raw, label = crate.raw.crate_name) for crate in compiled],
        sysroot_outputs = outputs,
        sysroot_raw = [crate.raw.module for crate in compiled],
    )]

shader_toolchain = rule(
    _shader_toolchain_impl,
    doc = "A linker, and `core` compiled on demand, for `//toolchain:shader_type`.",
    attrs = SHADER_SETTINGS_ATTRS | {
        "linker": attr.label(doc = "`spirv-ld`.", mandatory = True, executable = True, allow_files = True, cfg = "exec"),
        "_alloc_data": attr.label(default = "@rust_gpu_host//:alloc_data"),
        "_alloc_root": attr.label(default = "@rust_gpu_host//:library/alloc/src/lib.rs", allow_single_file = True),
        "_alloc_source_trees": attr.label(default = "@rust_gpu_host//:library/alloc/src", allow_files = True),
        "_compiler_builtins_data": attr.label(default = "@rust_gpu_host//:compiler_builtins_data"),
        "_compiler_builtins_root": attr.label(
            default = "@rust_gpu_host//:library/compiler-builtins/compiler-builtins/src/lib.rs",
            allow_single_file = True,
        ),
        "_core_data": attr.label(default = "@rust_gpu_host//:core_data"),
        "_core_root": attr.label(default = "@rust_gpu_host//:library/core/src/lib.rs", allow_single_file = True),
        "_core_source_trees": attr.label(default = "@rust_gpu_host//:core_source_trees"),
        "_core_srcs": attr.label(default = "@rust_gpu_host//:core_srcs"),
        "_linker_check": attr.label(default = "//toolchain/linker_check", executable = True, cfg = "exec"),
        "_runtime": attr.label(default = "//front_end:runtime"),
    },
    toolchains = [HOST, FRONT_END],
)
