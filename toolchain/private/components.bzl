"""Repositories over what `setup/install` puts in the user's cache."""

load("//toolchain:pins.bzl", "GCC", "HOST_TRIPLE")
load(":client.bzl", "runs_toolchain")

visibility("//...")

_LIBRARY_SOURCE = "lib/rustlib/src/rust/library"
_SETUP_TIMEOUT_SECONDS = 6 * 60 * 60

def install_component(ctx, component, env = {}):
    """Installs a component unless the cache has it, showing its progress.

    Args:
        ctx: A repository rule's context.
        component: The name of a recipe in `setup/recipes`.
        env: Variables for the recipe.

    Returns:
        The component's directory, as a `path`.
    """
    if not runs_toolchain(ctx):
        fail(("only Linux on x86-64 can install the component `%s`. " % component) +
             "Other clients build on Linux workers, and take the toolchain from `components.archive`: see docs/caching.md.")
    for variable in ["RULES_RUST_GPU_CACHE", "XDG_CACHE_HOME", "HOME"]:
        ctx.getenv(variable)
    ctx.report_progress("Installing %s, once for this machine" % component)

    # Only messages go to the terminal. Once the component is there, a second call is instant.
    install = ctx.path(Label("//toolchain:setup/install"))
    result = ctx.execute(
        ["bash", "-c", '"$0" "$1" >/dev/null', install, component],
        environment = env,
        quiet = False,
        timeout = _SETUP_TIMEOUT_SECONDS,
    )
    if result.return_code:
        fail("could not install %s:\n%s" % (component, "\n".join(result.stderr.splitlines()[-50:])))
    directory = ctx.execute([install, component], environment = env).stdout.strip()

    # Fetch again if the recipe changes, or the cache is emptied.
    for source in ctx.execute([install, component, "--sources"]).stdout.splitlines():
        ctx.watch(install.dirname.get_child(source))
    ctx.watch(directory + ".done")
    return ctx.path(directory)

def _host_impl(ctx):
    if ctx.attr.archive:
        # Without this, Bazel could reuse the links while their targets wait to be fetched again.
        ctx.watch(ctx.attr.archive)
        for entry in ctx.path(ctx.attr.archive).dirname.get_child("host").readdir(watch = "no"):
            ctx.symlink(entry, entry.basename)
    else:
        _link_installed_rust(ctx)
    ctx.template("BUILD.bazel", Label(":host.BUILD"), {"{triple}": HOST_TRIPLE}, executable = False)

def _link_installed_rust(ctx):
    host = install_component(ctx, "host")
    rust = check_sysroot(ctx, ctx.attr.sysroot) if ctx.attr.sysroot else host
    libraries = [file.basename for file in rust.get_child("lib").readdir(watch = "no")]
    from_rust = ["bin/" + program for program in ["clippy-driver", "rustc", "rustfmt"]] + ["lib/rustlib/" + HOST_TRIPLE]
    from_rust += ["lib/" + name for name in libraries if name.startswith(("libLLVM.so", "librustc_driver"))]
    for path in [path for path in from_rust if rust.get_child(path).exists]:
        ctx.symlink(rust.get_child(path), path)
    for path in ["bin/cargo", "bin/x86_64-conda-linux-gnu-gcc", "lib/libgcc_s.so.1", "lib/libz.so.1", "licenses", "link"]:
        ctx.symlink(host.get_child(path), path)

    # Away from the sysroot, where rustc would find it and write its path into outputs.
    ctx.symlink(rust.get_child(_LIBRARY_SOURCE), "library")

    # A static unwinder leaves programs that need only glibc.
    ctx.symlink(host.get_child("lib/gcc/x86_64-conda-linux-gnu", GCC, "libgcc_eh.a"), "unwind/libgcc_eh.a")
    ctx.file("unwind/libgcc_s.so", "GROUP(libgcc_eh.a libgcc.a)\n", executable = False)

host_repository = repository_rule(
    _host_impl,
    attrs = {
        "archive": attr.label(doc = "A file at the top of an unpacked toolchain archive, which then supplies everything."),
        "sysroot": attr.string(doc = "A Rust to use in place of the pinned one."),
    },
)

def check_sysroot(ctx, path):
    """Returns a user's Rust installation as a `path`, or fails if it lacks a component."""
    sysroot = ctx.path(path) if path.startswith("/") else ctx.workspace_root.get_child(path)
    for component, part in {"rustc": "bin/rustc", "rustc-dev": "lib/rustlib/rustc-src", "rust-src": _LIBRARY_SOURCE}.items():
        if not sysroot.get_child(part).exists:
            fail("the sysroot %s has no %s. With rustup, run `rustup component add %s`." % (sysroot, part, component))
    ctx.watch(sysroot.get_child("bin/rustc"))
    return sysroot

def _component_impl(ctx):
    directory = install_component(ctx, ctx.attr.component)
    for name in ctx.attr.directories:
        ctx.symlink(directory.get_child(name), name)
    ctx.symlink(ctx.attr.build_file, "BUILD.bazel")

component_repository = repository_rule(
    _component_impl,
    doc = "Some directories of a component, under a BUILD file.",
    attrs = {
        "build_file": attr.label(mandatory = True),
        "component": attr.string(mandatory = True),
        "directories": attr.string_list(mandatory = True),
    },
)
