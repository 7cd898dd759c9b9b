"""A crate as its attributes describe it, whichever machine it is then compiled for."""

load(":handover.bzl", "crate_owner")
load(":providers.bzl", "BuildScriptInfo", "CargoPackageInfo", "CrateInfo")

visibility("//...")

# An absolute name for an action's root that is the same on every machine.
STABLE_ROOT = "/proc/self/cwd"

CRATE_ATTRS = {
    "aliases": attr.label_keyed_string_dict(doc = "Other names for crates in `deps` and `proc_macro_deps`."),
    "compile_data": attr.label_list(doc = "Other files that compiling reads, as with `include_bytes!`.", allow_files = True),
    "crate_features": attr.string_list(doc = "The features to turn on."),
    "crate_name": attr.string(doc = "By default the target's name, with `_` for `-`."),
    "crate_root": attr.label(
        doc = "By default the only source, or the shallowest `lib.rs`, `NAME.rs` or `main.rs`.",
        allow_single_file = [".rs"],
    ),
    "edition": attr.string(default = "2024", values = ["2015", "2018", "2021", "2024"]),
    "proc_macro_deps": attr.label_list(doc = "Proc macros.", providers = [CrateInfo], cfg = "exec"),
    "rustc_env": attr.string_dict(doc = "Variables for `env!`. `$(execpath LABEL)` gives a path that `include_bytes!` can open."),
    "rustc_flags": attr.string_list(doc = "More flags for rustc."),
    "srcs": attr.label_list(doc = "Rust sources, written or generated.", allow_files = [".rs"]),
    "version": attr.string(doc = "`CARGO_PKG_VERSION`.", default = "0.0.0"),
}

# For targets that `crates.from_cargo` generates.
PACKAGE_ATTRS = {"package": attr.label(providers = [CargoPackageInfo])}

def new_crate(ctx, *, name, root, srcs, **fields):
    """Describes a crate.

    Args:
        ctx: The context of the rule that owns it.
        name: Its name in Rust.
        root: Its root file.
        srcs: Its sources.
        **fields: Any of the fields below.

    Returns:
        A struct.
    """
    key = "%s %s" % (crate_owner(ctx.label), name)
    return struct(**({
        "aliases": {},  # From a dependency's label to its name here.
        "build_script": None,  # BuildScriptInfo
        "compile_data": [],
        "deps": [],  # CrateInfo, proc macros included
        "edition": "2024",
        "env": {},
        "features": [],
        "id": "%s-%x" % (name, hash(key) & 0xffffffff),
        "key": key,
        "label": ctx.label,
        "launcher": None,  # For a build script, the File of its runner.
        "name": name,
        "package": None,  # CargoPackageInfo
        "remappings": [],  # Messages show `shown` for the directory `path`, or for `file`'s path less `path`.
        "root": root,
        "rustc_flags": [],
        "skips_unread_sources": False,  # For a build script: whether only the sources that rustc read recompile it.
        "source_trees": [],  # `srcs` again as a few directories, which cost dependents' sandboxes far less.
        "srcs": srcs,
    } | fields))

def crate_from_attributes(ctx, deps, root_names = ["lib.rs", "{name}.rs", "main.rs"]):
    """Reads `CRATE_ATTRS`.

    Args:
        ctx: The rule's context.
        deps: Targets: libraries, and at most one build script.
        root_names: The file names that a root may have, best first.

    Returns:
        What `new_crate` does.
    """
    name = _crate_name(ctx)
    root = ctx.file.crate_root or _infer_root(ctx.files.srcs, [pattern.format(name = name) for pattern in root_names])
    scripts = [dep[BuildScriptInfo] for dep in deps if BuildScriptInfo in dep]
    if len(scripts) > 1:
        fail("a crate has at most one build script, but `deps` holds %d" % len(scripts))
    for dep in ctx.attr.proc_macro_deps:
        if [extern for extern in dep[CrateInfo].externs if extern.crate_type != "proc-macro"]:
            fail("%s is not a proc macro: move it to `deps`" % display_label(dep.label))

    package = package_of(ctx)
    sources = _gather_sources(ctx, root)
    shown_directories = package.shown_directories.items() if package else []
    return new_crate(
        ctx,
        name = name,
        root = sources.root,
        srcs = sources.srcs,
        aliases = {extern.owner: alias for dep, alias in ctx.attr.aliases.items() for extern in dep[CrateInfo].externs},
        build_script = scripts[0] if scripts else None,
        compile_data = sources.compile_data + (package.manifests if package else []),
        deps = [dep[CrateInfo] for dep in deps + ctx.attr.proc_macro_deps if CrateInfo in dep],
        edition = ctx.attr.edition,
        env = cargo_env(ctx, package, name) | {"CARGO_CRATE_NAME": name} | expand_paths(ctx, ctx.attr.rustc_env, ctx.attr.compile_data),
        features = ctx.attr.crate_features,
        package = package,
        remappings = sources.remappings + [struct(file = None, path = path, shown = shown) for path, shown in shown_directories],
        rustc_flags = ctx.attr.rustc_flags,
        source_trees = package.source_trees if package else [],
    )

def package_of(ctx):
    package = getattr(ctx.attr, "package", None)
    return package[CargoPackageInfo] if package else None

def package_directory(ctx, package):
    return package.directory if package else "/".join([part for part in [ctx.label.workspace_root, ctx.label.package] if part]) or "."

