"""A package's manifest, for the targets that `crates.from_cargo` generates."""

load(":crate.bzl", "STABLE_ROOT", "package_env")
load(":providers.bzl", "CargoPackageInfo")

visibility("//...")

def _cargo_package_impl(ctx):
    paths = {name: "%s/%s/%s" % (STABLE_ROOT, ctx.label.workspace_root, path) for name, path in ctx.attr.env_paths.items()}
    return [CargoPackageInfo(
        crate_set = ctx.attr.crate_set,
        directory = ctx.files.manifests[0].dirname,
        env = ctx.attr.env | paths | package_env(json.decode(ctx.attr.fields)),
        lint_flags = ctx.attr.lint_flags,
        manifests = ctx.files.manifests,
        member = ctx.attr.member,
        published = ctx.attr.published,
        shown_directories = {"%s/%s" % (ctx.label.workspace_root, path): shown for path, shown in ctx.attr.shown_directories.items()},
        source_trees = ctx.files.source_trees,
    )]

cargo_package = rule(
    _cargo_package_impl,
    attrs = {
        "crate_set": attr.string(),
        "env": attr.string_dict(),
        "env_paths": attr.string_dict(doc = "The values are paths in this repository."),
        "fields": attr.string(doc = "JSON."),
        "lint_flags": attr.string_list(),
        "manifests": attr.label_list(allow_files = True),
        "member": attr.bool(),
        "published": attr.bool(),
        "shown_directories": attr.string_dict(doc = "The keys are paths in this repository."),
        "source_trees": attr.label_list(allow_files = True),
    },
)
