"""A genrule without a shell, for this module's examples and tests."""

visibility("//...")

def _run_tool_impl(ctx):
    ctx.actions.run(
        executable = ctx.executable.tool,
        arguments = [ctx.actions.args().add_all(ctx.attr.args).add_all(ctx.files.srcs).add_all(ctx.attr.output_flag).add_all(ctx.outputs.outs)],
        inputs = ctx.files.srcs + ctx.files.data,
        outputs = ctx.outputs.outs,
        execution_requirements = {"supports-path-mapping": "1"},
        mnemonic = "RunTool",
    )

run_tool = rule(
    _run_tool_impl,
    doc = "Runs `TOOL ARGS SRCS OUTPUT_FLAG OUTS`.",
    attrs = {
        "args": attr.string_list(),
        "data": attr.label_list(doc = "Inputs that are not on the command line.", allow_files = True),
        "output_flag": attr.string_list(),
        "outs": attr.output_list(mandatory = True),
        "srcs": attr.label_list(allow_files = True),
        # A `host_binary` runs on the execution platform in any configuration, and this one shares its shader crates.
        "tool": attr.label(executable = True, allow_single_file = True, cfg = "target", mandatory = True),
    },
)
