"""The usual mistakes in a lock file, which otherwise surface as baffling type errors."""

load("//toolchain:pins.bzl", "RUST")
load(":graph.bzl", "is_target_library")

visibility("private")

# `glam` made these types optional in 0.33, and older versions of `spirv-std` use them without asking.
_GLAM_FEATURES = ["f64", "i32", "u32"]

# Up to 0.30.7, `glam` gave its vectors a `repr(simd)` that Rust has since dropped.
_WORKING_GLAM = "0.30.9"

def check_shader_crates(ctx, cargo, units):
    """Fails, with the remedy, on crates that cannot work together.

    Args:
        ctx: The context of `crate_set`.
        cargo: What `new_cargo` returned.
        units: What `read_graph` returned.
    """
    libraries = [unit for unit in units.values() if is_target_library(unit)]
    for spirv_std in [unit for unit in libraries if unit.package.name == "spirv-std"]:
        if ctx.attr.spirv_std_version not in ["", spirv_std.package.version]:
            fail("{} has spirv-std {}, but `spirv_std_version` is {wanted}. Drop that attribute, or require `={wanted}` in Cargo.toml and run `cargo update --workspace`.".format(
                ctx.attr.lockfile,
                spirv_std.package.version,
                wanted = ctx.attr.spirv_std_version,
            ))

        theirs = [units[dep] for dep in spirv_std.deps if units[dep].package.name == "glam"]
        others = [unit for unit in libraries if unit.package.name == "glam" and unit not in theirs]
        if theirs and others and not ctx.attr.allow_multiple_glams:
            fail("%s has two versions of glam: spirv-std uses %s, and other crates use %s. Their types do not match. %s\n%s" % (
                ctx.attr.lockfile,
                theirs[0].package.version,
                others[0].package.version,
                _one_glam(cargo, units, spirv_std.package, theirs[0], others[0]),
                "If the two never meet, set `allow_multiple_glams = True`.",
            ))
        for glam in [glam for glam in theirs if _is_too_old(ctx, cargo, glam.package)]:
            update = ["update", "glam@" + glam.package.version, "--precise", _WORKING_GLAM]
            can_update = glam.package.origin not in ["git", "path"] and _works(cargo, update)
            fail("glam %s does not compile for SPIR-V with Rust %s. %s" % (
                glam.package.version,
                RUST,
                _run(cargo, ["cargo " + " ".join(update)]) if can_update else "Require glam %s or later, with a spirv-std that takes it, and run `cargo update --workspace`." % _WORKING_GLAM,
            ))
        for glam in [glam for glam in theirs if _missing_features(glam)]:
            fail("spirv-std %s needs the features %s of glam %s, and no crate turns them on. %s" % (
                spirv_std.package.version,
                ", ".join(_missing_features(glam)),
                glam.package.version,
                _run(cargo, _add_features(units, glam)),
            ))

def _run(cargo, commands):
    return "In %s, run:" % cargo.directory + "".join(["\n  " + command for command in commands])

def _works(cargo, update):
    return cargo.run(update + ["--dry-run", "--offline"]).return_code == 0 or cargo.run(update + ["--dry-run"]).return_code == 0

def _is_too_old(ctx, cargo, glam):
    """A patch may mend it, and an older Rust from `components.sysroot` takes it."""
    source = glam.directory.get_child("src/f32/vec3.rs")
    if glam.annotation.get("patches") or not source.exists or "repr(simd)" not in ctx.read(source, watch = "no"):
        return False
    return ctx.execute([cargo.rustc, "--version"]).stdout.startswith("rustc " + RUST)

def _missing_features(glam):
    return [feature for feature in _GLAM_FEATURES if feature in glam.package.manifest["features"] and feature not in glam.features]

def _add_features(units, glam):
    """The commands, if any, that give `glam` what `spirv-std` needs, and leave the host's build as it is."""
    root = [unit for unit in units.values() if unit.is_root][0]
    command = "cargo add glam@%s --package %s --target 'cfg(target_arch = \"spirv\")' --no-default-features --features %s"
    return [command % (glam.package.version, root.package.name, ",".join(_GLAM_FEATURES))] if _missing_features(glam) else []

def _one_glam(cargo, units, spirv_std, theirs, other):
    """A remedy that works. `cargo update` is tried first, since it fails unless `spirv-std` accepts the other version."""
    feature = "glam_" + "_".join(other.package.version.split(".")[:2])
    if feature in spirv_std.manifest["features"]:
        return "In Cargo.toml, give spirv-std `default-features = false, features = [\"%s\"]`, and run `cargo update --workspace`." % feature
    update = ["update", "glam@" + theirs.package.version, "--precise", other.package.version]
    sources = set([glam.package.id.partition("#")[0] for glam in [theirs, other]])
    if len(sources) == 1 and _works(cargo, update):
        return _run(cargo, ["cargo " + " ".join(update)] + _add_features(units, other))
    users = [unit.package.name for unit in units.values() if other in [units[dep] for dep in unit.deps]]
    return "spirv-std cannot use %s. Have %s require glam %s, and run `cargo update --workspace`." % (
        other.package.version,
        " and ".join(sorted(set(users))),
        theirs.package.version,
    )
