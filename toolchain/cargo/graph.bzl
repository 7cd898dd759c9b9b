"""Cargo's unit graph, cut down to what is built, with each unit's package and annotations."""

load(":cargo.bzl", "read_workspace")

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

def _package(ctx, cargo, manifests, unit):
    directory = ctx.path(unit["target"]["src_path"]).dirname
    for _ in range(str(directory).count("/")):
        if unit["pkg_id"] not in manifests and directory.get_child("Cargo.toml").exists:
            workspace = read_workspace(ctx, cargo, directory.get_child("Cargo.toml"))
            manifests.update({package["id"]: (package, workspace) for package in workspace["packages"]})

            # Read on its own, a downloaded package has another id.
            own = [package for package in workspace["packages"] if ctx.path(package["manifest_path"]).dirname == directory]
            if own and not unit["pkg_id"].startswith("path+"):
                manifests[unit["pkg_id"]] = (own[0], workspace)
        directory = directory.dirname
    if unit["pkg_id"] not in manifests:
        fail("cannot find the manifest of %s. Make it a member of the workspace." % unit["pkg_id"])

    manifest, workspace = manifests[unit["pkg_id"]]
    annotations = [json.decode(annotation) for annotation in ctx.attr.annotations]
    return struct(
        id = unit["pkg_id"],
        name = manifest["name"],
        version = manifest["version"],
        slug = "%s-%s" % (manifest["name"], manifest["version"]),
        origin = unit["pkg_id"].partition("+")[0],  # "path", "git", "registry" or "sparse"
        manifest = manifest,
        directory = ctx.path(manifest["manifest_path"]).dirname.realpath,
        workspace_directory = ctx.path(workspace["workspace_root"]).realpath,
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
        A dict from index to unit, without those that only a skipped build script needs.
    """
    manifests = {package["id"]: (package, workspace) for package in workspace["packages"]}
    packages = {}
    units = {}

    def visit(index):
        unit = graph["units"][index]
        if unit["pkg_id"] not in packages:
            packages[unit["pkg_id"]] = _package(ctx, cargo, manifests, unit)
        package = packages[unit["pkg_id"]]
        deps = {dep["index"]: dep["extern_crate_name"] for dep in unit["dependencies"]}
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
            edition = unit["target"]["edition"],
            features = unit["features"],
            deps = deps,  # From an index to the name under which this crate knows it.
        )
        return deps.keys()

    closure(graph["roots"], visit, len(graph["units"]))
    return units
