"""Generated programs that work on memory, run on the CPU and on lavapipe."""

load("//rules:defs.bzl", "shader_library")
load("//rules/private:host.bzl", "host_binary")
load("//rules/private:run_tool.bzl", "run_tool")
load("//tests/execution:defs.bzl", "execution_test", "shader_binary")

visibility("private")

def memory_batch(name, seeds, modes, tags = []):
    """A suite of tests for each mode: with only 32-bit integers, and with all that Vulkan has.

    The source is `NAME_programs.rs`.

    Args:
        name: The suite's name.
        seeds: A number for each program.
        modes: Compilation modes.
        tags: For the tests.
    """
    manual = ["manual"]
    programs, input, out = ["%s_%s" % (name, file) for file in ["programs.rs", "input.txt", "out.txt"]]
    run_tool(name = name + "_source", tool = ":generate", args = [str(seed) for seed in seeds], outs = [programs], tags = manual)
    shader_library(name = name + "_programs", crate_name = "programs", srcs = [programs], deps = [":support"], tags = manual)
    host_binary(name = name + "_on_cpu", srcs = ["on_cpu.rs"], opt_level = 0, shader_deps = [name + "_programs", ":support"], tags = manual)
    run_tool(name = name + "_results", tool = name + "_on_cpu", outs = [input, out], tags = manual)
    variants = {name + "_words": [], name + "_all_widths": ["Int16", "Int64", "Int8"]}
    for variant, capabilities in variants.items():
        shader_binary(name = variant + "_shader", deps = [name + "_programs"], capabilities = capabilities, multimodule = True, tags = manual)
        execution_test(
            name = variant,
            size = "medium",
            shader = variant + "_shader",
            modes = modes,
            entry_points = ["program_%d" % seed for seed in seeds],
            input_files = {"input": input},
            expected_files = {"out": out},
            tags = tags,
        )
    native.test_suite(name = name, tests = variants.keys(), tags = tags)
