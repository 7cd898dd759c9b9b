"""What every rustc action has in common. Paths travel in `Args`, so that Bazel can map them."""

load("//rules/private:crate.bzl", "STABLE_ROOT", "merge_crate_infos")
load("//rules/private:toolchain_types.bzl", "HOST")

visibility("//...")

PATH_MAPPING = {"supports-path-mapping": "1"}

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

def directory_of(file):
    return file.dirname

def _extern_flag(pair):
    return "--extern=%s=%s" % (pair[0], pair[1].path)

def _remap_option(remapping):
    directory = remapping.file.path.removesuffix(remapping.path) if remapping.file else remapping.path
    return "--remap=%s=%s" % (directory, remapping.shown)

def run_rustc(ctx, crate, *, rustc, crate_type, options, flags, inputs, outputs, mnemonic, progress_message, sysroot = []):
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
    """
    deps = merge_crate_infos(sysroot + crate.deps)
    script = crate.build_script

    # Nightly features are on, as they are for every user of rust-gpu.
    head = helper_args(ctx, "compile", {"RUSTC_BOOTSTRAP": "1", "RUSTC_ICE": "0"} | crate.env)
    head.add_all([outputs[0]], format_each = "--scratch=%s.scratch", expand_directories = False)
    head.add_all(depset(crate.remappings, transitive = [deps.remappings]), map_each = _remap_option)
    if script:
        head.add(script.directives, format = "--directives=%s")
        head.add_all([script.out_dir], format_each = "--out-dir=%s", expand_directories = False)

    command = ctx.actions.args().add("--").add_all([crate.launcher, "with-root"] if crate.launcher else []).add(rustc).add(crate.root)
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

    ctx.actions.run(
        executable = ctx.toolchains[HOST].helper,
        arguments = [head, options, command, flags, ctx.actions.args().add_all(crate.rustc_flags)],
        inputs = depset(
            [rustc, crate.root] + crate.srcs + crate.compile_data + ([script.directives, script.out_dir] if script else []),
            transitive = inputs + [deps.libraries, deps.sources],
        ),
        tools = [crate.launcher] if crate.launcher else [],
        outputs = outputs,
        execution_requirements = execution_requirements(ctx, crate.env.values()),
        mnemonic = mnemonic,
        progress_message = progress_message,
        toolchain = HOST,
    )
