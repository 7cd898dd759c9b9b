"""One target for each of Cargo's units."""

load(":build_file.bzl", "call", "code")
load(":graph.bzl", "closure", "dependents_of")
load(":paths.bzl", "join", "relative")

visibility("private")

_MANIFEST_FIELDS = ["name", "version", "authors", "description", "homepage", "repository", "license", "license_file", "rust_version", "readme"]

# Dependents' actions get a crate's sources, but not its data.
_NOT_SOURCES = ["benches/**", "examples/**", "tests/**"]

# The manifest names the licence and the authors, which is all that some crates say.
_NOTICES = ["COPYING*", "COPYRIGHT*", "Cargo.toml", "LICENCE*", "LICENSE*", "NOTICE*", "UNLICENSE*", "license*"]

# No label can hold this character.
_UNLABELLED = "**/*:*"

def is_for_spirv(ctx, unit):
    return ctx.attr.kind == "spirv" and not unit.for_build

def _name(unit):
    if unit.role == "script":
        return "%s.script-%x" % (unit.package.slug, hash(" ".join(unit.features)) & 0xffff)
    return unit.package.slug + {"run": ".build_script", "test": ".test"}.get(unit.role, "") + (".host" if unit.for_build else "")

def unit_label(places, unit):
    return "//%s:%s" % (places[unit.package.id].bazel_package, _name(unit))

def dependency_attributes(units, places, deps):
    """Splits a unit's dependencies by how rules take them.

    Args:
        units: What `read_graph` returned.
        places: What `place_sources` returned.
        deps: From a unit's index to the name that the dependent knows it by.

    Returns:
        struct(libraries, proc_macros, scripts, aliases), of labels.
    """
    labels = lambda role: sorted(set([unit_label(places, units[dep]) for dep in deps if units[dep].role == role]))
    crates = {dep: name for dep, name in deps.items() if units[dep].role in ["library", "proc-macro"]}
    return struct(
        libraries = labels("library"),
        proc_macros = labels("proc-macro"),
        scripts = labels("run"),
        aliases = {unit_label(places, units[dep]): name for dep, name in crates.items() if name != units[dep].crate_name},
    )

def unit_targets(ctx, units, places, env, builds, lints):
    """Describes every unit that has a place.

    Args:
        ctx: The context of `crate_set`.
        units: What `read_graph` returned.
        places: What `place_sources` returned.
        env: What `place_env` returned.
        builds: What `shader_builds` returned.
        lints: From a member's id to what `lint_flags` returned.

    Returns:
        A dict from Bazel package to the text of its targets.
    """
    dependents = dependents_of(units)

    # Only the `spirv` attribute makes an entry point.
    near_attribute = [index for index, unit in units.items() if unit.package.name == "spirv-std-macros" or unit.package.origin == "path"]
    may_have_entry_points = set(closure(near_attribute, dependents.get, len(units)))

    macros = [index for index, unit in units.items() if unit.role == "proc-macro" and ctx.attr.kind == "spirv"]
    in_macros = set(closure(macros, lambda index: units[index].deps.keys(), len(units)))

    targets = {}
    for index, unit in units.items():
        if unit.package.id not in places:
            continue
        place = places[unit.package.id]
        named = targets.setdefault(place.bazel_package, {})
        if unit.package.id not in named:
            named[unit.package.id] = _package_targets(ctx, unit.package, places, env, lints.get(unit.package.id))
        if unit.role == "run":
            crate = dependents[index][0]
            named[_name(unit)] = _build_script_run(ctx, units, places, unit, units[crate], _compile_settings(units, builds, crate))
        else:
            entry_points = index in may_have_entry_points and unit.package.name != "spirv-std"
            named[_name(unit)] = _crate(ctx, units, places, unit, entry_points, index in in_macros, _compile_settings(units, builds, index))
    return {package: named.values() for package, named in targets.items()}

def _compile_settings(units, builds, index):
    """What a crate's metadata and its annotations both set."""
    build = builds[index].library if index in builds else {}
    return {name: build.get(name, []) + units[index].package.annotation.get(name, []) for name in ["capabilities", "extensions", "rustc_flags"]}

