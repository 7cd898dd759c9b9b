"""A repository with a target for everything that one `cargo build` would compile."""

load(":build_file.bzl", "write_build_file")
load(":cargo.bzl", "new_cargo", "read_workspace", "unit_graph")
load(":checks.bzl", "check_shader_crates")
load(":graph.bzl", "read_graph")
load(":names.bzl", "member_groups", "package_versions", "public_targets")
load(":sources.bzl", "place_sources")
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
    "version": attr.string(doc = "The exact version to apply to. By default, any."),
}

def _crate_set_impl(ctx):
    cargo = new_cargo(ctx)
    workspace = read_workspace(ctx, cargo, cargo.manifest)
    root = ctx.path(workspace["workspace_root"])
    lockfile = ctx.path(ctx.attr.lockfile)
    if not lockfile.exists:
        fail("%s does not exist. Run `cargo generate-lockfile` in %s." % (ctx.attr.lockfile, root))
    if lockfile.dirname.realpath.get_child(lockfile.basename) != root.realpath.get_child("Cargo.lock"):
        fail("`lockfile` is %s, but Cargo reads %s/Cargo.lock" % (ctx.attr.lockfile, root))
    for file in ["Cargo.toml", "Cargo.lock", ".cargo/config.toml"]:
        ctx.watch(root.get_child(file))
    for member in workspace["packages"]:
        ctx.watch(member["manifest_path"])

    units = read_graph(ctx, cargo, workspace, unit_graph(ctx, cargo))
    if ctx.attr.kind == "spirv":
        check_shader_crates(ctx, units)
    hand_written = workspace["workspace_members"] if ctx.attr.kind == "tools" else []
    places = place_sources(ctx, [unit for unit in units.values() if unit.package.id not in hand_written])
    for package, targets in unit_targets(ctx, units, places).items():
        write_build_file(ctx, package, targets)
    write_build_file(ctx, "", public_targets(ctx, units, places) + (member_groups(units, places) if hand_written else []))
    ctx.file("versions.json", json.encode(package_versions(units)), executable = False)

crate_set = repository_rule(
    _crate_set_impl,
    attrs = SET_ATTRS | {
        "annotations": attr.string_list(doc = "Each a tag's attributes, as JSON."),
        "cpu_set": attr.string(doc = "For `spirv`: the repository with the same crates for the CPU."),
        "kind": attr.string(
            doc = "Shader crates, the same for the CPU, or the dependencies of this module's own programs.",
            values = ["spirv", "cpu", "tools"],
        ),
        "opt_level": attr.int(doc = "For host crates, other than those that only proc macros and build scripts use."),
        "set_name": attr.string(doc = "The name that the user gave."),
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
