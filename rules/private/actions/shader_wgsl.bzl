"""ShaderWgsl: from linked modules to WGSL, and back for tests."""

load(":rustc.bzl", "PATH_MAPPING")

visibility("//...")

def translate_to_wgsl(ctx, tool, linked, annotated):
    """Writes a binary's WGSL, and its final manifest.

    Args:
        ctx: The rule's context.
        tool: `shader-wgsl`.
        linked: What `link` returned.
        annotated: The same from a link with full metadata, which gives errors their lines and WGSL its names.

    Returns:
        struct(output, manifest). The output is a file or a directory.
    """
    name = ctx.label.name
    output = ctx.actions.declare_directory(name + ".wgsls") if linked.output.is_directory else ctx.actions.declare_file(name + ".wgsl")
    manifest = ctx.actions.declare_file(name + ".json")
    inputs = [annotated.manifest, linked.manifest, annotated.output]
    _run(ctx, tool, "for-browsers" if ctx.attr.wgsl_for_browsers else "from-spirv", inputs[:2] + [manifest, output], inputs, [output, manifest], "Translating %{label} to WGSL")
    return struct(output = output, manifest = manifest)

def compile_wgsl(ctx, tool, shader):
    """Compiles a binary's WGSL to SPIR-V.

    Args:
        ctx: The rule's context.
        tool: `shader-wgsl`.
        shader: `ShaderBinaryInfo`.

    Returns:
        A directory of modules, with a `manifest.json`.
    """
    if not shader.wgsl:
        fail("%s has no WGSL: give it `wgsl = True`" % shader.manifest.owner)
    directory = ctx.actions.declare_directory(ctx.label.name + ".from_wgsl")
    _run(ctx, tool, "to-spirv", [shader.manifest, directory], [shader.manifest, shader.wgsl], [directory], "Compiling WGSL for %{label}")
    return directory

def _run(ctx, tool, command, paths, inputs, outputs, progress_message):
    ctx.actions.run(
        executable = tool,
        arguments = [ctx.actions.args().add(command).add_all(paths, expand_directories = False)],
        inputs = inputs,
        outputs = outputs,
        execution_requirements = PATH_MAPPING,
        mnemonic = "ShaderWgsl",
        progress_message = progress_message,
        toolchain = None,
    )
