"""Linked SPIR-V modules."""

load("//rules:providers.bzl", "ShaderBinaryInfo", "ShaderLibraryInfo")
load("//rules/private/actions:shader_dump.bzl", "dump")
load("//rules/private/actions:shader_link.bzl", "link", "link_plan")
load("//rules/private/actions:shader_wgsl.bzl", "translate_to_wgsl")
load("//toolchain/private:target_spec.bzl", "DEFAULT_TARGET_ENV", "TARGET_ENVS")
load(":capabilities.bzl", "CAPABILITY_ATTRS", "target_features")
load(":choices.bzl", "check_choices")
load(":crate.bzl", "CRATE_ATTRS", "default_crate_name")
load(":link_options.bzl", "DUMPS", "LINK_ATTRS", "link_flags")
load(":providers.bzl", "FrontEndDumpsInfo")
load(":settings.bzl", "SettingInfo", "to_target_env")
load(":shader_library.bzl", "SHADER_DEP_PROVIDERS", "check_shader_deps", "shader_library")
load(":toolchain_types.bzl", "HOST", "SHADER")

visibility("//...")

def _shader_binary_impl(ctx):
    target_features(ctx)
    check_choices("dumps", ctx.attr.dumps, DUMPS.keys())
    check_shader_deps(ctx.attr.deps)
    roots = [dep for dep in ctx.attr.crate + ctx.attr.deps if ShaderLibraryInfo in dep]
    if not roots:
        fail("there is nothing to link: give `srcs`, or a library in `deps`")

    flags = link_flags(ctx, ctx.attr._codegen_args[SettingInfo].value, ctx.toolchains[SHADER].debug_flags)
    libraries = [root[ShaderLibraryInfo] for root in roots]
    plan = link_plan(ctx.toolchains[SHADER].linker, libraries, flags)
    linked = link(ctx, plan, ctx.attr.multimodule, manifest_suffix = ".linked" if ctx.attr.wgsl_tool else "")
    wgsl = struct(output = None, manifest = linked.manifest)
    if ctx.attr.wgsl_tool:
        annotated = link(ctx, link_plan(plan.linker, libraries, flags + ["--spirv-metadata=full"] + ctx.toolchains[SHADER].wgsl_flags), ctx.attr.multimodule, ".annotated")
        wgsl = translate_to_wgsl(ctx, ctx.executable.wgsl_tool, linked, annotated)
    compiled = [root for root in ctx.attr.crate or roots if FrontEndDumpsInfo in root]
    dumps = dump(ctx, plan, {root[ShaderLibraryInfo].object: root[FrontEndDumpsInfo] for root in compiled})

    info = ShaderBinaryInfo(
        manifest = wgsl.manifest,
        module = None if ctx.attr.multimodule else linked.output,
        modules = linked.output if ctx.attr.multimodule else None,
        target_env = ctx.attr.target_env,
        wgsl = wgsl.output,
    )
    outputs = [file for file in [linked.output, info.manifest, info.wgsl] if file]
    return [
        info,
        DefaultInfo(files = depset(outputs + [dumps.directories[kind] for kind in ctx.attr.dumps]), runfiles = ctx.runfiles(outputs)),
        OutputGroupInfo(
            dumps = dumps.directories.values() + [dumps.index],
            manifest = [info.manifest],
            modules = [linked.output],
            objects = plan.objects,
            wgsl = [info.wgsl] if info.wgsl else [],
            **{"dump_" + kind: [directory] for kind, directory in dumps.directories.items()}
        ),
    ]

SHADER_BINARY_ATTRS = CAPABILITY_ATTRS | {
    "deps": attr.label_list(providers = SHADER_DEP_PROVIDERS, cfg = to_target_env),
    "dumps": attr.string_list(doc = "Kinds of dump to add to the default outputs."),
    "target_env": attr.string(default = DEFAULT_TARGET_ENV, values = TARGET_ENVS),
    "wgsl_for_browsers": attr.bool(doc = "Refuse WGSL that only wgpu takes, which is otherwise a warning."),
}

_shader_binary = rule(
    _shader_binary_impl,
    attrs = SHADER_BINARY_ATTRS | LINK_ATTRS | {
        "crate": attr.label_list(doc = "The library made of `srcs`, if there are any.", cfg = to_target_env),
        "wgsl_tool": attr.label(doc = "Set only with `wgsl`, so that no other binary needs naga.", executable = True, cfg = "exec"),
        "_codegen_args": attr.label(default = "//rules:codegen_args"),
    },
    toolchains = [HOST, SHADER],
)

_INHERITED = ["compatible_with", "target_compatible_with", "testonly"]

def shader_binary(name, deps = [], wgsl = False, **kwargs):
    """Compiles `srcs`, if there are any, and links them with `deps`.

    `NAME.json` and `NAME.spv`, or with `multimodule` the directory `NAME.spvs`, each have a label of their own.

    Args:
        name: The target's name.
        deps: Shader libraries, and at most one build script.
        wgsl: Also write `NAME.wgsl`, or the directory `NAME.wgsls`. `target_env = "naga-wgsl"` implies it.
        **kwargs: The attributes of `shader_library`, the link options, and those of every rule.
    """
    crate = {key: kwargs.pop(key) for key in CRATE_ATTRS if key in kwargs}
    helper = {key: kwargs.get(key) for key in _INHERITED} | {"tags": ["manual"]}
    has_crate = bool(crate.get("srcs") or crate.get("crate_root"))
    if has_crate:
        crate["crate_name"] = crate.get("crate_name") or default_crate_name(name)
        crate.update({key: kwargs.get(key) for key in CAPABILITY_ATTRS.keys() + ["exec_compatible_with", "exec_properties"]})
        shader_library(name = name + ".crate", deps = deps, visibility = kwargs.get("visibility"), **(helper | crate))
    elif [value for value in crate.values() if value]:
        fail("%s has no `srcs`, so there is no crate for %s to apply to" % (name, ", ".join(["`%s`" % key for key in crate if crate[key]])))
    if type(wgsl) == "select":
        fail("`wgsl` decides which labels exist, so it cannot be a select")
    wgsl_tool = Label("//tools:shader-wgsl") if wgsl or kwargs.get("target_env") == "naga-wgsl" else None
    _shader_binary(name = name, crate = [name + ".crate"] if has_crate else [], deps = deps, wgsl_tool = wgsl_tool, **kwargs)

    multimodule = kwargs.get("multimodule")
    extensions = ["spv", "spvs"] if type(multimodule) == "select" else ["spvs" if multimodule else "spv"]
    groups = {extension: "modules" for extension in extensions} | {"json": "manifest"}
    groups.update({extension.replace("spv", "wgsl"): "wgsl" for extension in extensions if wgsl_tool})
    for extension, group in groups.items():
        native.filegroup(name = "%s.%s" % (name, extension), srcs = [name], output_group = group, visibility = kwargs.get("visibility"), **helper)