def cargo_env(ctx, package, name):
    """The variables that Cargo sets for both a crate and its build script.

    Args:
        ctx: The context of a rule with a `version`.
        package: `CargoPackageInfo`, or None for a hand-written target.
        name: The package's name, for a hand-written target.

    Returns:
        A dict.
    """
    directory = "%s/%s" % (STABLE_ROOT, package_directory(ctx, package))
    env = {"CARGO_MANIFEST_DIR": directory, "CARGO_MANIFEST_PATH": directory + "/Cargo.toml"}
    if not package:
        return env | package_env({"name": name, "version": ctx.attr.version})
    return package.env | env | {"RULES_RUST_GPU_WORKSPACE_MANIFEST": "%s/%s" % (STABLE_ROOT, package.manifests[-1].path)}

def package_env(manifest):
    """`CARGO_PKG_*`.

    Args:
        manifest: A package as `cargo metadata` prints it. Only the name and version are needed.

    Returns:
        A dict.
    """
    release, _, pre = manifest["version"].partition("+")[0].partition("-")
    if release.count(".") != 2:
        fail("the version `%s` is not of the form MAJOR.MINOR.PATCH" % manifest["version"])
    texts = ["name", "version", "description", "homepage", "repository", "license", "license_file", "rust_version", "readme"]
    fields = {field: manifest.get(field) or "" for field in texts}
    fields.update(zip(["version_major", "version_minor", "version_patch"], release.split(".")))
    fields.update(version_pre = pre, authors = ":".join(manifest.get("authors", [])))
    return {"CARGO_PKG_" + field.upper(): value for field, value in fields.items()}

def expand_paths(ctx, env, targets):
    """Expands `$(execpath)` and `$(location)` to absolute paths, and leaves every other `$` alone.

    Args:
        ctx: The rule's context.
        env: A dict of variables.
        targets: What they may name.

    Returns:
        A dict.
    """
    expanded = {}
    for name, value in env.items():
        for function in ["$(execpath ", "$(location "]:
            value = value.replace(function, "%s/%s" % (STABLE_ROOT, function))
        expanded[name] = ctx.expand_location(value, targets)
    return expanded

def display_label(label):
    return str(label) if label.repo_name else "//%s:%s" % (label.package, label.name)

def crate_label(label):
    """How messages name a crate: a binary's own crate goes by the binary's label."""
    return display_label(label).removesuffix(".crate")

def default_crate_name(target_name):
    return target_name.rpartition("/")[2].replace("-", "_")

def _crate_name(ctx):
    name = default_crate_name(ctx.attr.crate_name or ctx.label.name)
    if name[0].isdigit() or [c for c in name.elems() if not c.isalnum() and c != "_" and c <= "~"]:
        fail("`%s` cannot be the name of a Rust crate: set `crate_name`" % name)
    return name

def _infer_root(srcs, names):
    if len(srcs) == 1:
        return srcs[0]
    for name in names:
        matches = [src for src in srcs if src.basename.replace("-", "_") == name]
        if matches:
            return min(matches, key = lambda src: src.short_path.count("/"))
    fail("`srcs` holds none of %s: set `crate_root`" % ", ".join(names))

def _gather_sources(ctx, root):
    """`mod` and `include_bytes!` look beside the source, so written and generated files are linked into one tree."""
    srcs = depset([root] + ctx.files.srcs).to_list()
    data = ctx.files.compile_data
    beside = [file for file in data if file.owner.package == ctx.label.package and file.owner.repo_name == ctx.label.repo_name]
    if all([file.is_source for file in srcs + beside]):
        return struct(root = root, srcs = srcs, compile_data = data, remappings = [])

    links = {}
    for file in depset(srcs + data).to_list():
        declare = ctx.actions.declare_directory if file.is_directory else ctx.actions.declare_file
        links[file] = declare("%s.srcs/%s" % (ctx.label.name, _tree_path(file)))
        ctx.actions.symlink(output = links[file], target_file = file)
    return struct(
        root = links[root],
        srcs = [src for src in srcs if src.is_source] + [links[src] for src in srcs],
        compile_data = data + [links[file] for file in data],
        remappings = [struct(file = links[root], path = "/" + _tree_path(root), shown = "")],
    )

def _tree_path(file):
    return "external/" + file.short_path[3:] if file.short_path.startswith("../") else file.short_path

def crate_info(crate, file, crate_type, for_spirv = False, checks = []):
    """What dependents need of a crate that compiles to `file`.

    Args:
        crate: What `new_crate` returned.
        file: Its metadata, rlib or proc macro.
        crate_type: rustc's `--crate-type`.
        for_spirv: Whether it is a shader crate.
        checks: Files that a crate which uses `file` has to have built as well.

    Returns:
        A `CrateInfo`.
    """
    script = crate.build_script
    extern = struct(name = crate.name, owner = crate.label, file = file, crate_type = crate_type, for_spirv = for_spirv, build_script = script, checks = checks)
    sources = (crate.source_trees or crate.srcs) + ([script.out_dir] if script else [])

    # A proc macro is linked already.
    inherited = merge_crate_infos([] if crate_type == "proc-macro" else crate.deps)
    return CrateInfo(
        externs = [extern],
        libraries = depset([file], transitive = [inherited.libraries]),
        native_libraries = inherited.native_libraries,
        crate_sets = depset([crate.package.crate_set] if crate.package and crate.name == "spirv_std" and for_spirv else [], transitive = [inherited.crate_sets]),
        remappings = depset(crate.remappings if for_spirv else [], transitive = [inherited.remappings]),
        sources = depset(sources if for_spirv else [], transitive = [inherited.sources]),
    )

def merge_crate_infos(infos, native_libraries = []):
    return CrateInfo(
        externs = [extern for info in infos for extern in info.externs],
        libraries = depset(transitive = [info.libraries for info in infos]),
        native_libraries = depset(native_libraries, transitive = [info.native_libraries for info in infos]),
        crate_sets = depset(transitive = [info.crate_sets for info in infos]),
        remappings = depset(transitive = [info.remappings for info in infos]),
        sources = depset(transitive = [info.sources for info in infos]),
    )
