"""What every rustc action has in common. Paths travel in `Args`, so that Bazel can map them."""

load("//rules/private:crate.bzl", "STABLE_ROOT", "merge_crate_infos")
load("//rules/private:handover.bzl", "take_over")
load("//rules/private:toolchain_types.bzl", "HOST")

visibility("//...")

PATH_MAPPING = {"supports-path-mapping": "1"}

# No cache may take what depends on earlier builds. Mapped paths would bring a sandbox, and that would lose the state.
_INCREMENTAL = {"no-cache": "1", "no-remote": "1", "supports-workers": "1"}

def helper_args(ctx, mode, env):
    """Starts the helper's command line.

    Args:
        ctx: The context of a rule with the host toolchain.
        mode: The helper's subcommand.
        env: The whole environment of the command that it will run.

    Returns:
        `Args`.
    """
    args = ctx.actions.args().add(mode)
    args.add(ctx.toolchains[HOST].helper, format = "--env=CARGO=" + STABLE_ROOT + "/%s")
    return args.add_all(["--env=%s=%s" % variable for variable in env.items()])

def execution_requirements(ctx, texts):
    """Bazel cannot map an output's path once it is part of a string."""
    output_root = ctx.bin_dir.path.partition("/")[0] + "/"
    return {} if [text for text in texts if output_root in text] else PATH_MAPPING

def note_unused_sources(args, unused_inputs, files):
    """Has the runner of build scripts list, in a File or None, the Rust sources among `files` that it had no need of."""
    if unused_inputs:
        args.add(unused_inputs, format = "--unused-inputs=%s")
        args.add_all([file for file in files if file.is_source and file.extension == "rs"], format_each = "--source=%s")

def directory_of(file):
    return file.dirname

def _extern_flag(pair):
    return "--extern=%s=%s" % (pair[0], pair[1].path)

def _remap_option(remapping):
    directory = remapping.file.path.removesuffix(remapping.path) if remapping.file else remapping.path
    return "--remap=%s=%s" % (directory, remapping.shown)

def run_rustc(ctx, crate, *, rustc, crate_type, options, flags, inputs, outputs, mnemonic, progress_message, sysroot = [], may_take_over = True, incremental = False):
    """Registers an action that runs rustc on a crate, through the helper.

    Args:
        ctx: The context of a rule with the host toolchain.
        crate: What `new_crate` returned.
        rustc: The compiler's File.
        crate_type: rustc's `--crate-type`, or "test".
        options: `Args` for the helper, `--emit` among them.
        flags: `Args` for rustc. The crate's own flags come after these.
        inputs: depsets of the toolchain's files.
        outputs: Files.
        mnemonic: The action's.
        progress_message: The action's.
        sysroot: `CrateInfo`s of `core` and the like, where the compiler has none of its own.
        may_take_over: Whether the outputs are those that a checkout of the rules makes under the same names.
        incremental: Whether to run in a persistent worker, and keep rustc's state beside the first output.
    """
    if may_take_over and take_over(ctx, outputs):
        return
    deps = merge_crate_infos(sysroot + crate.deps)
    script = crate.build_script

    # Nightly features are on, as they are for every user of rust-gpu.
    env = {"RUSTC_BOOTSTRAP": "1", "RUSTC_ICE": "0"} | crate.env

    # Bazel splits a worker's request at line breaks, so such values go on its command line.
    multiline = {name: value for name, value in env.items() if "\n" in value or "\r" in value}
    start = helper_args(ctx, "incremental" if incremental else "compile", multiline)
    head = ctx.actions.args().add_all(["--env=%s=%s" % (name, value) for name, value in env.items() if name not in multiline])
    head.add_all([outputs[0]], format_each = "--scratch=%s.scratch", expand_directories = False)
    head.add_all(depset(crate.remappings, transitive = [deps.remappings]), map_each = _remap_option)
    if script:
        head.add(script.directives, format = "--directives=%s")
        head.add_all([script.out_dir], format_each = "--out-dir=%s", expand_directories = False)

    command = ctx.actions.args().add("--")
    unused_inputs = ctx.actions.declare_file(outputs[0].basename + ".unused", sibling = outputs[0]) if crate.skips_unread_sources else None
    if crate.launcher:
        note_unused_sources(command.add(crate.launcher).add("compile"), unused_inputs, crate.compile_data)
        command.add("--")
    command.add(rustc).add(crate.root)
    command.add("--test" if crate_type == "test" else "--crate-type=" + crate_type)
    command.add_all(["--crate-name=" + crate.name, "--edition=" + crate.edition, "-Cmetadata=" + crate.key])
    command.add_all(crate.features, format_each = '--cfg=feature="%s"')
    command.add_all([("noprelude:" + extern.name, extern.file) for info in sysroot for extern in info.externs], map_each = _extern_flag)
    command.add_all(
        [(crate.aliases.get(extern.owner, extern.name), extern.file) for info in crate.deps for extern in info.externs],
        map_each = _extern_flag,
        uniquify = True,
    )
    command.add_all(deps.libraries, map_each = directory_of, format_each = "-Ldependency=%s", uniquify = True)
    if crate_type == "proc-macro":
        command.add("--extern=proc_macro")
    if crate.package and crate.package.published:
        command.add("--cap-lints=allow")

    arguments = [head, options, command, flags, ctx.actions.args().add_all(crate.rustc_flags)]
    if incremental:
        head.add(outputs[0], format = "--state=%s.incremental")
        for args in arguments:
            args.use_param_file("@%s", use_always = True).set_param_file_format("multiline")
    ctx.actions.run(
        executable = ctx.toolchains[HOST].helper,
        arguments = [start] + arguments,
        inputs = depset(
            [rustc, crate.root] + crate.srcs + crate.compile_data + ([script.directives, script.out_dir] if script else []),
            transitive = inputs + [deps.libraries, deps.sources],
        ),
        tools = [crate.launcher] if crate.launcher else [],
        outputs = outputs + ([unused_inputs] if unused_inputs else []),
        unused_inputs_list = unused_inputs,
        execution_requirements = _INCREMENTAL if incremental else execution_requirements(ctx, crate.env.values()),
        mnemonic = mnemonic,
        progress_message = progress_message,
        toolchain = HOST,
    )