def _package_targets(ctx, package, places, env, lint_flags):
    place = places[package.id]
    neighbours = [directory for other in places.values() if other.bazel_package == place.bazel_package for directory in other.directories]
    nested = [
        join(other, "**")
        for other in neighbours
        for own in place.directories
        if other not in place.directories and other.startswith(own + "/" if own else "")
    ]
    excluded = nested + [_UNLABELLED, "BUILD.bazel"]
    within = lambda patterns: [join(directory, pattern) for directory in place.directories for pattern in patterns]
    glob = lambda patterns, exclude: "glob(%r, exclude = %r, allow_empty = True)" % (within(patterns), exclude)
    manifests = [relative(directory.get_child("Cargo.toml"), place.origin) for directory in [package.directory, package.workspace_directory]]
    sources = glob(["**/*.rs"], excluded + within(_NOT_SOURCES + ["build.rs"]))

    # Other packages can lie inside each other, and an action cannot take both a directory and a file in it.
    stands_alone = package.origin not in ["git", "path"]
    files = "%s + %r" % (glob(["**"], excluded), place.files)
    if package.origin == "path" and env.patterns:
        files += " + glob(%r, exclude = %r, allow_empty = True)" % (env.patterns, [_UNLABELLED])
    return "\n".join([
        call(
            "rules.cargo_package",
            name = package.slug + ".package",
            crate_set = ctx.attr.set_name,
            env = env.texts,
            env_paths = env.paths,
            fields = json.encode({field: package.manifest[field] for field in _MANIFEST_FIELDS}),
            lint_flags = lint_flags,
            manifests = [":" + manifest for manifest in set(manifests) if manifest],
            member = package.is_member,
            published = package.origin != "path",
            shown_directories = place.shown,
            source_trees = code('[":" + top for top in set([file.partition("/")[0] for file in %s])]' % sources) if stands_alone else None,
        ),
        call("filegroup", name = package.slug + ".licenses", srcs = code(glob(_NOTICES, excluded))) if ctx.attr.kind == "tools" else "",
        call("filegroup", name = package.slug + ".srcs", srcs = code(sources)),
        call("filegroup", name = package.slug + ".files", srcs = code('[":" + file for file in set(%s)]' % files)),
    ])

def _crate(ctx, units, places, unit, may_have_entry_points, is_in_macro, settings):
    package, annotation = unit.package, unit.package.annotation
    deps = dependency_attributes(units, places, unit.deps)
    common = dict(
        name = _name(unit),
        package = package.slug + ".package",
        crate_name = unit.crate_name,
        crate_root = ":" + relative(unit.source, places[package.id].origin),
        edition = unit.edition,
        crate_features = unit.features,
        proc_macro_deps = deps.proc_macros,
        aliases = deps.aliases,
        tags = ["manual"] + annotation.get("tags", []),
    )
    if unit.role == "script":
        return call("rules.build_script_binary", compile_data = [package.slug + ".files"], deps = deps.libraries, **common)

    for_spirv = is_for_spirv(ctx, unit)
    replacement = [annotation["build_script"]] if "build_script" in annotation else []
    common.update(
        srcs = [package.slug + ".srcs"],
        compile_data = [package.slug + ".files"] + annotation.get("compile_data", []),
        deps = deps.libraries + deps.scripts + annotation.get("deps", []) + (replacement if for_spirv else []),
        rustc_env = annotation.get("rustc_env"),
        rustc_flags = ["--cfg=" + cfg for cfg in annotation.get("cfgs", [])] + settings["rustc_flags"],
    )
    if for_spirv:
        return call(
            "rules.shader_library",
            capabilities = settings["capabilities"],
            extensions = settings["extensions"],
            may_have_entry_points = may_have_entry_points,
            **common
        )
    return call(
        "rules.host_library",
        crate_type = "proc-macro" if unit.role == "proc-macro" else None,
        opt_level = code("rules.macro_opt_level") if is_in_macro else 0 if unit.for_build else ctx.attr.opt_level,
        shader_deps = replacement,
        **common
    )

def _build_script_run(ctx, units, places, unit, crate, settings):
    package, for_spirv = unit.package, is_for_spirv(ctx, unit)
    linked = {dep: name for dep, name in crate.deps.items() if units[dep].package.manifest["links"]}
    return call(
        "rules.shader_build_script_run" if for_spirv else "rules.host_build_script_run",
        name = _name(unit),
        package = package.slug + ".package",
        script = _name(units[unit.deps.keys()[0]]),
        build_script_env = package.annotation.get("build_script_env"),
        capabilities = settings["capabilities"],
        crate_features = unit.features,
        data = [package.slug + ".files"] + package.annotation.get("build_script_data", []),
        extensions = settings["extensions"],
        for_host = not for_spirv,
        link_deps = dependency_attributes(units, places, linked).libraries,
        links = package.manifest["links"],
        tags = ["manual"],
    )
