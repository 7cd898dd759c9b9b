"""`tool_crates`: the dependencies of this module's own host programs, whose targets are hand-written."""

load(":crate_set.bzl", "SET_ATTRS", "crate_set", "encode_annotation")

visibility("//...")

_ANNOTATION_ATTRS = {
    "crate": attr.string(mandatory = True),
    "deps": attr.label_list(),
    "rustc_flags": attr.string_list(),
    "skip_build_script": attr.bool(),
    "version": attr.string(),
}

def _tool_crates_impl(ctx):
    for module in ctx.modules:
        for tag in module.tags.from_cargo:
            crate_set(
                name = tag.name,
                kind = "tools",
                set_name = tag.name,
                opt_level = tag.opt_level,
                annotations = [encode_annotation(annotation, _ANNOTATION_ATTRS) for annotation in module.tags.annotation],
                **{name: getattr(tag, name) for name in SET_ATTRS}
            )
    return ctx.extension_metadata(reproducible = True)

tool_crates = module_extension(
    _tool_crates_impl,
    tag_classes = {
        "annotation": tag_class(attrs = _ANNOTATION_ATTRS),
        "from_cargo": tag_class(attrs = SET_ATTRS | {"name": attr.string(mandatory = True), "opt_level": attr.int(default = 3)}),
    },
)
