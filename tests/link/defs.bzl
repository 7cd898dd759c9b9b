"""Lets a test run the linker itself."""

load("//rules:defs.bzl", "ShaderLibraryInfo")

visibility("//tests/...")

def _link_inputs_impl(ctx):
    library = ctx.attr.library[ShaderLibraryInfo]
    others = ["--library=" + object.short_path for object in library.transitive_objects.to_list() if object != library.object]
    arguments = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.write(arguments, "\n".join([library.object.short_path, "--target-env=vulkan1.2"] + others) + "\n")
    files = depset([arguments], transitive = [library.transitive_objects, library.transitive_source_texts])
    return [DefaultInfo(files = depset([arguments]), runfiles = ctx.runfiles(transitive_files = files))]

link_inputs = rule(
    _link_inputs_impl,
    doc = "A file for `spirv-ld link @FILE` that names a library's objects, which are its runfiles.",
    attrs = {"library": attr.label(providers = [ShaderLibraryInfo], mandatory = True)},
)
