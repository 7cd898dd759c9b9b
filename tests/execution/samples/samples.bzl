"""Tests of crates whose modules are small shaders that say what they must compute."""

load("//rules:defs.bzl", "ShaderBinaryInfo")
load("//rules/private/actions:shader_wgsl.bzl", "compile_wgsl")
load("//tests/execution:defs.bzl", "in_mode")
load("//tests/execution:variants.bzl", "link_variants")

visibility("//tests/...")

def _samples_test_impl(ctx):
    shader = ctx.attr.shader[ShaderBinaryInfo]
    manifest, modules = shader.manifest.short_path, [shader.manifest, shader.modules]
    if shader.wgsl:
        modules = [compile_wgsl(ctx, ctx.executable._wgsl_tool, shader)]
        manifest = modules[0].short_path + "/manifest.json"
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.executable._runner, is_executable = True)
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles(modules + ctx.files.samples + ctx.files._lavapipe)),
        RunEnvironmentInfo(environment = {
            "LAVAPIPE": "../%s/run" % ctx.attr._lavapipe.label.repo_name,
            "MANIFEST": manifest,
            "MESA_SHADER_CACHE_DISABLE": "true",
            "SAMPLES": " ".join([sample.short_path for sample in ctx.files.samples]),
            "VK_LOADER_LAYERS_DISABLE": "~implicit~",
        }),
    ]

_samples_test = rule(
    _samples_test_impl,
    attrs = {
        "samples": attr.label_list(allow_files = [".rs"], allow_empty = False),
        "shader": attr.label(providers = [ShaderBinaryInfo], mandatory = True),
        "_lavapipe": attr.label(default = "@rust_gpu_vulkan//:lavapipe"),
        "_runner": attr.label(default = ":run", executable = True, cfg = "exec"),
        "_wgsl_tool": attr.label(default = "//tools:shader-wgsl", executable = True, cfg = "exec"),
    },
    test = True,
)

def samples_test(name, library, samples):
    """A test for each variant and mode.

    Args:
        name: The suite's name. Without its `_test`, it is the start of the tests' names.
        library: The crate.
        samples: Its sources with a `run:` line. Each is two modules deep.
    """
    tests = []
    for variant in link_variants(name.removesuffix("_test"), library):
        for mode in variant.modes:
            test = "%s_%s" % (variant.shader, mode)
            in_mode(name = test + ".shader", mode = mode, shader = variant.shader, tags = ["manual"])
            _samples_test(name = test + "_test", size = "medium", samples = samples, shader = test + ".shader")
            tests.append(test + "_test")
    native.test_suite(name = name, tests = tests)
