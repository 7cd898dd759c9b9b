"""The whole toolchain in one archive: making it, and using it."""

load("//toolchain:pins.bzl", "FRONT_END", "RUST")

visibility("//...")

# A front end works only with the Rust that compiles its proc macros and supplies its `core`.
_VERSIONS = "Rust %s, rustc_codegen_spirv %s" % (RUST, FRONT_END)

# Some crates come with no licence text, only with its name in their manifest.
_NOTICES = """Where the licence notices are:

linker/       linker/licenses/
front_end/    linker/licenses/ for the crates that it links, and host/licenses/rust/ for rustc's
bin/, lib/    licenses/ for rustc_codegen_spirv, and host/licenses/ for rustc and libgcc
host/         host/licenses/

For a crate that has only a Cargo.toml there, that names its authors and its licence,
whose text is in host/licenses/rust/licenses/.
"""

_PACK = """
set -euo pipefail
archive=$1 hash=$2
tar --create --sort=name --dereference --hard-dereference --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=u=rwx,go=rx \\
  --verbatim-files-from "${@:3}" | gzip -1n >"$archive"
sha256sum <"$archive" | cut -c-64 >"$hash"
"""

def _toolchain_archive_impl(ctx):
    versions = ctx.actions.declare_file(ctx.label.name + "/VERSIONS")
    ctx.actions.write(versions, _VERSIONS + "\n")
    notices = ctx.actions.declare_file("NOTICES", sibling = versions)
    ctx.actions.write(notices, _NOTICES)
    places = {
        versions.dirname: "",
        ctx.attr._front_end.label.workspace_root: "",
        ctx.attr._host.label.workspace_root: "host/",
        ctx.executable._linker.dirname: "linker/",
        ctx.file._code_generator.dirname: "front_end/",
        ctx.file._rustc.dirname: "front_end/",
    }
    for licenses in ctx.attr._linker_licenses:
        places.update({licenses.label.workspace_root + inner: "linker/licenses/" for inner in ["/licenses", ""]})
    members = [versions, notices, ctx.file._code_generator, ctx.file._rustc] + ctx.files._front_end + ctx.files._host + ctx.files._linker + ctx.files._linker_licenses
    args = ctx.actions.args().add(ctx.outputs.out).add(ctx.outputs.hash)
    args.add_all(["--transform=s|^%s/|%s|" % place for place in places.items()])
    listing = ctx.actions.args().add_all(members).set_param_file_format("multiline").use_param_file("--files-from=%s", use_always = True)
    ctx.actions.run_shell(
        command = _PACK,
        arguments = [args, listing],
        inputs = members,
        outputs = [ctx.outputs.out, ctx.outputs.hash],
        use_default_shell_env = True,
        # Packing it again is quicker than moving it to and from a cache.
        execution_requirements = {"no-cache": "1", "no-remote": "1"},
        mnemonic = "ShaderToolchainArchive",
        progress_message = "Packing the toolchain",
    )

toolchain_archive = rule(
    _toolchain_archive_impl,
    doc = "Packs the archive and its hash. This is a release step, so it may use the machine's `tar`.",
    attrs = {
        "hash": attr.output(mandatory = True),
        "out": attr.output(mandatory = True),
        "_code_generator": attr.label(default = "//front_end", allow_single_file = True, cfg = "exec"),
        "_front_end": attr.label(default = "@rust_gpu_front_end//:all_files"),
        "_host": attr.label(default = "@rust_gpu_host//:all_files"),
        "_linker": attr.label(default = "//linker:spirv-ld", executable = True, cfg = "exec"),
        "_linker_licenses": attr.label_list(default = ["@%s//:licenses" % name for name in ["rust_gpu_linker_crates", "rust_gpu_mimalloc", "rust_gpu_spirv_tools"]]),
        "_rustc": attr.label(default = "//toolchain/rustc", allow_single_file = True, cfg = "exec"),
    },
)

_OWN_FRONT_END = """load("%s", "own_front_end_toolchain")

own_front_end_toolchain(name = "front_end", backend = "libfront_end.so", libraries = ["//:libraries"], rustc = "rustc", visibility = ["//visibility:public"])
"""

def _archive_repository_impl(ctx):
    ctx.download_and_extract(ctx.attr.urls, sha256 = ctx.attr.sha256, type = "tar.gz")
    found = ctx.read("VERSIONS").strip() if ctx.path("VERSIONS").exists else "no toolchain"
    if found != _VERSIONS:
        fail("%s holds %s, but these rules need %s. Pack it again, with `bazel build @rules_rust_gpu//toolchain:archive`." % (ctx.attr.urls[0], found, _VERSIONS))
    ctx.symlink(Label(":front_end.BUILD"), "BUILD.bazel")
    has_own_front_end = ctx.path("front_end/libfront_end.so").exists
    ctx.file("linker/BUILD.bazel", """load("%s", "prebuilt_linker")

prebuilt_linker(name = "linker", executable = "spirv-ld", format_1 = %s, libraries = glob(["spirv-ld.libs/*"]), visibility = ["//visibility:public"])
""" % (Label("//toolchain:defs.bzl"), not has_own_front_end), executable = False)
    if has_own_front_end:
        front_end = _OWN_FRONT_END % Label(":front_end_toolchain.bzl")
    else:
        # buildifier: disable=print
        print("%s has format 1, and so only rust-gpu's front end, which computes some wrong values. Pack it again for ours." % ctx.attr.urls[0])
        front_end = 'alias(name = "front_end", actual = "%s", visibility = ["//visibility:public"])\n' % Label("//toolchain:rust_gpu_front_end")
    ctx.file("front_end/BUILD.bazel", front_end, executable = False)

ARCHIVE_ATTRS = {
    "sha256": attr.string(doc = "The archive's SHA-256.", mandatory = True),
    "urls": attr.string_list(doc = "Where it is, in order of preference.", mandatory = True, allow_empty = False),
}

archive_repository = repository_rule(_archive_repository_impl, attrs = ARCHIVE_ATTRS)
