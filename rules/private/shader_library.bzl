"""One shader crate."""

load("//rules:providers.bzl", "ShaderLibraryInfo")
load("//rules/private/actions:host_compile.bzl", "compile_host_library")
load("//rules/private/actions:shader_compile.bzl", "compile_shader_crate", "dump_front_end", "shader_target")
load("//rules/private/actions:shader_object.bzl", "library_info", "make_object")
load(":capabilities.bzl", "CAPABILITY_ATTRS", "target_features")
load(":crate.bzl", "CRATE_ATTRS", "PACKAGE_ATTRS", "crate_from_attributes", "crate_label")
load(":providers.bzl", "BuildScriptInfo", "CrateInfo", "CrateSourceInfo", "FrontEndDumpsInfo", "ShaderTargetInfo")
load(":settings.bzl", "SHADER_SETTINGS_ATTRS", "is_for_cpu", "pin_mode", "spirv_target_env")
load(":toolchain_types.bzl", "FRONT_END", "HOST", "SHADER")

visibility("//...")

SHADER_DEP_PROVIDERS = [[ShaderLibraryInfo], [CrateInfo], [BuildScriptInfo]]

def check_shader_deps(deps):
    """Fails unless the targets can go into one shader.

    Args:
        deps: Targets, in a configuration for SPIR-V.
    """
    infos = [dep[CrateInfo] for dep in deps if CrateInfo in dep]
    for extern in [extern for info in infos for extern in info.externs if not extern.for_spirv]:
        if extern.crate_type == "proc-macro":
            fail("`%s` is a proc macro: move it from `deps` to `proc_macro_deps`" % extern.name)
        fail("`%s` is built only for the host. To use it in a shader, list it under [dependencies] in Cargo.toml" % extern.name)
    sets = sorted(depset(transitive = [info.crate_sets for info in infos]).to_list())
    if len(sets) > 1:
        fail(
            "this shader mixes the `spirv-std` of @%s, whose types do not match. " % " and @".join(sets) +
            "Take it from one set: `default = True` in `crates.from_cargo` makes //toolchain:spirv_std and its like yours.",
        )

def _shader_library_impl(ctx):
    crate = crate_from_attributes(ctx, ctx.attr.deps)
    features = target_features(ctx)
    if is_for_cpu(ctx):
        info = compile_host_library(ctx, crate, "rlib", opt_level = 0)
        return [info, CrateSourceInfo(crate = crate), DefaultInfo(files = depset([info.externs[0].file]))]

    check_shader_deps(ctx.attr.deps)
    toolchain = ctx.toolchains[SHADER]
    target_env = spirv_target_env(ctx)
    label = crate_label(ctx.label)
    target = shader_target(ctx, toolchain.target_spec, toolchain.sysroot, features, getattr(ctx.attr, "may_have_entry_points", True))
    compiled = compile_shader_crate(ctx, crate, target, stem = ctx.label.name)
    library = library_info(
        make_object(ctx, toolchain.linker, target_env, compiled.raw, label),
        [dep[ShaderLibraryInfo] for dep in ctx.attr.deps if ShaderLibraryInfo in dep],
        toolchain.sysroot_objects,
    )

    mir = dump_front_end(ctx, crate, target, "mir")
    on_panic = dump_front_end(ctx, crate, target, "module_on_panic")
    return [
        DefaultInfo(files = depset([library.object])),
        library,
        compiled.info,
        CrateSourceInfo(crate = crate),
        ShaderTargetInfo(target = target, target_env = target_env),
        FrontEndDumpsInfo(
            mir = mir.directory,
            module_on_panic = on_panic.directory,
            object = make_object(ctx, toolchain.linker, target_env, on_panic.raw, label, for_dump = True),
        ),
        OutputGroupInfo(
            dump_mir = [mir.directory],
            dump_module_on_panic = [on_panic.directory],
            objects = library.transitive_objects,
            _raw_modules = depset(
                [compiled.raw.module] + toolchain.sysroot_raw,
                transitive = [dep[OutputGroupInfo]._raw_modules for dep in ctx.attr.deps if FrontEndDumpsInfo in dep],
            ),
            _validation = [check for dep in crate.deps for extern in dep.externs for check in extern.checks],
        ),
    ]

_ATTRS = CRATE_ATTRS | CAPABILITY_ATTRS | SHADER_SETTINGS_ATTRS | {
    "deps": attr.label_list(doc = "Shader libraries, and at most one build script.", providers = SHADER_DEP_PROVIDERS),
}

shader_library = rule(
    _shader_library_impl,
    doc = "Compiles a Rust crate into an object, for the `target_env` of the binary that depends on it.",
    attrs = _ATTRS,
    cfg = pin_mode,
    toolchains = [HOST, FRONT_END, SHADER],
)

cargo_shader_library = rule(
    _shader_library_impl,
    attrs = _ATTRS | PACKAGE_ATTRS | {"may_have_entry_points": attr.bool()},
    cfg = pin_mode,
    toolchains = [HOST, FRONT_END, SHADER],
)
