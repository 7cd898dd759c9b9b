"""The code that runs on the host while a hand-written shader crate builds."""

load(":build_script.bzl", "build_script_binary", "shader_build_script_run")
load(":crate.bzl", "CRATE_ATTRS")
load(":host.bzl", "host_library_providers")
load(":providers.bzl", "BuildScriptInfo", "CrateInfo")
load(":settings.bzl", "to_cpu")
load(":toolchain_types.bzl", "HOST")

visibility("//...")

def _shader_proc_macro_impl(ctx):
    providers = host_library_providers(ctx, ctx.attr.deps, "proc-macro", opt_level = 0)
    return providers + [DefaultInfo(files = providers[0].libraries)]

shader_proc_macro = rule(
    _shader_proc_macro_impl,
    doc = "A proc macro, for the `proc_macro_deps` of shader crates.",
    attrs = CRATE_ATTRS | {
        "deps": attr.label_list(
            doc = "Cargo crates and `shader_library`s, which are compiled for the host, and at most one build script.",
            providers = [[CrateInfo], [BuildScriptInfo]],
            cfg = to_cpu,
        ),
    },
    toolchains = [HOST],
)

def shader_build_script(name, srcs, deps = [], data = [], build_script_env = {}, links = "", link_deps = [], pkg_name = None, **kwargs):
    """A build script, for the `deps` of the crate that it belongs to.

    Args:
        name: The target's name.
        srcs: The script's sources.
        deps: Cargo crates and `shader_library`s that the script uses, which are compiled for the host.
        data: Files that it reads. It runs in its package's directory.
        build_script_env: More variables for it, with `$(execpath)` expanded.
        links: The name under which dependents' scripts see its metadata, as `DEP_LINKS_KEY`.
        link_deps: The libraries whose scripts' metadata it sees.
        pkg_name: `CARGO_PKG_NAME`. By default the target's name, less `_build_script`.
        **kwargs: The other crate attributes, and those of every rule.
    """
    crate = {key: kwargs.pop(key) for key in CRATE_ATTRS if key in kwargs}
    build_script_binary(
        name = name + ".script",
        srcs = srcs,
        shader_deps = deps,
        tags = ["manual"],
        testonly = kwargs.get("testonly"),
        visibility = ["//visibility:private"],
        **({"crate_name": "build_script_build"} | crate)
    )
    shader_build_script_run(
        name = name,
        script = name + ".script",
        build_script_env = build_script_env,
        crate_features = crate.get("crate_features"),
        data = data,
        link_deps = link_deps,
        links = links,
        pkg_name = pkg_name or name.removesuffix("_build_script"),
        version = crate.get("version"),
        **kwargs
    )
