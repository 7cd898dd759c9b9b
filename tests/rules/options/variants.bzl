"""One library, linked in many ways."""

load("//rules:defs.bzl", "shader_binary")

def _dumps_impl(ctx):
    groups = ctx.attr.binary[OutputGroupInfo]
    return [DefaultInfo(files = depset(transitive = [groups["dump_" + kind] for kind in ctx.attr.kinds]))]

# A filegroup would bring the binary's runfiles, and so its link.
_dumps = rule(_dumps_impl, attrs = {"binary": attr.label(), "kinds": attr.string_list()})

def variants(name, table):
    """Links each variant, and gathers the outputs under `name`.

    Args:
        name: The filegroup's name.
        table: From a binary's name to its attributes, with `library` for `deps`. With `fails`, the link is
            expected to fail, and only its `dumps` are built.
    """
    outputs = []
    for variant, attributes in table.items():
        attributes = dict(attributes)
        fails = attributes.pop("fails", False)
        shader_binary(name = variant, deps = [attributes.pop("library", "basic")], tags = ["manual"], **attributes)
        outputs.append(variant + ".failure" if fails else variant)
        if fails:
            _dumps(name = outputs[-1], binary = variant, kinds = attributes.get("dumps", ["post_link"]))
    native.filegroup(name = name, srcs = outputs)
