"""A repository with a target for everything that one `cargo build` would compile."""

load(":build_file.bzl", "write_build_file")
load(":cargo.bzl", "SCRATCH", "new_cargo", "read_workspace")
load(":checks.bzl", "check_shader_crates")
load(":config.bzl", "read_config")
load(":graph.bzl", "is_target_library", "read_graph")
load(":manifests.bzl", "lint_flags")
load(":names.bzl", "member_groups", "public_targets", "summary", "test_targets")
load(":resolve.bzl", "unit_graph")
load(":shader_builds.bzl", "metadata_features", "shader_builds", "write_binaries")
load(":sources.bzl", "place_env", "place_sources")
load(":targets.bzl", "unit_targets")

visibility("//...")

# The attributes of a `from_cargo` tag that the repository takes as they are.
SET_ATTRS = {
    "allow_multiple_glams": attr.bool(doc = "Accept a `glam` other than the one that `spirv-std` uses."),
    "default_features": attr.bool(doc = "False is Cargo's `--no-default-features`.", default = True),
    "features": attr.string_list(doc = "As Cargo's `--features`: `FEATURE` or `PACKAGE/FEATURE`."),
    "lockfile": attr.label(doc = "The workspace's `Cargo.lock`.", mandatory = True),
    "manifest": attr.label(doc = "The `Cargo.toml` of the workspace, or of one of its members.", mandatory = True),
    "packages": attr.string_list(doc = "The root packages, as Cargo's `-p`. By default, those that `cargo build` builds."),
    "spirv_std_version": attr.string(doc = "Refuse a lock file with any other `spirv-std`. By default, any will do."),
}

ANNOTATION_ATTRS = {
    "build_script": attr.label(doc = "A `shader_build_script` to run in place of the crate's own."),
    "build_script_data": attr.label_list(doc = "More files for its build script."),
    "build_script_env": attr.string_dict(doc = "More variables for its build script."),
    "capabilities": attr.string_list(doc = "As for `shader_library`."),
    "cfgs": attr.string_list(doc = "More cfgs, as rustc's `--cfg` takes them."),
    "compile_data": attr.label_list(doc = "More files for its compile."),
    "crate": attr.string(doc = "The package's name.", mandatory = True),
    "extensions": attr.string_list(doc = "As for `shader_library`."),
    "patches": attr.label_list(doc = "Applied in the package's directory, as by `patch -p1`."),
    "repositories": attr.string_list(doc = "The sets to apply to. By default, all of this module's."),
    "rustc_env": attr.string_dict(doc = "More variables for its compile."),
    "rustc_flags": attr.string_list(doc = "More flags for rustc."),
    "skip_build_script": attr.bool(doc = "Neither compile nor run its build script."),
    "tags": attr.string_list(doc = "More tags, such as `no-clippy`."),
    "version": attr.string(doc = "The exact version to apply to. By default, any."),
}

def _crate_set_impl(ctx):
    cargo = new_cargo(ctx)
    workspace = read_workspace(cargo, cargo.manifest)
    root = ctx.path(workspace["workspace_root"])
    lockfile = ctx.path(ctx.attr.lockfile)
    if not lockfile.exists:
        fail("%s does not exist. Run `cargo generate-lockfile` in %s." % (ctx.attr.lockfile, root))
    if lockfile.dirname.realpath.get_child(lockfile.basename) != root.realpath.get_child("Cargo.lock"):
        fail("`lockfile` is %s, but Cargo reads %s/Cargo.lock" % (ctx.attr.lockfile, root))
    for file in ["Cargo.toml", "Cargo.lock"]:
        ctx.watch(root.get_child(file))
    for member in workspace["packages"]:
        ctx.watch(member["manifest_path"])

    config = read_config(ctx, cargo)
    units = read_graph(ctx, cargo, workspace, _resolve(ctx, cargo, config, workspace))
    builds, lints = {}, {}
    if ctx.attr.kind == "spirv":
        check_shader_crates(ctx, cargo, units)
        builds = shader_builds(workspace, units)
        members = [unit.package for unit in units.values() if is_target_library(unit) and unit.package.is_member]
        lints = {package.id: lint_flags(ctx, cargo, package) for package in members}
    ctx.delete(SCRATCH)

    hand_written = workspace["workspace_members"] if ctx.attr.kind == "tools" else []
    places = place_sources(ctx, config, [unit for unit in units.values() if unit.package.id not in hand_written])
    for package, targets in unit_targets(ctx, units, places, place_env(ctx, config, places), builds, lints).items():
        write_build_file(ctx, package, targets)
    if ctx.attr.kind == "test":
        write_build_file(ctx, "", test_targets(units, places))
    else:
        write_build_file(ctx, "", public_targets(ctx, units, places) + (member_groups(units, places) if hand_written else []))
    if ctx.attr.kind == "spirv":
        write_binaries(ctx, units, places, builds)
        ctx.file("summary.json", json.encode(summary(units)), executable = False)

def _resolve(ctx, cargo, config, workspace):
    packages = ctx.attr.packages
    if ctx.attr.kind == "test":
        packages = json.decode(ctx.read(ctx.attr.summary, watch = "yes"))["members"].keys()

    def graph(features, default_features):
        flags = ["--package=" + package for package in packages] + ["--features=" + feature for feature in ctx.attr.features + features]
        return unit_graph(ctx, cargo, config, workspace, flags + ([] if default_features else ["--no-default-features"]))

    # Only Cargo can say which packages are the roots, whose metadata may ask for other features.
    first = graph([], ctx.attr.default_features)
    wanted = metadata_features(workspace, [first["units"][index]["pkg_id"] for index in first["roots"]], ctx.attr.default_features)
    return graph(wanted.features, wanted.default_features) if wanted else first

crate_set = repository_rule(
    _crate_set_impl,
    attrs = SET_ATTRS | {
        "annotations": attr.string_list(doc = "Each a tag's attributes, as JSON."),
        "kind": attr.string(
            doc = "Shader crates, the same for the CPU, the members' unit tests, or the dependencies of this module's own programs.",
            values = ["spirv", "cpu", "test", "tools"],
        ),
        "opt_level": attr.int(doc = "For host crates, other than those that only proc macros and build scripts use."),
        "set_name": attr.string(doc = "The name that the user gave."),
        "summary": attr.label(doc = "For `test`: the `summary.json` of the shader crates."),
    },
)

def encode_annotation(tag, names):
    """A tag as `annotations` takes it, with labels that mean the same in the generated repository."""
    values = {name: getattr(tag, name) for name in names}
    labels = [item for value in values.values() if type(value) == "list" for item in value if type(item) == "Label"]
    for name, value in values.items():
        if type(value) == "Label":
            values[name] = str(value)
        elif type(value) == "list":
            values[name] = [str(item) for item in value]
        elif type(value) == "dict":
            values[name] = {key: _with_canonical_labels(text, labels) for key, text in value.items()}
    return json.encode(values)

def _with_canonical_labels(text, labels):
    for written in [piece.partition(")")[0].partition(" ")[2] for piece in text.split("$(")[1:]]:
        for label in labels:
            if written.partition("//")[2] == "%s:%s" % (label.package, label.name):
                text = text.replace(" %s)" % written, " %s)" % label)
    return text
