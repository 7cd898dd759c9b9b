"""A shader crate's `#[test]`s, on the CPU."""

load("//rules:providers.bzl", "ShaderBinaryInfo")
load("//rules/private/actions:host_compile.bzl", "compile_host_program")
load(":crate.bzl", "display_label")
load(":providers.bzl", "CrateInfo", "CrateSourceInfo")
load(":settings.bzl", "to_cpu", "to_unit_test")
load(":toolchain_types.bzl", "HOST")

visibility("//...")

def _shader_unit_test_impl(ctx):
    target = ctx.attr.crate[0]
    if ShaderBinaryInfo in target:
        fail("`crate` takes a library. For the sources of this binary, write `%s.crate`" % display_label(target.label))
    if CrateSourceInfo not in target:
        fail("%s is not a member of the Cargo workspace, so its tests are not yours to run" % display_label(target.label))
    crate = target[CrateSourceInfo].crate
    fields = {name: getattr(crate, name) for name in dir(crate)}
    fields["deps"] = crate.deps + [dep[CrateInfo] for dep in ctx.attr.deps]
    program = compile_host_program(ctx, struct(**fields), "test", opt_level = 0)

    # `env!("CARGO_MANIFEST_DIR")` starts at the working directory, which for a test is the root of its runfiles.
    package_files = {file.path: file for file in crate.compile_data} if crate.package else {}
    runfiles = ctx.runfiles(ctx.files.data, symlinks = package_files).merge_all([data[DefaultInfo].default_runfiles for data in ctx.attr.data])
    env = {name: value for name, value in crate.env.items() if crate.package}
    env.update({name: ctx.expand_location(value, ctx.attr.data) for name, value in ctx.attr.env.items()})
    return [
        DefaultInfo(executable = program.executable, runfiles = runfiles),
        RunEnvironmentInfo(environment = env),
    ]

SHADER_UNIT_TEST_ATTRS = {
    "crate": attr.label(
        doc = "A `shader_library`, a member of a crate set, or `NAME.crate` for the sources of a `shader_binary`.",
        providers = [[CrateInfo], [ShaderBinaryInfo]],
        mandatory = True,
        cfg = to_unit_test,
    ),
    "data": attr.label_list(doc = "Files that the tests read.", allow_files = True),
    "deps": attr.label_list(doc = "Libraries that only the tests use.", providers = [CrateInfo], cfg = to_cpu),
    "env": attr.string_dict(doc = "Variables for the tests, with `$(rootpath)` expanded."),
}

shader_unit_test = rule(
    _shader_unit_test_impl,
    doc = "Compiles a shader crate and its dependencies for the CPU, and runs its `#[test]`s.",
    attrs = SHADER_UNIT_TEST_ATTRS,
    test = True,
    toolchains = [HOST],
)
