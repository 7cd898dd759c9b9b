"""A `spirv-ld` that was built elsewhere."""

visibility("//...")

Format1LinkerInfo = provider("The linker of an archive of format 1, which knows no later flag.", fields = [])

def _prebuilt_linker_impl(ctx):
    links = {ctx.actions.declare_file(ctx.label.name + "/spirv-ld"): ctx.file.executable}
    links.update({ctx.actions.declare_file("%s/spirv-ld.libs/%s" % (ctx.label.name, library.basename)): library for library in ctx.files.libraries})
    for link, file in links.items():
        ctx.actions.symlink(output = link, target_file = file)
    return [DefaultInfo(executable = links.keys()[0], files = depset(links.keys()), runfiles = ctx.runfiles(links.keys()))] + (
        [Format1LinkerInfo()] if ctx.attr.format_1 else []
    )

prebuilt_linker = rule(
    _prebuilt_linker_impl,
    doc = "The outputs of `//linker:spirv-ld`, as the `linker` of a `shader_toolchain`.",
    attrs = {
        "executable": attr.label(doc = "`spirv-ld`.", allow_single_file = True, mandatory = True),
        "format_1": attr.bool(doc = "It reads only objects of format 1, and so needs rust-gpu's front end."),
        "libraries": attr.label_list(doc = "The files in `spirv-ld.libs`, which lies beside it.", allow_files = True),
    },
    executable = True,
)
