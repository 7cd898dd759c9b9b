"""Generated programs, run on the CPU and on lavapipe."""

load("//rules:defs.bzl", "shader_library")
load("//rules/private:host.bzl", "host_binary")
load("//rules/private:run_tool.bzl", "run_tool")
load("//tests/execution:defs.bzl", "execution_test", "shader_binary")

visibility("private")

def program_batch(name, seeds, modes, tags = []):
    """A suite of tests, one for each mode, and again as WGSL.

    The sources are `NAME_callees.rs` and `NAME_programs.rs`.

    Args:
        name: The suite's name.
        seeds: A number for each program.
        modes: Compilation modes.
        tags: For the tests.
    """
    manual = ["manual"]
    callees, programs, first, second, out = ["%s_%s" % (name, file) for file in ["callees.rs", "programs.rs", "first.txt", "second.txt", "out.txt"]]
    run_tool(name = name + "_sources", tool = ":generate", args = [str(seed) for seed in seeds], outs = [callees, programs], tags = manual)
    shader_library(name = name + "_callees", crate_name = "callees", srcs = [callees], deps = [":support"], tags = manual)
    shader_binary(
        name = name + "_programs",
        crate_name = "programs",
        srcs = [programs],
        deps = [name + "_callees", ":support"],
        multimodule = True,
        tags = manual,
    )
    host_binary(name = name + "_on_cpu", srcs = ["on_cpu.rs"], opt_level = 0, shader_deps = [name + "_programs.crate", ":support"], tags = manual)
    run_tool(name = name + "_results", tool = name + "_on_cpu", outs = [first, second, out], tags = manual)
    case = dict(
        size = "medium",
        entry_points = ["program_%d" % seed for seed in seeds],
        input_files = {"first": first, "second": second},
        expected_files = {"out": out},
        tags = tags,
    )
    execution_test(name = name + "_spirv", shader = name + "_programs", modes = modes, **case)

    # wgpu reads even SPIR-V through naga, which rebuilds the control flow from its shape.
    shader_binary(name = name + "_translated", deps = [name + "_programs.crate"], multimodule = True, wgsl = True, tags = manual, visibility = ["//tests/execution:__subpackages__"])
    execution_test(name = name + "_wgsl", shader = name + "_translated", modes = [mode for mode in modes if mode != "dbg"], wgsl = True, **case)
    native.test_suite(name = name, tests = [name + "_spirv", name + "_wgsl"], tags = tags)
