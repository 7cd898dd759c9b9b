"""Rust for the host: the linker, tools and tests, and crates' proc macros and build scripts.

Libraries are only ever reached through the exec configuration, so each is compiled once, whatever
`-c` says and whether a tool or a test needs it. The output group `clippy` lints a target.
"""

load("//rules/private/actions:host_compile.bzl", "compile_host_library", "compile_host_program", "lint_host_crate")
load(":crate.bzl", "CRATE_ATTRS", "PACKAGE_ATTRS", "STABLE_ROOT", "crate_from_attributes", "merge_crate_infos")
load(":providers.bzl", "BuildScriptInfo", "CrateInfo", "CrateSourceInfo")
load(":settings.bzl", "follows_cargo_on_edits", "to_cpu")
load(":toolchain_types.bzl", "HOST")

visibility("//...")

_DEP_PROVIDERS = [[CrateInfo], [BuildScriptInfo]]

# What the build script runner keeps open: the action's root, whatever the working directory.
_SCRIPT_ROOT = "/proc/self/fd/99"

def _attrs(opt_level):
    return CRATE_ATTRS | PACKAGE_ATTRS | {
        "deps": attr.label_list(doc = "Host libraries and proc macros.", providers = _DEP_PROVIDERS, cfg = "exec"),
        "opt_level": attr.int(default = opt_level, values = [0, 1, 2, 3]),
        "shader_deps": attr.label_list(doc = "Shader libraries, compiled for the CPU.", providers = _DEP_PROVIDERS, cfg = to_cpu),
    }

_PROGRAM_ATTRS = {
    "data": attr.label_list(allow_files = True),
    "env": attr.string_dict(doc = "Set by `bazel run` and `bazel test`, with `$(rootpath)` expanded."),
    "env_inherit": attr.string_list(),
    "launcher": attr.label(doc = "For a build script: its runner, which rustc then runs under.", executable = True, cfg = "exec"),
    "tools": attr.label_list(doc = "Like `data`, in the exec configuration.", allow_files = True, cfg = "exec"),
    "_incremental": attr.label(default = "//rules:incremental"),
}

def host_library_providers(ctx, deps, crate_type, opt_level):
    crate = crate_from_attributes(ctx, deps)
    return [
        compile_host_library(ctx, crate, crate_type, opt_level),
        CrateSourceInfo(crate = crate),
        OutputGroupInfo(clippy = lint_host_crate(ctx, crate, crate_type)),
    ]

host_library = rule(
    lambda ctx: host_library_providers(ctx, ctx.attr.deps + ctx.attr.shader_deps, ctx.attr.crate_type, ctx.attr.opt_level),
    doc = "A library or proc macro. It has no default output, so that only its dependents build it.",
    attrs = _attrs(opt_level = 3) | {"crate_type": attr.string(default = "rlib", values = ["rlib", "proc-macro"])},
    toolchains = [HOST],
)

def _program_providers(ctx, crate_type, env):
    crate = crate_from_attributes(ctx, ctx.attr.deps + ctx.attr.shader_deps, ["main.rs", "{name}.rs", "lib.rs", "build.rs"])
    if ctx.attr.launcher:
        script_env = {name: value.replace(STABLE_ROOT, _SCRIPT_ROOT) for name, value in crate.env.items()}
        script = {"env": script_env, "launcher": ctx.executable.launcher, "skips_unread_sources": follows_cargo_on_edits(ctx, crate.package)}
        crate = struct(**(_fields(crate) | script))
    program = compile_host_program(ctx, crate, crate_type, ctx.attr.opt_level)
    data = ctx.attr.data + ctx.attr.tools
    runfiles = ctx.runfiles(ctx.files.data + ctx.files.tools + program.shared_libraries)
    return [
        DefaultInfo(
            executable = program.executable,
            files = depset([program.executable] + program.shared_libraries),
            runfiles = runfiles.merge_all([target[DefaultInfo].default_runfiles for target in data]),
        ),
        OutputGroupInfo(clippy = lint_host_crate(ctx, crate, crate_type)),
        RunEnvironmentInfo(
            environment = env | {name: ctx.expand_location(value, data) for name, value in ctx.attr.env.items()},
            inherited_environment = ctx.attr.env_inherit,
        ),
    ]

host_binary = rule(
    lambda ctx: _program_providers(ctx, "bin", {}),
    doc = "A program. It is compiled once per configuration, so keep the bulk of a large one in a library.",
    attrs = _attrs(opt_level = 3) | _PROGRAM_ATTRS,
    executable = True,
    toolchains = [HOST],
)

host_test = rule(
    lambda ctx: _program_providers(ctx, "test", {"CARGO_MANIFEST_DIR": ctx.label.package or "."}),
    doc = "A crate's `#[test]`s. They run at the root of their runfiles, with `CARGO_MANIFEST_DIR` relative to it.",
    attrs = _attrs(opt_level = 0) | _PROGRAM_ATTRS,
    test = True,
    toolchains = [HOST],
)

def _host_group_impl(ctx):
    info = merge_crate_infos([dep[CrateInfo] for dep in ctx.attr.deps], ctx.files.native_libraries)
    names = {extern.owner: alias for dep, alias in ctx.attr.aliases.items() for extern in dep[CrateInfo].externs}
    externs = [struct(**(_fields(extern) | {"name": names.get(extern.owner, extern.name)})) for extern in info.externs]
    return [CrateInfo(**(_fields(info) | {"externs": externs}))]

def _fields(value):
    return {name: getattr(value, name) for name in dir(value)}

host_group = rule(
    _host_group_impl,
    doc = "Stands for some host crates and C libraries, in any configuration.",
    attrs = {
        "aliases": attr.label_keyed_string_dict(cfg = "exec"),
        "deps": attr.label_list(providers = [CrateInfo], cfg = "exec"),
        "native_libraries": attr.label_list(allow_files = True),
    },
)
