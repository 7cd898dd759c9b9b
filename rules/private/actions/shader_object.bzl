"""ShaderObject: from raw SPIR-V to an indexed object without dead code, and its source text."""

load("//rules:providers.bzl", "ShaderLibraryInfo")
load("//rules/private:toolchain_types.bzl", "HOST")
load(":rustc.bzl", "PATH_MAPPING")

visibility("//...")

def make_object(ctx, linker, target_env, raw, label, for_dump = False):
    """Runs `spirv-ld object`.

    Args:
        ctx: The context of a rule with the host toolchain.
        linker: The shader toolchain's `linker`.
        target_env: What the module was compiled for.
        raw: struct(module, loaded_crates, crate_name, crate_id, stem). `loaded_crates` may be None.
        label: How errors name the crate's target.
        for_dump: Leave empty files if the module is unusable, rather than fail.

    Returns:
        struct(object, source_text): `STEM.spvo` and `STEM.spvsrc`.
    """
    object = ctx.actions.declare_file(raw.stem + ".spvo")
    source_text = ctx.actions.declare_file(raw.stem + ".spvsrc")
    head, args = ctx.actions.args(), ctx.actions.args()
    if for_dump:
        head.add("try").add_all([object, source_text], format_each = "--touch=%s")
    else:
        head.add("worker")
        args.use_param_file("@%s", use_always = True).set_param_file_format("multiline")
    head.add("--").add(linker.executable)
    args.add("object").add(raw.module).add(object, format = "--output=%s")
    args.add_all(["--target-env=" + target_env, "--crate-name=" + raw.crate_name, "--crate-id=" + raw.crate_id, "--label=" + label])
    if raw.loaded_crates:
        args.add(raw.loaded_crates, format = "--loaded-crates=%s")
    ctx.actions.run(
        executable = ctx.toolchains[HOST].helper,
        arguments = [head, args],
        tools = [linker],
        inputs = [raw.module] + ([raw.loaded_crates] if raw.loaded_crates else []),
        outputs = [object, source_text],
        execution_requirements = PATH_MAPPING if for_dump else PATH_MAPPING | {"supports-workers": "1"},
        mnemonic = "ShaderDump" if for_dump else "ShaderObject",
        progress_message = "Making the object of shader crate " + raw.crate_name,
        toolchain = HOST,
    )
    return struct(object = object, source_text = source_text)

def library_info(own, deps, sysroot = []):
    """Gathers a library's objects.

    Args:
        own: What `make_object` returned for the library.
        deps: `ShaderLibraryInfo`s.
        sysroot: The shader toolchain's `sysroot_objects`, if the library needs `core`.

    Returns:
        A `ShaderLibraryInfo`.
    """
    made = [own] + sysroot
    return ShaderLibraryInfo(
        object = own.object,
        transitive_objects = depset([one.object for one in made], transitive = [dep.transitive_objects for dep in deps]),
        transitive_source_texts = depset([one.source_text for one in made], transitive = [dep.transitive_source_texts for dep in deps]),
    )
