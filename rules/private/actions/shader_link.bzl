"""ShaderLink: from objects to modules and their manifest. It needs no rustc."""

load("//rules/private:crate.bzl", "display_label")
load("//rules/private:toolchain_types.bzl", "SHADER")
load(":rustc.bzl", "PATH_MAPPING")

visibility("//...")

def link_plan(linker, roots, flags):
    """What the link and each of its dumps start from.

    Args:
        linker: The shader toolchain's `linker`.
        roots: `ShaderLibraryInfo`s of the crates that the binary names.
        flags: What `link_flags` returned.

    Returns:
        A struct.
    """
    objects = depset(transitive = [root.transitive_objects for root in roots])
    root_objects = depset([root.object for root in roots]).to_list()
    return struct(
        linker = linker,
        flags = flags,
        roots = root_objects,
        objects = objects,
        inputs = depset(transitive = [objects] + [root.transitive_source_texts for root in roots]),
    )

def link_args(ctx, plan):
    """`link`, the objects and the flags."""
    roots = plan.roots
    args = ctx.actions.args().add("link").add_all(roots)
    args.add_all(plan.objects, map_each = lambda object: None if object in roots else object.path, format_each = "--library=%s", allow_closure = True)
    return args.add_all(plan.flags)

def _two_cores(_os, _inputs):
    return {"cpu": 2}

def link(ctx, plan, multimodule, suffix = "", manifest_suffix = ""):
    """Links a binary.

    Args:
        ctx: The context of a rule with the shader toolchain.
        plan: What `link_plan` returned.
        multimodule: Whether the flags ask for a module per entry point.
        suffix: Goes after the target's name, in a link whose outputs are only a step towards others.
        manifest_suffix: Goes after that, in the manifest's name alone.

    Returns:
        struct(output, manifest). The output is a file or a directory.
    """
    name = ctx.label.name + suffix
    output = ctx.actions.declare_directory(name + ".spvs") if multimodule else ctx.actions.declare_file(name + ".spv")
    manifest = ctx.actions.declare_file(name + manifest_suffix + ".json")
    outputs = ctx.actions.args().add_all([output], format_each = "--output=%s", expand_directories = False)
    outputs.add(manifest, format = "--manifest=%s")
    outputs.add(display_label(ctx.label), format = "--failure-hint=for the dumps, run `bazel build %s --output_groups=dumps`")
    if multimodule and ctx.toolchains[SHADER].remembers_validation:
        # No output depends on this file, and a sandbox just loses it.
        outputs.add(manifest, format = "--validated=%s.validated")
    ctx.actions.run(
        executable = plan.linker,
        arguments = [link_args(ctx, plan), outputs],
        inputs = plan.inputs,
        outputs = [output, manifest],
        execution_requirements = PATH_MAPPING,
        # Modules are finished in parallel.
        resource_set = _two_cores if multimodule else None,
        mnemonic = "ShaderLink",
        progress_message = "Linking shader %{label}",
        toolchain = None,
    )
    return struct(output = output, manifest = manifest)
