"""`core`'s own tests, as shaders."""

load("//rules:defs.bzl", "shader_binary")
load("//rules/private:link_command.bzl", "LinkCommandInfo", "link_command")
load("//rules/private:run_tool.bzl", "run_tool")

visibility("private")

def _core_test_impl(ctx):
    link = ctx.attr.shader[LinkCommandInfo]
    command = ctx.actions.declare_file(ctx.label.name + ".link")
    ctx.actions.write(command, "\n".join(link.words))
    executable = ctx.actions.declare_file(ctx.label.name)
    ctx.actions.symlink(output = executable, target_file = ctx.executable._runner, is_executable = True)
    return [
        DefaultInfo(executable = executable, runfiles = ctx.runfiles([command] + link.files + ctx.files._lavapipe)),
        RunEnvironmentInfo(environment = {
            "LINK_COMMAND": command.short_path,
            "SHADER_RUN_LAVAPIPE": "../%s/run" % ctx.attr._lavapipe.label.repo_name,
        }),
    ]

_core_test = rule(
    _core_test_impl,
    attrs = {
        "shader": attr.label(aspects = [link_command], mandatory = True),
        "_lavapipe": attr.label(default = "@rust_gpu_vulkan//:lavapipe"),
        "_runner": attr.label(default = ":run", executable = True, cfg = "exec"),
    },
    test = True,
)

def core_test(name, modules, **kwargs):
    """Compiles some modules of the tests as one crate, and runs each test. `--test_arg=PREFIX` runs fewer.

    Args:
        name: The test's name.
        modules: As `prepare.rs` takes them.
        **kwargs: The attributes of every test.
    """
    manual = ["manual"]
    run_tool(
        name = name + "_source",
        tool = ":prepare",
        args = modules,
        srcs = ["@rust_gpu_host//:library/coretests/tests/lib.rs"],
        data = ["@rust_gpu_host//:coretests_srcs"],
        outs = [name + ".rs"],
        tags = manual,
    )

    # It is never linked whole: only its command is used.
    shader_binary(
        name = name + "_shader",
        crate_name = "coretests",
        srcs = [name + ".rs"],
        capabilities = ["Float64", "Int16", "Int64", "Int8"],
        rustc_flags = ["--cfg=test", "--cap-lints=allow"],
        deps = [":stand_in"],
        tags = manual,
    )
    _core_test(name = name, shader = name + "_shader", **kwargs)
