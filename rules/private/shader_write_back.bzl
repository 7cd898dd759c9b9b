"""Keeps copies of linked modules in the source tree, for hosts that cargo builds."""

load("//rules:providers.bzl", "ShaderBinaryInfo")
load(":crate.bzl", "display_label")

visibility("//...")

def _write_back_impl(ctx):
    binary = ctx.attr.binary[ShaderBinaryInfo]

    # The tool takes the last for the manifest.
    outputs = [file for file in [binary.module, binary.modules, binary.wgsl, binary.manifest] if file]
    executable = ctx.actions.declare_file(ctx.label.name + ".run")
    ctx.actions.symlink(output = executable, target_file = ctx.executable._tool, is_executable = True)
    env = {
        "WRITE_BACK_DIRECTORY": "/".join([part for part in [ctx.label.package, ctx.attr.directory] if part]),
        "WRITE_BACK_OUTPUTS": "\n".join([output.short_path for output in outputs]),
    }
    if ctx.attr.updater:
        env["WRITE_BACK_UPDATER"] = display_label(ctx.label.same_package_label(ctx.attr.updater))
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles(outputs + ctx.files.copies)),
        RunEnvironmentInfo(environment = env),
    ]

_ATTRS = {
    "binary": attr.label(providers = [ShaderBinaryInfo], mandatory = True),
    "copies": attr.label_list(allow_files = True),
    "directory": attr.string(mandatory = True),
    "updater": attr.string(doc = "For the test: the name of the target that mends what it finds."),
    "_tool": attr.label(default = "//toolchain/write_back", executable = True, cfg = "exec"),
}

_write_back = rule(_write_back_impl, attrs = _ATTRS, executable = True)
_write_back_test = rule(_write_back_impl, attrs = _ATTRS, test = True)

def shader_write_back(name, binary, directory, **kwargs):
    """`bazel run :NAME` copies a binary's modules, WGSL and manifest into a directory. `NAME_test` fails if they are stale.

    Args:
        name: The name of the target to run.
        binary: A `shader_binary`.
        directory: A directory within this package.
        **kwargs: The attributes of every rule.
    """
    if [part for part in directory.split("/") if part in ["", ".", ".."]]:
        fail("`directory` must be a directory within this package, such as `spirv`, not `%s`" % directory)
    for package in native.subpackages(include = ["**"], allow_empty = True):
        if (directory + "/").startswith(package + "/"):
            fail("`%s` lies in another package: move this target to the BUILD file in `%s`" % (directory, package))
    copies = native.glob([directory + "/**/*.spv", directory + "/**/*.wgsl", directory + "/*.json"], allow_empty = True)
    _write_back(name = name, binary = binary, directory = directory, **kwargs)
    _write_back_test(name = name + "_test", binary = binary, directory = directory, copies = copies, updater = name, size = "small", **kwargs)
