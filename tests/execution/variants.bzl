"""The ways to link one crate that must all give the same values."""

load("//rules:defs.bzl", "shader_binary")
load(":defs.bzl", "MODES")

visibility("//tests/...")

NATIVE_INTEGERS = ["Int8", "Int16", "Int64"]

# buildifier: disable=unnamed-macro
def link_variants(prefix, library, **kwargs):
    """Links `PREFIX_words` with 32-bit integers alone, `PREFIX_native` with all widths, and `PREFIX_wgsl`.

    Args:
        prefix: The start of the binaries' names.
        library: The crate.
        **kwargs: For `shader_binary`.

    Returns:
        A list of struct(shader, modes, wgsl).
    """
    variants = []
    for kind, capabilities, wgsl in [("words", [], False), ("native", NATIVE_INTEGERS, False), ("wgsl", [], True)]:
        shader = "%s_%s" % (prefix, kind)
        shader_binary(name = shader, capabilities = capabilities, multimodule = True, tags = ["manual"], visibility = ["//tests/execution/browser:__pkg__"], wgsl = wgsl, deps = [library], **kwargs)

        # WGSL is always made from a link with full metadata, so `dbg` would repeat `fastbuild`.
        variants.append(struct(shader = shader, modes = [mode for mode in MODES if not (wgsl and mode == "dbg")], wgsl = wgsl))
    return variants
