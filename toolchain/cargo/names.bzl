"""The targets that users name: `@SET//:CRATE`."""

load(":build_file.bzl", "call", "code")
load(":graph.bzl", "is_target_library")
load(":targets.bzl", "dependency_attributes", "is_for_spirv", "unit_label")

visibility("private")

_FOR_CPU = str(Label("//rules/private:for_cpu"))
_FOR_UNIT_TEST = str(Label("//rules/private:for_unit_test"))

def public_targets(ctx, units, places):
    """Names each crate as its package and as its library, with and without the version.

    Where a name fits several crates, a root wins, then a root's dependency. If that does not settle it,
    only the versioned name exists.

    Args:
        ctx: The context of `crate_set`.
        units: What `read_graph` returned.
        places: What `place_sources` returned.

    Returns:
        The text of the targets.
    """
    direct = set([dep for unit in units.values() if unit.is_root for dep in unit.deps])
    candidates = {}
    for index, unit in units.items():
        if unit.role in ["library", "proc-macro"] and unit.package.id in places:
            rank = (unit.for_build, not unit.is_root, index not in direct)
            for name in set([unit.package.name, unit.crate_name, unit.package.slug]):
                candidates.setdefault(name, {}).setdefault(rank, {})[unit.package.id] = unit

    targets = []
    for name, ranked in sorted(candidates.items()):
        best = ranked[min(ranked)].values()
        if len(best) > 1:
            continue
        label = unit_label(places, best[0])
        if is_for_spirv(ctx, best[0]):
            package = best[0].package
            choices = {
                _FOR_CPU: "@%s.cpu//:%s" % (ctx.attr.set_name, package.slug),
                _FOR_UNIT_TEST: "@%s.%s//:%s" % (ctx.attr.set_name, "test" if package.is_member else "cpu", package.slug),
                "//conditions:default": label,
            }
            targets.append(call("alias", name = name, actual = code("select(%r)" % choices)))
        else:
            targets.append(call("rules.host_group", name = name, deps = [label]))
    return targets

def member_groups(units, places):
    """For members with hand-written targets: `MEMBER.deps`, and `MEMBER.test_deps`, which includes those.

    `licenses` holds the notices of all their dependencies.

    Args:
        units: What `read_graph` returned.
        places: What `place_sources` returned.

    Returns:
        The text of the targets.
    """
    groups = {}
    for unit in [unit for unit in units.values() if unit.is_root]:
        deps = groups.setdefault(unit.package.name + (".test_deps" if unit.role == "test" else ".deps"), {})
        deps.update({dep: name for dep, name in unit.deps.items() if units[dep].package.id in places})
    targets = []
    for name, deps in sorted(groups.items()):
        labels = dependency_attributes(units, places, deps)
        targets.append(call("rules.host_group", name = name, deps = labels.libraries + labels.proc_macros, aliases = labels.aliases))
    licenses = ["//%s:%s.licenses" % (places[unit.package.id].bazel_package, unit.package.slug) for unit in units.values() if unit.package.id in places]
    return targets + [call("filegroup", name = "licenses", srcs = sorted(set(licenses)))]

def test_targets(units, places):
    """`NAME-VERSION`, for each member's library as `cargo test` compiles it."""
    return [call("alias", name = unit.package.slug, actual = unit_label(places, unit)) for unit in units.values() if unit.role == "test"]

def summary(units):
    """What other repositories need to know of a set: the versions of its libraries, and which of them are members."""
    packages = [unit.package for unit in units.values() if is_target_library(unit)]
    versions = {}
    for package in packages:
        versions.setdefault(package.name, []).append(package.version)
    return {"members": {package.name: package.version for package in packages if package.is_member}, "versions": versions}
