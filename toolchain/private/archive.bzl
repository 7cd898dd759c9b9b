"""The front end and the linker in one archive: making it, and using it."""

load("//toolchain:pins.bzl", "FRONT_END", "RUST")

visibility("//...")

# A front end works only with the Rust that compiles its proc macros and supplies its `core`.
_VERSIONS = "Rust %s, rustc_codegen_spirv %s" % (RUST, FRONT_END)

_PACK = """
stage=$$(mktemp -d) && trap 'rm -rf "$$stage"' EXIT
mkdir "$$stage"/{{bin,lib,linker}}
cp $(execpath {rustc}) "$$stage/bin"
cp $(execpaths {libraries}) "$$stage/lib"
cp -RL $(execpath {linker}){{,.libs}} "$$stage/linker"
echo '{versions}' >"$$stage/VERSIONS"
tar -c -C "$$stage" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwx,go=rx VERSIONS bin lib linker |
  gzip -1n >$(execpath {out})
sha256sum <$(execpath {out}) | cut -c-64 >$(execpath {out}.sha256)
"""

def toolchain_archive(name, out, **kwargs):
    """Packs the archive and its hash. This is a release step, so it may use the machine's `tar`."""
    tools = {"libraries": "@rust_gpu_front_end//:libraries", "linker": "//linker:spirv-ld", "rustc": "@rust_gpu_front_end//:bin/rustc-main"}
    command = _PACK.format(out = out, versions = _VERSIONS, **tools)
    native.genrule(name = name, outs = [out, out + ".sha256"], cmd = command, tools = tools.values(), **kwargs)

def _archive_repository_impl(ctx):
    ctx.download_and_extract(ctx.attr.urls, sha256 = ctx.attr.sha256, type = "tar.gz")
    found = ctx.read("VERSIONS").strip() if ctx.path("VERSIONS").exists else "no toolchain"
    if found != _VERSIONS:
        fail("%s holds %s, but these rules need %s. Pack it again, with `bazel build @rules_rust_gpu//toolchain:archive`." % (ctx.attr.urls[0], found, _VERSIONS))
    ctx.symlink(Label(":front_end.BUILD"), "BUILD.bazel")
    ctx.file("linker/BUILD.bazel", """load("%s", "prebuilt_linker")

prebuilt_linker(name = "linker", executable = "spirv-ld", libraries = glob(["spirv-ld.libs/*"]), visibility = ["//visibility:public"])
""" % Label("//toolchain:defs.bzl"), executable = False)

ARCHIVE_ATTRS = {
    "sha256": attr.string(doc = "The archive's SHA-256.", mandatory = True),
    "urls": attr.string_list(doc = "Where it is, in order of preference.", mandatory = True, allow_empty = False),
}

archive_repository = repository_rule(_archive_repository_impl, attrs = ARCHIVE_ATTRS)
