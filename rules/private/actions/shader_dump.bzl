"""ShaderDump: the link again, once per kind of dump. These actions succeed even if the link fails."""

load("//rules/private:crate.bzl", "display_label")
load("//rules/private:link_options.bzl", "DUMPS")
load("//rules/private:toolchain_types.bzl", "HOST")
load(":rustc.bzl", "PATH_MAPPING")
load(":shader_link.bzl", "link_args")

visibility("//...")

def dump(ctx, plan, crates):
    """Registers every dump. Only those that are asked for run.

    Args:
        ctx: The context of a rule with the host toolchain.
        plan: What `link_plan` returned.
        crates: From a root's object to its `FrontEndDumpsInfo`, for the crates whose compiles are dumped.

    Returns:
        struct(directories, index): a dict from kind to directory, and the page that links them.
    """
    directories = {kind: ctx.actions.declare_directory("%s.dumps/%s" % (ctx.label.name, kind)) for kind in DUMPS}
    for kind, directory in directories.items():
        args = ctx.actions.args().add("dump").add_all([directory], format_each = "--dump-directory=%s", expand_directories = False)
        gathered = [getattr(crate, kind) for crate in crates.values() if hasattr(crate, kind)]
        args.add_all(gathered, format_each = "--gather=%s", expand_directories = False)
        arguments, inputs = [args], [depset(gathered)]
        if DUMPS[kind]:
            own_plan = _without_compiles(plan, crates) if gathered else plan
            args.add("--").add(plan.linker.executable)
            flags = ctx.actions.args().add("--dumps-only").add_all([directory], format_each = DUMPS[kind] + "=%s", expand_directories = False)
            arguments += [link_args(ctx, own_plan), flags]
            inputs.append(own_plan.inputs)
        ctx.actions.run(
            executable = ctx.toolchains[HOST].helper,
            arguments = arguments,
            tools = [plan.linker] if DUMPS[kind] else [],
            inputs = depset(transitive = inputs),
            outputs = [directory],
            execution_requirements = PATH_MAPPING,
            mnemonic = "ShaderDump",
            progress_message = "Dumping %s of %%{label}" % kind,
            toolchain = HOST,
        )
    return struct(directories = directories, index = _index(ctx, plan, directories))

def _without_compiles(plan, crates):
    """Swaps in the objects from the dumps' own compiles, so that the action runs even if the real ones fail."""
    swaps = {}
    for object, crate in crates.items():
        swaps[object.path] = crate.object.object
        swaps[object.path.removesuffix(".spvo") + ".spvsrc"] = crate.object.source_text
    swap = lambda files: [swaps.get(file.path, file) for file in files]
    return struct(flags = plan.flags, roots = swap(plan.roots), objects = swap(plan.objects.to_list()), inputs = depset(swap(plan.inputs.to_list())))

def _stage(directory):
    return "%s=%s" % (directory.basename, directory.path)

def _index(ctx, plan, directories):
    index = ctx.actions.declare_file(ctx.label.name + ".dumps/index.html")
    args = ctx.actions.args().add("dump-index").add(index, format = "--output=%s").add(display_label(ctx.label), format = "--title=%s")
    ctx.actions.run(
        executable = plan.linker,
        arguments = [args.add_all(directories.values(), map_each = _stage, expand_directories = False)],
        inputs = directories.values(),
        outputs = [index],
        execution_requirements = PATH_MAPPING,
        mnemonic = "ShaderDump",
        progress_message = "Indexing the dumps of %{label}",
        toolchain = None,
    )
    return index
