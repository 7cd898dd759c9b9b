"""Writes BUILD files."""

visibility("private")

_HEADER = """load("%s", "rules")

package(default_visibility = ["//visibility:public"])
""" % Label(":rules.bzl")

def code(text):
    """An attribute's value that is Starlark already."""
    return struct(code = text)

def call(function, **attributes):
    """One target. Attributes with empty values are left out."""
    values = {name: value.code if type(value) == "struct" else repr(value) for name, value in attributes.items() if value or value == 0}
    return "%s(\n%s)\n" % (function, "".join(["    %s = %s,\n" % item for item in values.items()]))

def write_build_file(ctx, package, targets):
    ctx.file(ctx.path(package).get_child("BUILD.bazel"), "\n".join([_HEADER] + targets), executable = False)
