"""Cargo's unit graph, cut down to what is built, with each unit's package and annotations."""

load(":manifests.bzl", "read_alone")
load(":paths.bzl", "ancestors")

visibility("private")

_LIBRARY_KINDS = ["lib", "rlib", "dylib", "cdylib", "staticlib"]

def closure(starts, successors, limit):
    """What can be reached from `starts`, themselves included. Starlark has no `while`, hence the limit."""
    found, seen = list(starts), set(starts)
    for index in range(limit + 1):
        if index == len(found):
            return found
        for successor in successors(found[index]):
            if successor not in seen:
                seen.add(successor)
                found.append(successor)
    fail("more than %d items are reachable" % limit)

def _role(unit):
    kinds = unit["target"]["kind"]
    if unit["mode"] == "run-custom-build":
        return "run"
    if unit["mode"] != "build":
        return "test"
    if "custom-build" in kinds:
        return "script"
    if "proc-macro" in kinds:
        return "proc-macro"
    return "library" if [kind for kind in kinds if kind in _LIBRARY_KINDS] else "program"

def _find_package(ctx, cargo, workspace, members, unit):
    id = unit["pkg_id"]
    if id in members:
        directory = ctx.path(members[id]["manifest_path"]).dirname
        return struct(manifest = members[id], directory = directory.realpath, workspace_directory = ctx.path(workspace["workspace_root"]).realpath)
    for directory in ancestors(ctx.path(unit["target"]["src_path"]).dirname):
        found = read_alone(ctx, cargo, directory) if directory.get_child("Cargo.toml").exists else None
        if found and found.manifest["name"] in id and id.endswith(found.manifest["version"]):
            return found
    fail("cannot find the manifest of %s. Make it a member of the workspace." % id)

def _package(ctx, id, found, is_member):
    manifest = found.manifest
    annotations = [json.decode(annotation) for annotation in ctx.attr.annotations]
    return struct(
        id = id,
        name = manifest["name"],
        version = manifest["version"],
        slug = "%s-%s" % (manifest["name"], manifest["version"]),
        origin = id.partition("+")[0],  # "path", "git", "registry" or "sparse"
        is_member = is_member,
        manifest = manifest,
        directory = found.directory,
        workspace_directory = found.workspace_directory,
        annotation = _merge([one for one in annotations if one["crate"] == manifest["name"] and one["version"] in ["", manifest["version"]]]),
    )

def _merge(annotations):
    merged = {}
    for name, value in [item for annotation in annotations for item in annotation.items() if item[1]]:
        if name in merged and type(value) == "list":
            value = merged[name] + value
        elif name in merged and type(value) == "dict":
            value = merged[name] | value
        merged[name] = value
    return merged

def read_graph(ctx, cargo, workspace, graph):
    """Joins a unit graph with its packages' manifests.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.
        workspace: What `read_workspace` returned for the set's manifest.
        graph: What `unit_graph` returned.

    Returns:
        A dict from index to unit, without the standard library's, and those that only a skipped build script needs.
    """
    members = {package["id"]: package for package in workspace["packages"]}
    packages = {}
    units = {}

    def visit(index):
        unit = graph["units"][index]
        if unit["pkg_id"] not in packages:
            found = _find_package(ctx, cargo, workspace, members, unit)
            packages[unit["pkg_id"]] = _package(ctx, unit["pkg_id"], found, unit["pkg_id"] in members)
        package = packages[unit["pkg_id"]]
        deps = {dep["index"]: dep["extern_crate_name"] for dep in unit["dependencies"] if not graph["units"][dep["index"]].get("is_std")}
        if package.annotation.get("skip_build_script") or package.annotation.get("build_script"):
            deps = {dep: name for dep, name in deps.items() if _role(graph["units"][dep]) != "run"}
        if _role(unit) == "run":
            # The scripts of dependencies with `links` are reached through their libraries.
            deps = {dep: name for dep, name in deps.items() if _role(graph["units"][dep]) == "script"}
        source = ctx.path(unit["target"]["src_path"])
        units[index] = struct(
            package = package,
            role = _role(unit),
            is_root = index in graph["roots"],
            for_build = unit["platform"] == None,  # A proc macro or build script, or a dependency of one.
            crate_name = unit["target"]["name"].replace("-", "_"),
            source = source.dirname.realpath.get_child(source.basename),
            crate_types = unit["target"]["crate_types"],
            edition = unit["target"]["edition"],
            features = unit["features"],
            deps = deps,  # From an index to the name under which this crate knows it.
        )
        return deps.keys()

    closure(graph["roots"], visit, len(graph["units"]))
    return units

def dependents_of(units):
    """From each unit's index to the indices of the units that depend on it."""
    dependents = {index: [] for index in units}
    for index, unit in units.items():
        for dep in unit.deps:
            dependents[dep].append(index)
    return dependents

def is_target_library(unit):
    """Whether a unit is a library for the set's target, and not for a proc macro or build script."""
    return unit.role == "library" and not unit.for_build
