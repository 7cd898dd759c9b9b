"""Rules for the tests of the rules."""

load("//rules/private:host.bzl", "host_test")

_MODE = "//command_line_option:compilation_mode"

_every_mode = transition(
    implementation = lambda _settings, attr: {mode: {_MODE: mode} for mode in attr.modes},
    inputs = [],
    outputs = [_MODE],
)

def _link_outputs(ctx, directory, files):
    links = []
    for file in files:
        declare = ctx.actions.declare_directory if file.is_directory else ctx.actions.declare_file
        links.append(declare("%s/%s" % (directory, file.basename)))
        ctx.actions.symlink(output = links[-1], target_file = file)
    return links

def _in_modes_impl(ctx):
    links = []
    for mode, binaries in ctx.split_attr.binaries.items():
        files = [file for binary in binaries for file in binary[DefaultInfo].files.to_list()]
        links += _link_outputs(ctx, "%s/%s" % (ctx.label.name, mode), files)
    return [DefaultInfo(files = depset(links))]

in_modes = rule(
    _in_modes_impl,
    doc = "The outputs of some binaries under each `-c MODE`, in `NAME/MODE/`.",
    attrs = {
        "binaries": attr.label_list(cfg = _every_mode),
        "modes": attr.string_list(default = ["dbg", "fastbuild", "opt"]),
    },
)

def _text_file_impl(ctx):
    ctx.actions.write(ctx.outputs.out, ctx.attr.text)

text_file = rule(_text_file_impl, attrs = {"out": attr.output(mandatory = True), "text": attr.string()})

def module_test(name, deps = [], env = {}, tools = [], **kwargs):
    """A test that can use `support::spirv`."""
    programs = {
        "SPIRV_DIS": "@rust_gpu_spirv_tools//:bin/spirv-dis",
        "SPIRV_LD": "//linker:spirv-ld",
        "SPIRV_VAL": "@rust_gpu_spirv_tools//:bin/spirv-val",
    }
    host_test(
        name = name,
        deps = deps + ["//tests/support"],
        env = env | {variable: "$(rootpath %s)" % program for variable, program in programs.items()},
        tools = tools + programs.values(),
        **kwargs
    )

def nested_bazel_test(name, data = [], env = {}, tags = [], **kwargs):
    """A test that can also use `support::bazel`. It shares the user's toolchain, crates and disk cache."""
    module_test(
        name = name,
        data = data + ["@source_snapshot//:sources.tar"],
        env = env | {"SOURCE_SNAPSHOT": "$(rootpath @source_snapshot//:sources.tar)"},
        env_inherit = ["CARGO_HOME", "HOME", "RULES_RUST_GPU_CACHE", "XDG_CACHE_HOME"],
        size = "enormous",
        tags = tags + ["no-remote-exec", "no-sandbox"],
        **kwargs
    )
