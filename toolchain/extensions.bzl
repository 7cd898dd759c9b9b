"""`components`: where the toolchains' files come from. By default they are built on this machine."""

load("//toolchain/handover:repositories.bzl", "handover_repository", "handover_sources")
load("//toolchain/private:archive.bzl", "ARCHIVE_ATTRS", "archive_repository")
load("//toolchain/private:components.bzl", "check_sysroot", "component_repository", "host_repository", "install_component")

_SYSROOT_ATTRS = {
    "front_end_version": attr.string(doc = "The `rustc_codegen_spirv` to build for it.", mandatory = True),
    "path": attr.string(doc = "What `rustc --print sysroot` prints, or a path from the workspace's root.", mandatory = True),
}

def _sysroot_front_end_impl(ctx):
    env = {"RULES_RUST_GPU_FRONT_END_VERSION": ctx.attr.front_end_version, "RULES_RUST_GPU_SYSROOT": str(check_sysroot(ctx, ctx.attr.path))}
    directory = install_component(ctx, "sysroot-front-end", env)
    for name in ["bin", "lib", "licenses"]:
        ctx.symlink(directory.get_child(name), name)
    ctx.symlink(Label("//toolchain/private:front_end.BUILD"), "BUILD.bazel")

_sysroot_front_end = repository_rule(_sysroot_front_end_impl, attrs = _SYSROOT_ATTRS)

_ALIAS = 'alias(name = "%s", actual = "%s", visibility = ["//visibility:public"])\n'

_aliases = repository_rule(
    lambda ctx: ctx.file("BUILD.bazel", "".join([_ALIAS % alias for alias in ctx.attr.aliases.items()])),
    attrs = {"aliases": attr.string_dict()},
)

def _installed(component, directories):
    name = component.replace("-", "_")
    component_repository(name = "rust_gpu_" + name, build_file = Label("//toolchain/private:%s.BUILD" % name), component = component, directories = directories)

def _components_impl(ctx):
    archives = [tag for module in ctx.modules if module.is_root for tag in module.tags.archive]
    sysroots = [tag for module in ctx.modules if module.is_root for tag in module.tags.sysroot]
    if len(archives + sysroots) > 1:
        fail("give at most one `components.archive` or `components.sysroot`")

    if archives:
        if len(archives[0].sha256) != 64:
            fail("`sha256` must be the 64 digits in the file that lies beside the archive")
        archive_repository(name = "rust_gpu_front_end", sha256 = archives[0].sha256, urls = archives[0].urls)
    elif sysroots:
        _sysroot_front_end(name = "rust_gpu_front_end", front_end_version = sysroots[0].front_end_version, path = sysroots[0].path)
    else:
        _installed("front-end", ["bin", "lib", "licenses"])

    # Our front end is built for one Rust, so another sysroot gets rust-gpu's.
    front_end = Label("//toolchain:rust_gpu_front_end" if sysroots else "//toolchain:own_front_end")
    _aliases(name = "rust_gpu_linker", aliases = {
        "front_end": "@rust_gpu_front_end//front_end" if archives else str(front_end),
        "linker": "@rust_gpu_front_end//linker" if archives else str(Label("//linker:spirv-ld")),
    })
    host_repository(name = "rust_gpu_host", archive = "@rust_gpu_front_end//:VERSIONS" if archives else None, sysroot = sysroots[0].path if sysroots else "")
    is_checkout = not Label("//:MODULE.bazel").repo_name
    handover_sources(name = "rust_gpu_handover_sources", enabled = is_checkout and not archives + sysroots)
    handover_repository(name = "rust_gpu_handover", enabled = not is_checkout and not archives + sysroots)
    _installed("buildbox", ["bin", "glibc"])
    _installed("chromium", ["bin"])
    _installed("mimalloc", ["licenses", "link"])
    _installed("rustc-dev", ["bin", "lib"])
    _installed("spirv-tools", ["bin", "licenses", "link"])
    _installed("vulkan", ["run"])
    return ctx.extension_metadata(reproducible = True)

components = module_extension(
    _components_impl,
    doc = "Only the root module's tags count.",
    tag_classes = {
        "archive": tag_class(doc = "Takes the whole toolchain from what `//toolchain:archive` packed.", attrs = ARCHIVE_ATTRS),
        "sysroot": tag_class(doc = "Builds the front end for an installed Rust that has rustc-dev and rust-src.", attrs = _SYSROOT_ATTRS),
    },
)
