"""`crates`: targets from a Cargo workspace."""

load("//toolchain/cargo:crate_set.bzl", "ANNOTATION_ATTRS", "SET_ATTRS", "crate_set", "encode_annotation")
load("//toolchain/cargo:default_crates.bzl", "default_crates")

_from_cargo = tag_class(
    doc = "Makes `@NAME//:CRATE` of every crate that `cargo build` would compile for SPIR-V.",
    attrs = SET_ATTRS | {
        "default": attr.bool(doc = "In the root module: take the crate labels of `//toolchain` from this set."),
        "name": attr.string(doc = "The repository's name.", mandatory = True),
    },
)

def _crates_impl(ctx):
    owners = {}
    defaults = []
    for module in ctx.modules:
        names = [tag.name for tag in module.tags.from_cargo]
        for name in [name for annotation in module.tags.annotation for name in annotation.repositories if name not in names]:
            fail("an annotation names the repository `%s`, but this module's sets are: %s" % (name, ", ".join(names)))
        for tag in module.tags.from_cargo:
            if tag.name in owners:
                fail("the modules `%s` and `%s` both call a crate set `%s`: rename one" % (owners[tag.name], module.name, tag.name))
            owners[tag.name] = module.name
            defaults += [tag.name] if tag.default and module.is_root else []
            attributes = {name: getattr(tag, name) for name in SET_ATTRS}
            annotations = [
                encode_annotation(annotation, ANNOTATION_ATTRS)
                for annotation in module.tags.annotation
                if tag.name in (annotation.repositories or names)
            ]

            # The other two are fetched only if something runs these crates on the CPU.
            attributes.update(set_name = tag.name, annotations = annotations)
            crate_set(name = tag.name, kind = "spirv", **attributes)
            crate_set(name = tag.name + ".cpu", kind = "cpu", **attributes)
            crate_set(name = tag.name + ".test", kind = "test", summary = "@%s//:summary.json" % tag.name, **attributes)
    if len(defaults) > 1:
        fail("only one crate set can be the default, but these are: " + ", ".join(defaults))
    default_crates(name = "rust_gpu_default_crates", summary = "@%s//:summary.json" % defaults[0] if defaults else None)
    return ctx.extension_metadata(reproducible = True)

crates = module_extension(
    _crates_impl,
    tag_classes = {
        "annotation": tag_class(doc = "Changes how one crate is built.", attrs = ANNOTATION_ATTRS),
        "from_cargo": _from_cargo,
    },
)
