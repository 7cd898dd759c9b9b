"""Generated programs with barriers and subgroup operations, run on lavapipe and by a model."""

load("//rules:defs.bzl", "shader_library")
load("//rules/private:run_tool.bzl", "run_tool")
load("//tests/execution:defs.bzl", "execution_test", "glsl_library", "shader_binary")

visibility("private")

def together_batch(name, dialect, count, tags = []):
    """A suite of tests, in the default mode and with `-c opt`, as SPIR-V and as WGSL.

    The sources are `NAME.rs` and `NAME.comp`.
    """
    manual = ["manual"]
    run_tool(name = name + "_sources", tool = ":generate_together", args = [dialect, str(count)], outs = [name + ".rs", name + ".comp", name + ".txt"], tags = manual)
    shader_library(name = name + "_crate", srcs = [name + ".rs"], deps = ["//toolchain:spirv_std"], tags = manual)
    if dialect == "glsl":
        glsl_library(name = name + "_library", src = name + ".comp", tags = manual)
    shader_binary(
        name = name + "_programs",
        capabilities = ["GroupNonUniformArithmetic"],
        deps = [name + "_crate"] + ([name + "_library"] if dialect == "glsl" else []),
        multimodule = True,
        tags = manual,
        visibility = ["//tests/execution:__subpackages__"],
        wgsl = True,
    )
    for form in ["spirv", "wgsl"]:
        execution_test(
            name = "%s_%s" % (name, form),
            size = "medium",
            entry_points = ["program_%d" % seed for seed in range(count)],
            expected_files = {"out": name + ".txt"},
            inputs = {"0:0": "u32 3", "0:1": "u32 40"},
            modes = ["fastbuild", "opt"],
            shader = name + "_programs",
            tags = tags,
            wgsl = form == "wgsl",
        )
    native.test_suite(name = name, tests = [name + "_spirv", name + "_wgsl"], tags = tags)
