"""Finds what a checkout has packed, and proves that it came from today's sources."""

load("//toolchain/private:client.bzl", "runs_toolchain", "unix_program")

visibility("//...")

# Everything that decides what the packed files hold, but for the kind of `rustc-dev`.
_SOURCES = ["MODULE.bazel", "front_end/BUILD.bazel", "front_end/src", "linker/BUILD.bazel", "linker/Cargo.lock", "linker/Cargo.toml", "linker/src", "rules", "toolchain", "tools"]

_PACKED = "bazel-out/k8-fastbuild/bin/toolchain/handover/packed"
_DEEPEST = 32

def _checkout(ctx):
    return ctx.path(Label("//:MODULE.bazel")).dirname

def _sources(ctx):
    """From a name to a `path`."""
    root = _checkout(ctx)
    files, level = {}, _SOURCES
    for _ in range(_DEEPEST):
        paths = {name: root.get_child(name) for name in level}
        files.update({name: path for name, path in paths.items() if path.exists and not path.is_dir})
        directories = [name for name, path in paths.items() if path.is_dir and path.basename != "target"]
        level = sorted(["%s/%s" % (name, entry.basename) for name in directories for entry in paths[name].readdir(watch = "yes")])
    return files | {"rustc": ctx.path(Label("@rust_gpu_rustc_dev//:bin/rustc-main"))}

def _stamp(ctx, sources):
    """The sources themselves, after a list of their names and sizes."""
    texts = {name: ctx.read(path, watch = "yes") for name, path in sources.items()}
    return "".join(["%s %d\n" % (name, len(text)) for name, text in texts.items()] + texts.values())

def _handover_sources_impl(ctx):
    sources = _sources(ctx) if ctx.attr.enabled else {}
    links = ["live/%d" % index for index in range(len(sources))]
    for link, path in zip(links, sources.values()):
        ctx.symlink(path, link)
    ctx.file("STAMP", _stamp(ctx, sources), executable = False)
    ctx.file("BUILD.bazel", 'exports_files(["STAMP"])\nfilegroup(name = "live", srcs = %r, visibility = ["//visibility:public"])\n' % links, executable = False)

handover_sources = repository_rule(
    _handover_sources_impl,
    doc = "For the checkout: `STAMP`, as the sources are before the build, and `live`, the same files whenever they are read.",
    attrs = {"enabled": attr.bool()},
)

def _copy_if_current(ctx, packed):
    stamp = packed.get_child("STAMP")
    expected = _stamp(ctx, _sources(ctx)) if stamp.exists else None
    is_current = lambda: stamp.exists and ctx.read(stamp, watch = "no") == expected

    # A copy outlives the checkout's next build, which may also run right now.
    if not (is_current() and ctx.execute([unix_program(ctx, "cp"), "-RL", packed.get_child("files"), "files"]).return_code == 0 and is_current()):
        ctx.delete("files")
        ctx.watch(stamp)

def _handover_impl(ctx):
    if ctx.attr.enabled and runs_toolchain(ctx):
        _copy_if_current(ctx, _checkout(ctx).get_child(_PACKED))
    ctx.file("BUILD.bazel", 'filegroup(name = "all_files", srcs = glob(["files/**"], allow_empty = True), visibility = ["//visibility:public"])\n', executable = False)

handover_repository = repository_rule(
    _handover_impl,
    doc = "For a dependent: the checkout's files, or none.",
    attrs = {"enabled": attr.bool()},
)
