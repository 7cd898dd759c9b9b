"""ShaderCompile: from sources to metadata for dependents, and raw SPIR-V."""

load("//rules/private:crate.bzl", "STABLE_ROOT", "crate_info", "crate_label")
load("//rules/private:handover.bzl", "REMAP_FLAGS", "is_default_build")
load("//rules/private:settings.bzl", "SettingInfo")
load("//rules/private:toolchain_types.bzl", "FRONT_END", "HOST")
load(":rustc.bzl", "PATH_MAPPING", "directory_of", "run_rustc")

visibility("//...")

# How the front end expects a crate to be configured, whichever tool reads it.
SHADER_LANGUAGE_FLAGS = [
    "-Zunstable-options",
    "-Zcrate-attr=feature(register_tool)",
    "-Zcrate-attr=register_tool(rust_gpu)",
    "-Coverflow-checks=off",
    "-Cdebug-assertions=off",
]

_CODEGEN_FLAGS = [
    "-Copt-level=3",
    "-Ccodegen-units=1",
    "-Cembed-bitcode=no",
    "-Csymbol-mangling-version=v0",
    "-Zinline-mir=off",
    "-Zshare-generics=off",
]

# Jump threading would copy barriers and subgroup operations.
_OWN_FLAGS = ["-Zmir-enable-passes=-GVN,-JumpThreading"]

# It insists on writing an rlib, which nothing reads.
_RUST_GPU_FLAGS = ["-Zmir-enable-passes=-GVN", "-Zembed-metadata=no"]

_STACK_BYTES = 64 * 1024 * 1024

def shader_target(ctx, spec, sysroot, target_features = [], may_have_entry_points = False):
    """What a crate is compiled for.

    Args:
        ctx: The context of a rule with `SHADER_SETTINGS_ATTRS`.
        spec: The target specification's File.
        sysroot: `CrateInfo`s of `core` and the like.
        target_features: Capabilities, and extensions as `ext:NAME`.
        may_have_entry_points: Whether to make sure that none is missed.

    Returns:
        A struct.
    """
    is_rust_gpu = ctx.toolchains[FRONT_END].is_rust_gpu
    flags = SHADER_LANGUAGE_FLAGS + _CODEGEN_FLAGS + (_RUST_GPU_FLAGS if is_rust_gpu else _OWN_FLAGS)
    if target_features:
        flags = flags + ["-Ctarget-feature=" + ",".join(["+" + feature for feature in target_features])]
    if may_have_entry_points:
        flags = flags + ["-Zcross-crate-inline-threshold=never"]
    return struct(
        spec = spec,
        sysroot = sysroot,
        flags = flags + ctx.attr._rustc_flags[SettingInfo].value,
        early_metadata = may_have_entry_points and not is_rust_gpu and ctx.attr._early_metadata[SettingInfo].value,
        # An incremental rustc inlines across crates only where it is told to, so only then do both write the same code.
        incremental = may_have_entry_points and not is_rust_gpu and ctx.attr._incremental[SettingInfo].value,
        may_miss_entry_points = may_have_entry_points and is_rust_gpu,
    )

def compile_shader_crate(ctx, crate, target, stem):
    """Compiles a crate for SPIR-V.

    Args:
        ctx: The context of a rule with the host and front end toolchains.
        crate: What `new_crate` returned.
        target: What `shader_target` returned.
        stem: How the names of the outputs start.

    Returns:
        struct(info, raw): a `CrateInfo`, and what `make_object` takes.
    """
    raw = _declare_raw(ctx, crate, stem)
    metadata = ctx.actions.declare_file("lib%s.rmeta" % crate.id, sibling = raw.module)
    is_published = crate.package and crate.package.published

    def compile(raw, metadata, flags, mnemonic, progress_message):
        options = ctx.actions.args().add(metadata, format = "--emit=metadata=%s")
        options.add(crate_label(crate.label), format = "--shader-label=%s")
        if is_published:
            options.add(crate.package.env["CARGO_PKG_NAME"], format = "--published-package=%s")
        incremental = target.incremental and not is_published
        _run(ctx, crate, target, raw, options, ctx.actions.args().add_all(flags), [metadata], mnemonic, progress_message + crate.name, incremental)

    late, checks = metadata, []
    if target.early_metadata and not is_published:
        # An action's outputs all arrive at its end, so this takes a second rustc. Only dependents make it run.
        only_metadata = struct(module = None, loaded_crates = ctx.actions.declare_file(stem + ".early.loaded"))
        compile(only_metadata, metadata, ["-Zno-codegen", "--cap-lints=allow"], "ShaderMetadata", "Writing the metadata of shader crate ")
        late = ctx.actions.declare_file(stem + ".late_metadata/" + metadata.basename)
        checks.append(_check_same_crate(ctx, crate, metadata, late))
    compile(raw, late, [], "ShaderCompile", "Compiling shader crate ")
    return struct(info = crate_info(crate, metadata, "rlib", for_spirv = True, checks = checks), raw = raw)

