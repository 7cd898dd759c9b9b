"""`[package.metadata.rust-gpu.build]`, as cargo-gpu reads it, and the binaries in `@SET//bin`."""

load("//rules/private:capability_names.bzl", "CAPABILITIES")
load("//toolchain/private:target_spec.bzl", "DEFAULT_TARGET_ENV", "TARGET_ENVS", "target_triple")
load(":build_file.bzl", "call", "write_build_file")
load(":graph.bzl", "closure", "dependents_of", "is_target_library")
load(":targets.bzl", "unit_label")

visibility("private")

# Each is a `shader_binary` attribute of the same name.
_SWITCHES = [
    "multimodule",
    "preserve_bindings",
    "relax_block_layout",
    "relax_logical_pointer",
    "relax_struct_store",
    "scalar_block_layout",
    "skip_block_layout",
    "uniform_buffer_standard_layout",
]

_DEFAULTS = {switch: False for switch in _SWITCHES} | {
    "capabilities": [],
    "default_features": True,
    "deny_warnings": False,
    "extensions": [],
    "extra_args": [],
    "features": [],
    "release": True,
    "shader_panic_strategy": "SilentExit",
    "spirv_metadata": "None",
    "target": target_triple(DEFAULT_TARGET_ENV),
}

# Where cargo-gpu writes and what it runs, which Bazel decides.
_IGNORED = [
    "allow_no_artifacts",
    "cargo_cmd",
    "cargo_cmd_like_rustc",
    "manifest_file",
    "output_dir",
    "path_to_crate",
    "print_metadata",
    "rustc_codegen_spirv_location",
    "target_dir_path",
    "toolchain_overwrite",
    "toolchain_rustc_version",
    "watch",
]

# From a key to its attribute, and from each of its values to the attribute's.
_CHOICES = {
    "shader_panic_strategy": ("abort_strategy", {"SilentExit": "", "UNSOUND_DO_NOT_USE_UndefinedBehaviorViaUnreachable": "unreachable"}),
    "spirv_metadata": ("spirv_metadata", {"Full": "full", "NameVariables": "name-variables", "None": ""}),
    "target": ("target_env", {"spirv-unknown-" + env: env for env in TARGET_ENVS} | {target_triple(env): env for env in TARGET_ENVS}),
}

_DEFS = '''"""This set's shader crates."""

load("%s", "shader_binary")

# From each one's name to the attributes of its binary.
SHADERS = {
%s}

def shader_binaries(**attributes):
    """A binary for each, in the caller's package. These attributes override those from Cargo.toml."""
    for name, own in SHADERS.items():
        shader_binary(name = name, **(own | attributes))
'''

def _snake_case(table):
    return {key.replace("-", "_"): value for key, value in table.items()}

def _build_table(owner):
    """The table of a package or workspace, or None."""
    table = owner["metadata"]
    for key in ["rust-gpu", "build"]:
        table = table.get(key) if type(table) == "dict" else None
    return _snake_case(table) if type(table) == "dict" else None

def _settings(tables):
    """A later table wins, but as in cargo-gpu, only with a value other than the default."""
    return {key: value for table in tables for key, value in (table or {}).items() if key not in _IGNORED and value != _DEFAULTS.get(key)}

def _printf_strategy(value):
    options = value.get("DebugPrintfThenExit") if type(value) == "dict" else None
    if type(options) != "dict":
        return None
    return "+".join(["debug-printf"] + [part for part in ["inputs", "backtrace"] if _snake_case(options).get("print_" + part)])

def _mistake(key, value):
    """What is wrong with a setting, or None."""
    if key not in _DEFAULTS:
        return "there is no key `%s`. The keys are: %s" % (key, ", ".join(sorted(_DEFAULTS)))
    if key == "shader_panic_strategy" and _printf_strategy(value):
        return None
    if type(value) != type(_DEFAULTS[key]) or (type(value) == "list" and [item for item in value if type(item) != "string"]):
        return "`%s` must be a %s, not %s" % (key, type(_DEFAULTS[key]).replace("list", "list of strings"), json.encode(value))
    if key in _CHOICES and value not in _CHOICES[key][1]:
        return "`%s` cannot be `%s`. The choices: %s" % (key, value, ", ".join(_CHOICES[key][1]))
    if key == "extra_args":
        return "`extra_args` has no effect here. Write a `shader_binary` with those flags' attributes, or use the flag `codegen_args`"
    unknown = [item for item in value if item not in CAPABILITIES] if key == "capabilities" else []
    unknown += [item for item in value if not item.startswith("SPV_")] if key == "extensions" else []
    return "`%s` cannot hold `%s`, which is not one of SPIR-V's names" % (key, unknown[0]) if unknown else None

