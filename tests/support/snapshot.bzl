"""This module's sources as one file, so that a test which runs Bazel on them declares them all."""

_PATHS = [
    ".bazelrc",
    ".bcr",
    "BUILD.bazel",
    "MODULE.bazel",
    "REPO.bazel",
    "bazelw",
    "docs/BUILD.bazel",
    "docs/images",
    "examples/BUILD.bazel",
    "examples/consumer/MODULE.bazel",
    "examples/consumer/crates",
    "examples/consumer/shaders",
    "examples/host",
    "examples/shaders",
    "front_end/BUILD.bazel",
    "front_end/runtime",
    "front_end/src",
    "linker/BUILD.bazel",
    "linker/Cargo.lock",
    "linker/Cargo.toml",
    "linker/src",
    "rules",
    "rustfmt.toml",
    "tests/cargo_workspace",
    "tests/support/BUILD.bazel",
    "tests/support/snapshot.bzl",
    "toolchain",
    "tools",
]

def _source_snapshot_impl(ctx):
    root = ctx.path(Label("//:MODULE.bazel")).dirname
    for path in [root.get_child(path) for path in _PATHS]:
        if path.is_dir:
            ctx.watch_tree(path)
        else:
            ctx.watch(path)
    reproducible = ["--sort=name", "--mtime=@0", "--owner=0", "--group=0", "--numeric-owner", "--mode=u=rwX,go=rX"]
    result = ctx.execute(["tar", "--create", "--file=sources.tar", "--exclude=target", "--directory", root] + reproducible + _PATHS)
    if result.return_code:
        fail(result.stderr)
    ctx.file("BUILD.bazel", 'exports_files(["sources.tar"])\n')

source_snapshot = repository_rule(_source_snapshot_impl)
