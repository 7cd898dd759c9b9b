"""Generated programs, run on the CPU and on lavapipe."""

load("//rules:defs.bzl", "shader_library")
load("//rules/private:host.bzl", "host_binary")
load("//rules/private:run_tool.bzl", "run_tool")
load("//tests/execution:defs.bzl", "execution_test", "shader_binary")

visibility("//tests/execution/...")

_MANUAL = ["manual"]

def program_batch(name, seeds, modes, crates, inputs, links, tags = []):
    """A suite of tests, one for each link and mode. The package has `:generate`, `:support` and `on_cpu.rs`.

    Args:
        name: The suite's name.
        seeds: A number for each program.
        modes: Compilation modes.
        crates: What `:generate` writes, each as `NAME_CRATE.rs`. A crate may use those before it, and the last has the programs.
        inputs: The buffers that `on_cpu.rs` writes before `out`.
        links: For each way to link, its name and its attributes of `shader_binary`. The binary is `NAME_LINK_shader`.
        tags: For the tests.
    """
    run_tool(name = name + "_sources", tool = ":generate", args = [str(seed) for seed in seeds], outs = ["%s_%s.rs" % (name, crate) for crate in crates], tags = _MANUAL)
    libraries = [":support"]
    for crate in crates:
        library = "%s_%s" % (name, crate)
        shader_library(name = library, crate_name = crate, srcs = [library + ".rs"], deps = libraries, tags = _MANUAL)
        libraries = libraries + [library]

    input_files, out = {buffer: "%s_%s.txt" % (name, buffer) for buffer in inputs}, name + "_out.txt"
    host_binary(name = name + "_on_cpu", srcs = ["on_cpu.rs"], opt_level = 0, shader_deps = [libraries[-1], ":support"], tags = _MANUAL)
    run_tool(name = name + "_results", tool = name + "_on_cpu", outs = input_files.values() + [out], tags = _MANUAL)
    for link, attributes in links.items():
        test, wgsl = "%s_%s" % (name, link), attributes.get("wgsl", False)
        shader_binary(name = test + "_shader", deps = libraries[-1:], multimodule = True, tags = _MANUAL, visibility = ["//tests/execution:__subpackages__"], **attributes)
        execution_test(
            name = test,
            size = "medium",
            shader = test + "_shader",
            # WGSL is always made from a link with full metadata, so `dbg` would repeat `fastbuild`.
            modes = [mode for mode in modes if not (wgsl and mode == "dbg")],
            entry_points = ["program_%d" % seed for seed in seeds],
            input_files = input_files,
            expected_files = {"out": out},
            tags = tags,
            wgsl = wgsl,
        )
    native.test_suite(name = name, tests = ["%s_%s" % (name, link) for link in links], tags = tags)

def long_batches(name, count, **kwargs):
    """A manual suite of `count` programs, in batches of 100 called `NAME_FIRST`."""
    batches = {"%s_%d" % (name, start): range(start, start + 100) for start in range(0, count, 100)}
    for batch, seeds in batches.items():
        program_batch(name = batch, seeds = seeds, modes = ["fastbuild", "opt"], tags = _MANUAL, **kwargs)
    native.test_suite(name = name, tests = batches.keys(), tags = _MANUAL)
