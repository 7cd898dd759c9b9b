"""The usual mistakes in a lock file, which otherwise surface as baffling type errors."""

visibility("private")

def check_shader_crates(ctx, units):
    """Fails, with the remedy, on crates that cannot work together.

    Args:
        ctx: The context of `crate_set`.
        units: What `read_graph` returned.
    """
    shader_units = [unit for unit in units.values() if unit.role == "library" and not unit.for_build]
    for package in [unit.package for unit in shader_units if unit.package.name == "spirv-std"]:
        if ctx.attr.spirv_std_version not in ["", package.version]:
            fail("%s has spirv-std %s, but `spirv_std_version` is %s. Drop that attribute, or require `=%s` in Cargo.toml and run `cargo update --workspace`." % (
                ctx.attr.lockfile,
                package.version,
                ctx.attr.spirv_std_version,
                ctx.attr.spirv_std_version,
            ))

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
