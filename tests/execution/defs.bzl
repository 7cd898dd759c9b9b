"""Tests that hold in every compilation mode."""

load("//rules:defs.bzl", "ShaderBinaryInfo", "shader_import", "shader_test", plain_binary = "shader_binary")
load("//rules/private:run_tool.bzl", "run_tool")

visibility("//tests/...")

MODES = ["fastbuild", "opt", "dbg"]

_MODE = "//command_line_option:compilation_mode"

_to_mode = transition(implementation = lambda _settings, attr: {_MODE: attr.mode}, inputs = [], outputs = [_MODE])

def _in_mode_impl(ctx):
    shader = ctx.attr.shader[0][ShaderBinaryInfo]
    links = {"%s/%s" % (ctx.label.name, file.basename): file for file in [shader.manifest, shader.module or shader.modules]}
    return [shader, DefaultInfo(runfiles = ctx.runfiles(symlinks = links))]

in_mode = rule(
    _in_mode_impl,
    doc = "A binary as `-c MODE` builds it. As data, its outputs are in the directory `NAME`, apart from other modes'.",
    attrs = {
        "mode": attr.string(values = MODES, mandatory = True),
        "shader": attr.label(providers = [ShaderBinaryInfo], cfg = _to_mode, mandatory = True),
    },
)

def shader_binary(name, **kwargs):
    """A binary whose link runs the verifier after each pass."""
    plain_binary(name = name, verify_each = True, **kwargs)

def glsl_library(name, src, target_env = "vulkan1.2", tags = []):
    """A `shader_import` of what glslang makes of a file without `main`."""
    run_tool(
        name = name + "_compile",
        srcs = [src],
        outs = [name + ".lib.spv"],
        args = ["-V", "--no-link", "--quiet", "--target-env", target_env],
        data = ["@rust_gpu_vulkan//:glslang_libraries"],
        output_flag = ["-o"],
        tags = tags,
        tool = "@rust_gpu_vulkan//:run/bin/glslang",
    )
    shader_import(name = name, module = name + ".lib.spv", tags = tags)

def execution_test(name, shader, modes = MODES, tags = [], **kwargs):
    """A `shader_test` called `NAME_MODE` for each mode, and the suite `NAME`.

    Args:
        name: The suite's name.
        shader: A `shader_binary`.
        modes: Compilation modes.
        tags: For all the targets.
        **kwargs: For `shader_test`.
    """
    for mode in modes:
        in_mode(name = "%s_%s.shader" % (name, mode), mode = mode, shader = shader, tags = ["manual"])
        shader_test(name = "%s_%s" % (name, mode), shader = "%s_%s.shader" % (name, mode), tags = tags, **kwargs)
    native.test_suite(name = name, tests = ["%s_%s" % (name, mode) for mode in modes], tags = tags)
