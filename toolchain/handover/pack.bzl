"""Packs what a module that depends on this checkout would otherwise compile again."""

load("//rules/private:handover.bzl", "handover_path", "is_default_build")
load("//rules/private:providers.bzl", "CrateInfo")
load("//rules/private:settings.bzl", "SHADER_SETTINGS_ATTRS", "pin_mode")
load("//rules/private:toolchain_types.bzl", "FRONT_END", "SHADER")

visibility("private")

_CompiledInfo = provider("What rustc writes for a shader crate and its dependencies.", fields = ["files"])

def _compiled_impl(target, ctx):
    own = [action.outputs for action in target.actions if action.mnemonic == "ShaderCompile"]
    return [_CompiledInfo(files = depset(transitive = own + [dep[_CompiledInfo].files for dep in getattr(ctx.rule.attr, "deps", [])]))]

_compiled = aspect(_compiled_impl, attr_aspects = ["deps"])

def _copy_argument(file):
    return "%s=%s" % (handover_path(file), file.path)

def _handover_impl(ctx):
    toolchain = ctx.toolchains[SHADER]
    if not is_default_build(ctx, toolchain.target_spec):
        return []
    files = depset(
        [ctx.toolchains[FRONT_END].backend, ctx.toolchains[FRONT_END].rustc] + toolchain.sysroot_outputs + ctx.files.programs,
        transitive = [toolchain.linker_files, ctx.attr.crate[_CompiledInfo].files, ctx.attr.crate[CrateInfo].libraries],
    )
    packed = ctx.actions.declare_directory(ctx.label.name)
    args = ctx.actions.args().add_all([packed], expand_directories = False).add(ctx.file._stamp).add_all(ctx.files._live)
    args.add("--").add_all(files, map_each = _copy_argument)
    ctx.actions.run(
        executable = ctx.executable._packer,
        arguments = [args],
        inputs = depset([ctx.file._stamp] + ctx.files._live, transitive = [files]),
        outputs = [packed],
        # Copying again is quicker than moving it to and from a cache.
        execution_requirements = {"no-cache": "1", "supports-path-mapping": "1"},
        mnemonic = "ShaderHandover",
        progress_message = "Packing the built tools for other modules",
    )
    return [DefaultInfo(files = depset([packed]))]

handover = rule(
    _handover_impl,
    doc = "The toolchains' own outputs, and more. With any but the default toolchains and flags, it packs nothing.",
    attrs = SHADER_SETTINGS_ATTRS | {
        "crate": attr.label(doc = "A shader crate, with its dependencies and proc macros.", aspects = [_compiled], providers = [CrateInfo]),
        "programs": attr.label_list(cfg = "exec"),
        "_live": attr.label(default = "@rust_gpu_handover_sources//:live"),
        "_packer": attr.label(default = ":packer", executable = True, cfg = "exec"),
        "_stamp": attr.label(default = "@rust_gpu_handover_sources//:STAMP", allow_single_file = True),
    },
    cfg = pin_mode,
    toolchains = [FRONT_END, SHADER],
)
