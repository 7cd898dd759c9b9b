"""Repositories over what `setup/install` puts in the user's cache."""

load("//toolchain:pins.bzl", "GCC", "HOST_TRIPLE")

visibility("//...")

_SETUP_TIMEOUT_SECONDS = 6 * 60 * 60

def install_component(ctx, component):
    """Installs a component unless the cache has it, showing its progress.

    Args:
        ctx: A repository rule's context.
        component: The name of a recipe in `setup/recipes`.

    Returns:
        The component's directory, as a `path`.
    """
    for variable in ["RULES_RUST_GPU_CACHE", "XDG_CACHE_HOME", "HOME"]:
        ctx.getenv(variable)
    ctx.report_progress("Installing %s, once for this machine" % component)

    # Only messages go to the terminal. Once the component is there, a second call is instant.
    install = ctx.path(Label("//toolchain:setup/install"))
    result = ctx.execute(
        ["bash", "-c", '"$0" "$1" >/dev/null', install, component],
        quiet = False,
        timeout = _SETUP_TIMEOUT_SECONDS,
    )
    if result.return_code:
        fail("could not install %s:\n%s" % (component, "\n".join(result.stderr.splitlines()[-50:])))
    return ctx.path(ctx.execute([install, component]).stdout.strip())

def link_component(ctx, component, links):
    """Installs a component and links parts of it into the repository.

    Args:
        ctx: A repository rule's context.
        component: The name of a recipe in `setup/recipes`.
        links: From a path in the repository to a path in the component.
    """
    directory = install_component(ctx, component)

    # Fetch again if the cache is emptied.
    ctx.watch(str(directory) + ".done")
    for link, target in links.items():
        ctx.symlink(directory.get_child(target), link)

def _host_impl(ctx):
    kept = ["bin", "link"] + ["lib/" + name for name in ["libgcc_s.so.1", "libz.so.1", "rustlib/" + HOST_TRIPLE]]
    libraries = install_component(ctx, "host").get_child("lib").readdir(watch = "no")
    kept += ["lib/" + file.basename for file in libraries if file.basename.startswith(("libLLVM.so", "librustc_driver"))]
    link_component(ctx, "host", {path: path for path in kept} | {
        # Away from the sysroot, where rustc would find it and write its path into outputs.
        "library": "lib/rustlib/src/rust/library",
        "unwind/libgcc_eh.a": "lib/gcc/x86_64-conda-linux-gnu/%s/libgcc_eh.a" % GCC,
    })

    # A static unwinder leaves programs that need only glibc.
    ctx.file("unwind/libgcc_s.so", "GROUP(libgcc_eh.a libgcc.a)\n", executable = False)
    ctx.template("BUILD.bazel", Label(":host.BUILD"), {"{triple}": HOST_TRIPLE}, executable = False)

_host = repository_rule(_host_impl)

def _component_impl(ctx):
    link_component(ctx, ctx.attr.component, {name: name for name in ctx.attr.directories})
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

def _components_impl(ctx):
    _host(name = "rust_gpu_host")
    component_repository(
        name = "rust_gpu_front_end",
        build_file = Label(":front_end.BUILD"),
        component = "front-end",
        directories = ["bin", "lib"],
    )
    component_repository(
        name = "rust_gpu_spirv_tools",
        build_file = Label(":spirv_tools.BUILD"),
        component = "spirv-tools",
        directories = ["bin", "link"],
    )
    component_repository(
        name = "rust_gpu_vulkan",
        build_file = Label(":vulkan.BUILD"),
        component = "vulkan",
        directories = ["run"],
    )
    return ctx.extension_metadata(reproducible = True)

components = module_extension(_components_impl)