def _check_same_crate(ctx, crate, early, late):
    front_end = ctx.toolchains[FRONT_END]
    checked = ctx.actions.declare_file("checked", sibling = late)
    args = ctx.actions.args().add("same-crate").add(early, format = "--early=%s").add(late, format = "--late=%s")
    args.add(checked, format = "--touch=%s").add(crate_label(crate.label), format = "--shader-label=%s")
    _add_environment(args.add("--env=RUSTC_BOOTSTRAP=1"), front_end)
    args.add("--").add(front_end.rustc).add(front_end.backend, format = "-Zcodegen-backend=%s").add("-Zls=root")
    ctx.actions.run(
        executable = ctx.toolchains[HOST].helper,
        arguments = [args],
        inputs = depset([early, late, front_end.rustc], transitive = [front_end.files]),
        outputs = [checked],
        execution_requirements = PATH_MAPPING,
        mnemonic = "ShaderMetadataCheck",
        progress_message = "Checking the metadata of shader crate " + crate.name,
        toolchain = HOST,
    )
    return checked

def dump_front_end(ctx, crate, target, kind):
    """Compiles a crate again for a dump. The action succeeds even if the compile fails.

    Args:
        ctx: The context of a rule with the host and front end toolchains.
        crate: What `new_crate` returned.
        target: What `shader_target` returned.
        kind: "mir" or "module_on_panic".

    Returns:
        struct(directory, raw).
    """
    directory = ctx.actions.declare_directory("%s.dumps/%s" % (ctx.label.name, kind))
    raw = _declare_raw(ctx, crate, "%s.%s" % (ctx.label.name, kind))
    options = ctx.actions.args().add_all([raw.module, raw.loaded_crates], format_each = "--touch=%s")
    options.add_all([directory], format_each = "--dump-directory=%s", expand_directories = False).add("--emit=metadata")
    if kind == "mir":
        options.add(crate.name, format = "--rename-dump=%s.mir")
        flag = "-Cllvm-args=--dump-mir=%s"
    else:
        # The front end writes this dump only to an absolute path.
        flag = "-Cllvm-args=--dump-module-on-panic=%s/%%s/%s.spv" % (STABLE_ROOT, crate.name)
    flags = ctx.actions.args().add_all([directory], format_each = flag, expand_directories = False)
    _run(ctx, crate, target, raw, options, flags, [directory], "ShaderDump", "Dumping %s of crate %s" % (kind, crate.name))
    return struct(directory = directory, raw = raw)

def _declare_raw(ctx, crate, stem):
    return struct(
        module = ctx.actions.declare_file(stem + ".raw.spv"),
        loaded_crates = ctx.actions.declare_file(stem + ".loaded"),
        crate_name = crate.name,
        crate_id = crate.id,
        stem = stem,
    )

def _add_environment(options, front_end):
    options.add("--env=RUST_MIN_STACK=%d" % _STACK_BYTES)
    options.add_joined(front_end.libraries, map_each = directory_of, uniquify = True, join_with = ":", format_joined = "--env=LD_LIBRARY_PATH=%s")

def _run(ctx, crate, target, raw, options, flags, outputs, mnemonic, progress_message, incremental = False):
    front_end = ctx.toolchains[FRONT_END]
    _add_environment(options, front_end)
    if front_end.is_rust_gpu:
        options.add("--emit=link")
    if raw.module:
        options.add(raw.module, format = "--emit=obj=%s")
    else:
        # Otherwise rustc leaves MIR out of the metadata.
        options.add("--emit=obj")
    options.add(raw.loaded_crates, format = "--loaded-crates=%s")
    if target.may_miss_entry_points:
        options.add(raw.module, format = "--check-entry-points=%s")

    flags.add(front_end.backend, format = "-Zcodegen-backend=%s").add(target.spec, format = "--target=%s")

    # Any directory without libraries will do: `core` comes through `--extern`.
    flags.add_all([target.spec], map_each = directory_of, format_each = "--sysroot=%s").add_all(target.flags + REMAP_FLAGS)
    run_rustc(
        ctx,
        crate,
        rustc = front_end.rustc,
        crate_type = "rlib",
        options = options,
        flags = flags,
        inputs = [front_end.files, depset([target.spec])],
        outputs = ([raw.module] if raw.module else []) + [raw.loaded_crates] + outputs,
        sysroot = target.sysroot,
        may_take_over = is_default_build(ctx, target.spec),
        incremental = incremental,
        mnemonic = mnemonic,
        progress_message = progress_message,
    )
