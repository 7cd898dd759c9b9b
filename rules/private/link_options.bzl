"""The one table of link options and dumps. Tests hold `spirv-ld link --help` and the manual to it."""

load(":choices.bzl", "check_choices")

visibility("//...")

def _each(flag, attribute, items = lambda value: value, choices = []):
    """A flag that is passed once for each item that the attribute's value gives."""
    return struct(flag = flag, attr = attribute, choices = choices, words = lambda value: ["%s=%s" % (flag, item) for item in items(value)])

def _choice(flag, doc, choices):
    """Empty stands for the default."""
    return _each(flag, attr.string(doc = doc, values = [""] + choices), lambda value: [value] if value else [], choices)

def _switch(flag, doc, default = False):
    """A flag that is passed when the attribute departs from its default."""
    return struct(flag = flag, attr = attr.bool(doc = doc, default = default), choices = [], words = lambda value: [flag] if value != default else [])

_RECURSION_LIMIT = 64

_SPIRT_PASSES = ["qptr", "reduce", "fuse_selects"]

_ABORT_STRATEGIES = [
    "unreachable",
    "debug-printf",
    "debug-printf+inputs",
    "debug-printf+backtrace",
    "debug-printf+inputs+backtrace",
]

# `attr` is None where the rule declares the attribute itself.
LINK_OPTIONS = {
    "abort_strategy": _choice("--abort-strategy", "What a panic does. By default the invocation exits silently.", _ABORT_STRATEGIES),
    "capabilities": _each("--capability", None),
    "compact_ids": _switch("--no-compact-ids", "Renumber ids at the end.", default = True),
    "early_report_zombies": _switch("--no-early-report-zombies", "Report deferred errors before legalization.", default = True),
    "entry_points": _each("--entry-point", attr.string_list(doc = "Link only these. By default, all.")),
    "extensions": _each("--extension", None),
    "infer_storage_classes": _switch("--no-infer-storage-classes", "Infer pointers' storage classes.", default = True),
    "multimodule": _each("--module-output", attr.bool(doc = "Write one module per entry point."), lambda value: ["multiple"] if value else []),
    "optimize": _choice("--optimize", "What to optimise for. The default follows `-c`.", ["none", "performance", "size", "stock"]),
    "preserve_bindings": _switch("--preserve-bindings", "Keep unused descriptors and push constants."),
    "recursion_limit": _each(
        "--recursion-limit",
        attr.int(doc = "How deep recursion may go, not counting tail calls. Going deeper is a panic.", default = _RECURSION_LIMIT),
        lambda value: [str(value)] if value != _RECURSION_LIMIT else [],
    ),
    "relax_block_layout": _switch("--relax-block-layout", "Validate as with VK_KHR_relaxed_block_layout."),
    "relax_logical_pointer": _switch("--relax-logical-pointer", "Accept variables and results that hold pointers."),
    "relax_struct_store": _switch("--relax-struct-store", "Accept a store between struct types of the same layout."),
    "scalar_block_layout": _switch("--scalar-block-layout", "Validate as with VK_EXT_scalar_block_layout."),
    "skip_block_layout": _switch("--skip-block-layout", "Do not validate block layouts."),
    "spec_constants": _each(
        "--spec-constant",
        attr.string_dict(doc = "From a spec constant's id to the value that it is fixed at."),
        lambda value: ["%s=%s" % item for item in value.items()],
    ),
    "spirt_keep_debug_sources_in_dumps": _switch("--spirt-keep-debug-sources-in-dumps", "Show source text in SPIR-T dumps."),
    "spirt_keep_unstructured_cfg_in_dumps": _switch("--spirt-keep-unstructured-cfg-in-dumps", "Show SPIR-T before it is structurized."),
    "spirt_passes": _each("--spirt-passes", attr.string_list(doc = "SPIR-T passes, in order."), lambda value: [",".join(value)] if value else [], _SPIRT_PASSES),
    "spirt_strip_custom_debuginfo_from_dumps": _switch("--spirt-strip-custom-debuginfo-from-dumps", "Hide the front end's locations in SPIR-T dumps."),
    "spirv_metadata": _choice("--spirv-metadata", "The names, lines and debug information to keep. The default follows `-c`.", ["none", "name-variables", "full", "debug-info"]),
    "spirv_val": _switch("--no-spirv-val", "Validate the final modules.", default = True),
    "structurize": _switch("--no-structurize", "Structurize control flow.", default = True),
    "uniform_buffer_standard_layout": _switch("--uniform-buffer-standard-layout", "Validate as with VK_KHR_uniform_buffer_standard_layout."),
    "verify_each": _switch("--verify-each", "Check the linker's own work after each pass."),
}

LINK_ATTRS = {name: option.attr for name, option in LINK_OPTIONS.items() if option.attr}

# From a kind to the linker's flag, in the order of the stages. `mir` is the front end's alone.
DUMPS = dict(
    mir = None,
    module_on_panic = "--dump-module-on-panic",
    dce = "--dump-dce",
    pre_link = "--dump-pre-link",
    post_merge = "--dump-post-merge",
    zombies = "--print-zombie",
    all_zombies = "--print-all-zombie",
    pre_inline = "--dump-pre-inline",
    specializer_log = "--specializer-debug",
    specializer_instances = "--specializer-dump-instances",
    post_inline = "--dump-post-inline",
    post_split = "--dump-post-split",
    spirt_passes = "--dump-spirt-passes",
    spirt = "--dump-spirt",
    post_link = "--dump-post-link",
    disassembly = "--dump-disassembly",
    timings = "--dump-timings",
)

# Flags in `codegen_args` that would change what the action writes, and what to use instead.
_REFUSED = {flag: "`--output_groups=dump_%s`" % kind for kind, flag in DUMPS.items() if flag} | {
    "--dump-mir": "`--output_groups=dump_mir`",
    "--dumps-only": "`--output_groups=dumps`",
    "--manifest": "the target's name",
    "--module-output": "the attribute `multimodule`",
    "--output": "the target's name",
    "--target-env": "the attribute `target_env`",
    "--validated": "the flag `incremental`",
}

def link_flags(ctx, codegen_args, debug_flags):
    """Checks a binary's link attributes.

    Args:
        ctx: The context of a rule with `LINK_ATTRS`.
        codegen_args: The words of the flag of that name.
        debug_flags: What `-c dbg` means to the linker in use.

    Returns:
        The flags for `spirv-ld link`. Later ones override earlier ones.
    """
    check_choices("spirt_passes", ctx.attr.spirt_passes, _SPIRT_PASSES)
    for id in ctx.attr.spec_constants:
        if not id.isdigit():
            fail("`spec_constants` cannot hold the key `%s`: a key is the number in `spec_constant(id = ...)`" % id)
    if not ctx.attr.structurize and ctx.attr.spirt_passes:
        fail("`spirt_passes` run on structured control flow: drop them, or `structurize = False`")
    for flag in [word.partition("=")[0] for word in codegen_args]:
        if flag in _REFUSED:
            fail("`codegen_args` cannot hold %s, since an action writes only its declared outputs. Use %s." % (flag, _REFUSED[flag]))

    attributes = [word for name, option in LINK_OPTIONS.items() for word in option.words(getattr(ctx.attr, name))]
    mode_flags = {"dbg": debug_flags, "fastbuild": [], "opt": ["--optimize=performance"]}
    return ["--target-env=" + ctx.attr.target_env] + mode_flags[ctx.var["COMPILATION_MODE"]] + attributes + codegen_args