def _binary_attributes(settings):
    attributes = {}
    for key, value in settings.items():
        if key in _CHOICES:
            attribute, choices = _CHOICES[key]
            attributes[attribute] = _printf_strategy(value) or choices[value]
        elif key == "release":
            attributes["optimize"] = "none"
        elif key in _SWITCHES + ["capabilities", "extensions"]:
            attributes[key] = value
    return attributes

def metadata_features(workspace, roots, default_features):
    """The features that the roots' metadata asks for.

    Args:
        workspace: What `read_workspace` returned.
        roots: Package ids.
        default_features: The set's attribute.

    Returns:
        struct(features, default_features), for one Cargo command, or None if the metadata changes nothing.
    """
    features, with_defaults, without_defaults = [], [], False
    for package in [package for package in workspace["packages"] if package["id"] in roots]:
        own = _build_table(package) or {}
        settings = {key: value for key, value in _settings([_build_table(workspace), own]).items() if not _mistake(key, value)}

        # The workspace's list also reaches packages that lack some of it.
        named = [feature for feature in settings.get("features", []) if own.get("features") or feature in package["features"]]
        features += [feature if "/" in feature else "%s/%s" % (package["name"], feature) for feature in named]
        if "default_features" in settings:
            without_defaults = True
        elif "default" in package["features"]:
            with_defaults.append(package["name"] + "/default")
    if without_defaults and default_features:
        return struct(features = features + with_defaults, default_features = False)
    return struct(features = features, default_features = default_features) if features else None

def shader_builds(workspace, units):
    """How to build each crate that could hold entry points.

    Args:
        workspace: What `read_workspace` returned.
        units: What `read_graph` returned.

    Returns:
        A dict from a unit's index to struct(is_shader, library, binary, mistake). `is_shader` says that the crate is
        meant to be linked. The next two are attributes.
    """
    dependents = dependents_of(units)
    spirv_std = [index for index, unit in units.items() if unit.package.name == "spirv-std"]
    users = set(closure(spirv_std, dependents.get, len(units))) - set(spirv_std)

    builds = {}
    for index, unit in units.items():
        own = _build_table(unit.package.manifest)
        if not is_target_library(unit) or (own == None and index not in users):
            continue
        is_shader = own != None or not dependents[index] or "dylib" in unit.crate_types or "cdylib" in unit.crate_types
        settings = _settings([_build_table(workspace) if unit.package.is_member else None, own])
        mistakes = [mistake for mistake in [_mistake(key, value) for key, value in settings.items()] if mistake]
        binary = {} if mistakes else _binary_attributes(settings)
        library = {key: binary.get(key, []) for key in ["capabilities", "extensions"]}
        library["rustc_flags"] = ["-Dwarnings"] if settings.get("deny_warnings") == True else []
        builds[index] = struct(
            is_shader = is_shader,
            library = library if is_shader else {},
            binary = binary,
            mistake = "the `metadata.rust-gpu.build` of `%s`: %s." % (unit.package.name, mistakes[0]) if mistakes else None,
        )
    return builds

def write_binaries(ctx, units, places, builds):
    """Writes the package `bin`, and `defs.bzl`, from which users can make binaries of their own.

    Args:
        ctx: The context of `crate_set`.
        units: What `read_graph` returned.
        places: What `place_sources` returned.
        builds: What `shader_builds` returned.
    """
    names = [units[index].package.name for index in builds]
    namesakes = set([name for position, name in enumerate(names) if names.index(name) != position])
    targets, shaders = {}, {}
    for index, build in builds.items():
        package = units[index].package
        name = package.slug if package.name in namesakes else package.name
        tags = [] if build.is_shader else ["manual"]
        label = unit_label(places, units[index])
        if build.mistake:
            targets[name] = call("rules.mistake", name = name, message = build.mistake, tags = tags)
            continue
        targets[name] = call("rules.shader_binary", name = name, deps = [label], tags = tags, **build.binary)
        if build.is_shader:
            shaders[name] = "    %r: dict(%r, deps = [Label(%r)]),\n" % (name, build.binary, label)
    write_build_file(ctx, "bin", targets.values())
    ctx.file("defs.bzl", _DEFS % (Label("//rules:defs.bzl"), "".join(shaders.values())), executable = False)
