"""The usual mistakes in a lock file, which otherwise surface as baffling type errors."""

load("//toolchain:pins.bzl", "FRONT_END")

visibility("private")

_FRONT_END_CRATES = ["spirv-std", "spirv-std-macros", "spirv-std-types"]

def check_shader_crates(ctx, units):
    """Fails, with the remedy, on crates that cannot work together.

    Args:
        ctx: The context of `crate_set`.
        units: What `read_graph` returned.
    """
    packages = {unit.package.id: unit.package for unit in units.values()}.values()
    wanted = ctx.attr.spirv_std_version or FRONT_END
    mismatched = [package for package in packages if package.name in _FRONT_END_CRATES and package.version != wanted]
    if mismatched:
        order = sorted(mismatched, key = lambda package: package.name)
        fail("%s has %s %s, which does not match the front end, %s. Require `=%s` in Cargo.toml, or run:\n%s" % (
            ctx.attr.lockfile,
            order[0].name,
            order[0].version,
            wanted,
            wanted,
            "\n".join(["  cargo update %s@%s --precise %s" % (package.name, package.version, wanted) for package in order]),
        ))

    shader_units = [unit for unit in units.values() if unit.role == "library" and not unit.for_build]
    theirs = _glams([units[dep] for unit in shader_units if unit.package.name == "spirv-std" for dep in unit.deps])
    others = [version for version in _glams(shader_units) if version not in theirs]
    if theirs and others and not ctx.attr.allow_multiple_glams:
        fail(
            "%s has two versions of glam: spirv-std uses %s, and other crates use %s. Their types do not match. Run:\n" % (ctx.attr.lockfile, theirs[0], others[0]) +
            "  cargo update glam@%s --precise %s\n" % (theirs[0], others[0]) +
            "If the two never meet, set `allow_multiple_glams = True`.",
        )

def _glams(units):
    return sorted(set([unit.package.version for unit in units if unit.package.name == "glam"]))
