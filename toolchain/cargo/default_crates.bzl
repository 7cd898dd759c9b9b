"""What the crate labels of `//toolchain` stand for: the root module's default set, or a set of our own."""

visibility("//...")

# Each `spirv-std` with its `glam`. A label maps to its package, and to how its version starts.
_PAIRS = {
    "rust_gpu_crates": {"glam": ("glam", ""), "spirv_std": ("spirv-std", "")},
    "rust_gpu_crates_0_10": {"glam_0_33": ("glam", "0.33."), "spirv_std_0_10": ("spirv-std", "0.10.")},
    "rust_gpu_crates_0_11": {"glam_0_34": ("glam", "0.34."), "spirv_std_0_11": ("spirv-std", "0.11.")},
}

def _target_in(versions, package, prefix):
    """The name of the set's target for a label, or None. A pre-release has another interface than its release."""
    if not prefix:
        return package if package in versions else None
    fitting = [version for version in versions.get(package, []) if version.startswith(prefix) and "-" not in version]
    return "%s-%s" % (package, fitting[0]) if fitting else None

def _default_crates_impl(ctx):
    versions = json.decode(ctx.read(ctx.attr.summary, watch = "yes"))["versions"] if ctx.attr.summary else {}
    aliases = []
    for built_in, pair in _PAIRS.items():
        found = {package: _target_in(versions, package, prefix) for package, prefix in pair.values()}
        for label, (package, prefix) in pair.items():
            # A versioned `glam` has to be the one that the `spirv-std` beside it uses.
            is_theirs = found[package] and (found["spirv-std"] or not prefix)
            actual = ctx.attr.summary.same_package_label(found[package]) if is_theirs else "@%s//:%s" % (built_in, package)
            aliases.append('alias(name = "%s", actual = "%s", visibility = ["//visibility:public"])\n' % (label, actual))
    ctx.file("BUILD.bazel", "".join(aliases), executable = False)

default_crates = repository_rule(
    _default_crates_impl,
    attrs = {"summary": attr.label(doc = "The `summary.json` of the default set, if there is one.")},
)
