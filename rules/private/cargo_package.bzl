"""A package's manifest, for the targets that `crates.from_cargo` generates."""

load(":crate.bzl", "package_env")
load(":providers.bzl", "CargoPackageInfo")

visibility("//...")

def _cargo_package_impl(ctx):
    return [CargoPackageInfo(
        crate_set = ctx.attr.crate_set,
        directory = ctx.files.manifests[0].dirname,
        env = package_env(json.decode(ctx.attr.fields)),
        manifests = ctx.files.manifests,
        published = ctx.attr.published,
        shown_directories = {"%s/%s" % (ctx.label.workspace_root, path): shown for path, shown in ctx.attr.shown_directories.items()},
        source_trees = ctx.files.source_trees,
    )]

cargo_package = rule(
    _cargo_package_impl,
    attrs = {
        "crate_set": attr.string(),
        "fields": attr.string(doc = "JSON."),
        "manifests": attr.label_list(allow_files = True),
        "published": attr.bool(),
        "shown_directories": attr.string_dict(doc = "The keys are paths in this repository."),
        "source_trees": attr.label_list(allow_files = True),
    },
)
