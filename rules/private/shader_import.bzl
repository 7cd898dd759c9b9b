"""A SPIR-V library from another compiler."""

load("//rules:providers.bzl", "ShaderLibraryInfo")
load("//rules/private/actions:shader_object.bzl", "library_info", "make_object")
load(":crate.bzl", "default_crate_name", "display_label")
load(":settings.bzl", "SHADER_SETTINGS_ATTRS", "pin_mode", "spirv_target_env")
load(":toolchain_types.bzl", "HOST", "SHADER")

visibility("//...")

def _shader_import_impl(ctx):
    label = display_label(ctx.label)
    name = default_crate_name(ctx.label.name)
    raw = struct(
        module = ctx.file.module,
        loaded_crates = None,
        crate_name = name,
        crate_id = "%s-%x" % (name, hash(label) & 0xffffffff),
        stem = ctx.label.name,
    )
    made = make_object(ctx, ctx.toolchains[SHADER].linker, spirv_target_env(ctx), raw, label)
    library = library_info(made, [dep[ShaderLibraryInfo] for dep in ctx.attr.deps])
    return [library, DefaultInfo(files = depset([library.object])), OutputGroupInfo(objects = library.transitive_objects)]

SHADER_IMPORT_ATTRS = SHADER_SETTINGS_ATTRS | {
    "deps": attr.label_list(doc = "Libraries that define what the module imports.", providers = [ShaderLibraryInfo]),
    "module": attr.label(doc = "The SPIR-V module.", allow_single_file = True, mandatory = True),
}

shader_import = rule(
    _shader_import_impl,
    doc = "Makes an object of a SPIR-V module, whose exported functions Rust calls through `extern` blocks.",
    attrs = SHADER_IMPORT_ATTRS,
    cfg = pin_mode,
    toolchains = [HOST, SHADER],
)
